import { useMutation, useQuery } from "@tanstack/react-query";
import { Radio } from "lucide-react";
import type { ReactNode } from "react";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { ChecksLine } from "../../examples/checks-line.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { BreakageNotice } from "../breakage-notice.tsx";
import { VersionChanges } from "../version-changes.tsx";
import { useSetLive } from "./use-set-live.ts";

type Preview = Outputs["live"]["preview"];

const MOST_LISTED = 5;

interface GoLiveDialogProps {
  /** Null to follow every save. */
  version: number | null;
  onClose: () => void;
}

export function GoLiveDialog({ version, onClose }: GoLiveDialogProps): ReactNode {
  const { id } = useApp();
  const setLive = useSetLive();
  // It stands still, so that what is confirmed is what was read.
  const preview = useQuery(
    useTRPC().live.preview.queryOptions({ id, version: version ?? undefined }, { gcTime: 0, staleTime: "static" }),
  );
  const confirm = useMutation({
    meta: { inline: true },
    mutationFn: ({ from }: Preview) => setLive(version, from),
    onSuccess: onClose,
    onError: (error) => refusalOf(error) && preview.refetch(),
  });
  const ready = preview.data?.problems.length === 0 ? preview.data : undefined;
  const verb = version === null ? "Follow every save" : "Go live";
  return (
    <Dialog
      wide
      title={version === null ? verb : `Go live with v${version}`}
      description={
        version === null
          ? "The latest version runs from now on, and each save takes effect at once."
          : "Forms, links, schedules, triggers and other Apps will run it, whatever is saved later. Runs under way keep their version."
      }
      onClose={onClose}
      onSubmit={() => ready && !confirm.isPending && confirm.mutate(ready)}
      submit={{
        label: ready?.breaks.length ? `${verb} anyway` : verb,
        icon: Radio,
        busy: confirm.isPending,
        disabled: !ready,
      }}
    >
      <ErrorNotice error={confirm.error} />
      <Loaded query={preview}>{(shown) => <Consequences preview={shown} onLeave={onClose} />}</Loaded>
    </Dialog>
  );
}

function Consequences({ preview, onLeave }: { preview: Preview; onLeave: () => void }): ReactNode {
  const { id } = useApp();
  const { from, to, changes, problems, breaks } = preview;
  return (
    <>
      {problems.length > 0 && (
        <Notice tone="danger" title={`v${to} is no longer valid, so it cannot go live`}>
          <ul className="mt-1 list-disc space-y-1 pl-4">
            {problems.slice(0, MOST_LISTED).map(({ path, message }) => (
              <li key={path + message}>{message.replaceAll("`", "")}</li>
            ))}
          </ul>
        </Notice>
      )}
      <BreakageNotice action="Going live" breaks={breaks} />
      {from !== to && problems.length + breaks.length === 0 && (
        <Notice tone="success">It fits every schedule, trigger, webhook, link and App that depends on this one.</Notice>
      )}
      <ChecksLine edition={to} from={from} canRun={problems.length === 0} onLeave={onLeave}>
        <p className="text-muted">This App has no examples, so there are no checks to run.</p>
      </ChecksLine>
      {from === to ? (
        <p className="text-muted">v{to} is what runs now, so nothing changes until the next save.</p>
      ) : (
        <section className="flex flex-col gap-2">
          <h3 className="font-semibold">
            Changes from v{from}, which runs now, to v{to}
          </h3>
          {changes.length > 0 ? (
            <VersionChanges withReach appId={id} from={from} to={to} />
          ) : (
            <p className="text-muted">None but the layout. The App will behave as before.</p>
          )}
        </section>
      )}
    </>
  );
}
