import { useMutation, useQuery } from "@tanstack/react-query";
import { Radio, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { runningVersion, useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { useGoLive } from "./live-provider.tsx";
import { useSetLive } from "./use-set-live.ts";

interface LivePanelProps {
  /** The version that the page shows, to be offered too. */
  shown?: number;
  onAct?: () => void;
}

/** What runs and who chose it, with the ways to change that for an editor. */
export function LivePanel({ shown, onAct }: LivePanelProps): ReactNode {
  const app = useApp();
  const { id, version: latest, live_version: live } = app;
  const running = runningVersion(app);
  const { data } = useQuery(useTRPC().live.get.queryOptions({ id }));
  const state = data?.live_version === live ? data : undefined;
  const goLive = useGoLive();
  const setLive = useSetLive();
  const change = useMutation({
    mutationFn: (version: number | null) => setLive(version, running),
    onSuccess({ warnings }): void {
      onAct?.();
      const broken = warnings.filter(({ code }) => /^(breaks|needs)_/.test(code)).map(({ message }) => message);
      if (broken.length > 0) toast.warning("Not everything can run it", { description: broken.join(" ") });
    },
  });
  function review(version: number | null): void {
    onAct?.();
    goLive(version);
  }
  // The latest has its own button.
  const previous = state?.previous_version === latest ? null : (state?.previous_version ?? null);
  const other = shown !== undefined && shown < latest && shown !== live && shown !== previous ? shown : undefined;

  return (
    <section aria-label="What runs" className="flex flex-col gap-2.5">
      <div>
        <p className="font-semibold">{live === null ? "Every save goes live" : `v${live} is live`}</p>
        <p className="text-muted text-sm">
          {state?.changed && `Set by ${state.changed.by.name} ${describeMoment(state.changed.at)}. `}
          {live === null && `Runs use the latest version, v${latest}.`}
          {live !== null && (live < latest ? `v${latest} is saved, and not live.` : "Saving does not change it.")}
        </p>
      </div>
      {app.can.edit && (
        <div className="flex flex-wrap gap-1.5">
          {live !== latest && (
            <Button
              size="sm"
              variant={live === null ? "secondary" : "primary"}
              icon={Radio}
              onClick={() => review(latest)}
            >
              {live === null ? `Keep v${latest} live` : `Go live with v${latest}`}
            </Button>
          )}
          {other !== undefined && (
            <Button size="sm" icon={Radio} onClick={() => review(other)}>
              Go live with v{other}
            </Button>
          )}
          {previous !== null && (
            <Button
              size="sm"
              icon={Undo2}
              busy={change.isPending && change.variables === previous}
              onClick={() => change.mutate(previous)}
            >
              Go back to v{previous}
            </Button>
          )}
          {live !== null && (
            <Button
              size="sm"
              busy={change.isPending && change.variables === null}
              onClick={() => (live === latest ? change.mutate(null) : review(null))}
            >
              Follow every save
            </Button>
          )}
        </div>
      )}
    </section>
  );
}
