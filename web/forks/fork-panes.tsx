import { skipToken, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CircleCheck, GitPullRequest, PencilRuler } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { toast } from "sonner";
import type { Resolutions } from "../../shared/change/clash.ts";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { useApp } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";
import { BrokenSchedulesNotice } from "../versions/broken-schedules-notice.tsx";
import { DiffView } from "../versions/diff-view.tsx";
import { MergeButton } from "./merge-button.tsx";
import { NoteDialog, PaneHeader } from "./pane.tsx";
import type { Comparison, Proposal } from "./shown.ts";
import { useExchange } from "./shown.ts";

const UNSAVED = "The draft has edits that are not saved. Only a saved version can be proposed.";

interface ChangesPaneProps {
  comparison: Comparison;
  /** The fork's open proposal. */
  sent: Proposal | undefined;
}

/** What the fork has that its upstream lacks. */
export function ChangesPane({ comparison: { upstream, changes }, sent }: ChangesPaneProps): ReactNode {
  const app = useApp();
  const client = useTRPCClient();
  const exchange = useExchange();
  const [isProposing, setProposing] = useState(false);
  const hasChanges = useMemo(() => diffDefinitions(changes.before, changes.after).length > 0, [changes]);
  const draft = useQuery(useTRPC().drafts.get.queryOptions(app.can.edit ? { app_id: app.id } : skipToken)).data;
  const hasUnsaved = useMemo(() => draft && diffDefinitions(draft.base, draft.definition).length > 0, [draft]);

  if (!hasChanges) {
    const design = app.can.edit && (
      <Button asChild icon={PencilRuler}>
        <Link to="/apps/$appId/design" params={{ appId: app.id }}>
          Open in Design
        </Link>
      </Button>
    );
    return (
      <EmptyState icon={GitPullRequest} title="Nothing to propose" action={design}>
        {hasUnsaved
          ? UNSAVED
          : `Change this fork and save a version. You can then offer the change to ${upstream.name}.`}
      </EmptyState>
    );
  }
  return (
    <>
      <PaneHeader
        title="Changes in this fork"
        description={`What ${upstream.name} would get if you proposed them. The fork’s name is left out.`}
        actions={
          app.can.edit && (
            <Button variant="primary" icon={GitPullRequest} onClick={() => setProposing(true)}>
              {sent ? "Update the proposal" : "Propose these changes"}
            </Button>
          )
        }
      >
        {hasUnsaved && <Notice tone="warning">{UNSAVED}</Notice>}
      </PaneHeader>
      <DiffView before={changes.before} after={changes.after} beforeLabel={upstream.name} afterLabel="This fork" />
      {isProposing && (
        <NoteDialog
          title={`Propose to ${upstream.name}`}
          description="Its owner and editors see this version of the fork and your note, but not its history, draft or runs."
          action="Send the proposal"
          initialNote={sent?.note}
          onSend={(note) =>
            exchange(client.proposals.send.mutate({ id: app.id, note }), ({ id }) => ({ proposal: id }))
          }
          onClose={() => setProposing(false)}
        />
      )}
    </>
  );
}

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
