import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { Resolutions } from "../../shared/change/clash.ts";
import { useApp } from "../api/app.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { formatCount } from "../ui/quantities.ts";
import { BrokenSchedulesNotice } from "../versions/broken-schedules-notice.tsx";
import { DiffView } from "../versions/diff-view.tsx";
import { MergeButton } from "./merge-button.tsx";
import { PaneHeader } from "./pane-header.tsx";
import type { Comparison } from "./shown.ts";
import { useExchange } from "./use-exchange.ts";

/** What a pull would do to the fork. */
export function UpdatesPane({ comparison: { upstream, updates, pull } }: { comparison: Comparison }): ReactNode {
  const app = useApp();
  const client = useTRPCClient();
  const exchange = useExchange();
  const source = `${upstream.name} v${upstream.version}`;
  const openUpstream = (
    <Button asChild>
      <Link to="/apps/$appId/versions" params={{ appId: upstream.id }}>
        Upstream’s history
      </Link>
    </Button>
  );

  async function merge(resolutions?: Resolutions): Promise<void> {
    const request = client.forks.pull.mutate({ id: app.id, upstream_version: upstream.version, resolutions });
    const { version } = await exchange(request, () => ({ show: "updates" }));
    toast(
      version > app.version ? `Pulled ${source}, and saved v${version}.` : `Pulled ${source}. Nothing had to change.`,
    );
  }

  if (updates === 0) {
    return (
      <EmptyState icon={CircleCheck} tone="success" title="This fork is up to date" action={openUpstream}>
        It has taken in {source}. When that App changes, you can pull the update here and keep your own edits.
      </EmptyState>
    );
  }
  return (
    <>
      <PaneHeader
        title={`${formatCount(updates, "update")} from ${upstream.name}`}
        description={
          pull.clashes.length > 0
            ? "Where the two clash, upstream’s side is shown. You choose before anything is saved."
            : "Pulling saves a new version with these changes. This fork’s own edits stay."
        }
        actions={
          <>
            {openUpstream}
            {app.can.edit && (
              <MergeButton
                verb="Pull"
                clashes={pull.clashes}
                mineLabel="This fork"
                theirsLabel={source}
                onMerge={merge}
              />
            )}
          </>
        }
      />
      <BrokenSchedulesNotice action="Pulling" warnings={pull.broken_schedules} className="mx-4 mt-3 shrink-0" />
      <DiffView before={pull.before} after={pull.after} beforeLabel="This fork" afterLabel="After the pull" />
    </>
  );
}
