import { skipToken, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { GitPullRequest, PencilRuler } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { completeChoice, withChosen } from "../../shared/change/choose-changes.ts";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { useApp } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { DiffView } from "../versions/diff-view.tsx";
import { NoteDialog, PaneHeader } from "./pane.tsx";
import { type Comparison, type Proposal, useExchange } from "./shown.ts";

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
  const [chosen, setChosen] = useState<ReadonlySet<string>>(
    () => new Set(changes.list.filter(({ by_default, held_back }) => by_default && !held_back).map(({ path }) => path)),
  );
  const proposed = useMemo(() => withChosen(changes, chosen) ?? changes.after, [changes, chosen]);
  const draft = useQuery(useTRPC().drafts.get.queryOptions(app.can.edit ? { app_id: app.id } : skipToken)).data;
  const hasUnsaved = useMemo(() => draft && diffDefinitions(draft.base, draft.definition).length > 0, [draft]);

  if (changes.list.length === 0) {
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
            <Button
              variant="primary"
              icon={GitPullRequest}
              disabled={chosen.size === 0}
              onClick={() => setProposing(true)}
            >
              {sent ? "Update the proposal" : "Propose these changes"}
            </Button>
          )
        }
      >
        {hasUnsaved && <Notice tone="warning">{UNSAVED}</Notice>}
        {app.can.edit && <Choice changes={changes} chosen={chosen} onChange={setChosen} />}
      </PaneHeader>
      <DiffView before={changes.before} after={proposed} beforeLabel={upstream.name} afterLabel="This fork" />
      {isProposing && (
        <NoteDialog
          title={`Propose to ${upstream.name}`}
          description="Its owner and editors see the changes that you chose and your note, but not the fork’s history, draft or runs."
          action="Send the proposal"
          initialNote={sent?.note}
          onSend={(note) =>
            exchange(client.proposals.send.mutate({ id: app.id, note, changes: [...chosen] }), ({ id }) => ({
              proposal: id,
            }))
          }
          onClose={() => setProposing(false)}
        />
      )}
    </>
  );
}

interface ChoiceProps {
  changes: Comparison["changes"];
  chosen: ReadonlySet<string>;
  onChange: (chosen: ReadonlySet<string>) => void;
}

/** A tick brings along what its change needs, and takes away what needs it. */
function Choice({ changes, chosen, onChange }: ChoiceProps): ReactNode {
  const [remark, setRemark] = useState("");

  async function toggle(path: string, isOn: boolean): Promise<void> {
    const wanted = new Set(isOn ? [...chosen, path] : [...chosen].filter((other) => other !== path));
    const whole = await completeChoice(changes, wanted, isOn ? "add" : "drop");
    const along = changes.list.filter((change) => whole.has(change.path) !== wanted.has(change.path));
    const reason = isOn ? "Also ticked, since it needs them" : "Also left out, since they need it";
    setRemark(along.length > 0 ? `${reason}: ${along.map(({ text }) => text).join("; ")}.` : "");
    onChange(whole);
  }

  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">
        What to propose <span className="font-normal text-muted">· The rest can be proposed later</span>
      </legend>
      <ul className="-mx-1 flex max-h-32 flex-col gap-1 overflow-y-auto p-1">
        {changes.list.map(({ path, text, by_default, held_back }) => (
          <li key={`${path} ${text}`} className="flex flex-wrap items-center gap-x-2">
            <Checkbox label={text} checked={chosen.has(path)} onChange={(isOn) => toggle(path, isOn)} />
            {!by_default && <Badge>Not taken from upstream</Badge>}
            {held_back && <Badge>Left out of the proposal</Badge>}
          </li>
        ))}
      </ul>
      <p role="status" className="text-muted text-sm">
        {remark}
      </p>
    </fieldset>
  );
}
