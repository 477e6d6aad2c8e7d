import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Eye, FlaskConical, GitCompareArrows, History } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useApp } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { BrokenSchedulesNotice } from "./broken-schedules-notice.tsx";
import type { Pair, Shown } from "./edition.ts";

const HERE = { from: "/apps/$appId/versions", to: "." } as const;

/** Opening and restoring go for the `to` end, or else for the `from` end. */
export function VersionActions({ shown, current }: { shown: Shown; current: number }): ReactNode {
  const app = useApp();
  const ends = shown.kind === "pair" ? [shown.pair.to, shown.pair.from] : [shown.version];
  const versions = ends.filter((end) => typeof end === "number").filter((version) => version <= current);
  const [first] = versions;
  const earlier = versions.find((version) => version < current);
  return (
    <div className="flex flex-wrap justify-end gap-2 max-sm:gap-1.5 max-sm:*:px-2 max-sm:[&_.lucide]:hidden">
      {shown.kind === "pair" && <CompareOutputs {...shown.pair} />}
      {first !== undefined && shown.kind === "pair" && (
        <Button asChild icon={Eye}>
          <Link {...HERE} search={{ version: first }}>
            Open v{first}
          </Link>
        </Button>
      )}
      {earlier !== undefined && shown.kind === "version" && (
        <Button asChild icon={GitCompareArrows}>
          <Link {...HERE} search={{ from: earlier, to: current }}>
            Compare with v{current}
          </Link>
        </Button>
      )}
      {earlier !== undefined && app.can.edit && <RestoreButton key={earlier} version={earlier} current={current} />}
    </div>
  );
}

/** Upstream is another App, which this one's checks cannot run. */
function CompareOutputs({ from, to }: Pair): ReactNode {
  const { id } = useApp();
  if (from === "upstream" || to === "upstream") return null;
  return (
    <Button asChild icon={FlaskConical}>
      <Link to="/apps/$appId/checks" params={{ appId: id }} search={{ from, to }}>
        Compare outputs
      </Link>
    </Button>
  );
}

/** It takes one click, and asks first only when the old version would break a schedule. Key it by `version`. */
function RestoreButton({ version, current }: { version: number; current: number }): ReactNode {
  const { id } = useApp();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const restore = useMutation(
    trpc.versions.rollback.mutationOptions({
      async onSuccess(restored) {
        check.reset();
        if (restored.version === current) return void toast(`v${version} is the same as the current version.`);
        toast(`Restored v${version} as v${restored.version}. v${restored.version - 1} stays in the list.`);
        const stale = [trpc.apps, trpc.versions.list];
        await Promise.all(stale.map((path) => queryClient.invalidateQueries(path.pathFilter())));
        await navigate({ from: "/apps/$appId/versions", to: ".", search: { to: restored.version } });
      },
    }),
  );
  const check = useMutation({
    mutationFn: () => client.schedules.brokenByVersion.query({ app_id: id, version }),
    onSuccess(found): void {
      if (found.length === 0) restore.mutate({ id, version });
    },
  });
  const warnings = check.data ?? [];
  return (
    <>
      <Button
        icon={History}
        busy={restore.isPending}
        // The button then offers another version, which a double click's second half would restore.
        onClick={({ detail }) => detail < 2 && !check.isPending && check.mutate()}
      >
        Restore v{version}
      </Button>
      {warnings.length > 0 && (
        <Dialog
          title={`Restore v${version}?`}
          onClose={check.reset}
          actions={
            <>
              <Button onClick={check.reset}>Cancel</Button>
              <Button
                variant="primary"
                busy={restore.isPending}
                onClick={({ detail }) => detail < 2 && restore.mutate({ id, version })}
              >
                Restore anyway
              </Button>
            </>
          }
        >
          <BrokenSchedulesNotice action="Restoring" warnings={warnings} />
        </Dialog>
      )}
    </>
  );
}
