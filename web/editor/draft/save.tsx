import { useMutation, useQuery } from "@tanstack/react-query";
import { Radio, Undo2 } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import { toast } from "sonner";
import { isError } from "../../../shared/app/validator.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import { type Author, DAYS_DISCARDS_KEPT, LONGEST_SUMMARY } from "../../../shared/change/draft-protocol.ts";
import { summarize } from "../../../shared/change/summarize.ts";
import { sameJson } from "../../../shared/json.ts";
import { describeIssue } from "../../../shared/result.ts";
import { useApp } from "../../api/app.ts";
import { messageOf, refusalOf } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { useTRPCClient } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { useGoLive } from "../../versions/live/live-provider.tsx";
import { ProblemMessage } from "../problems/problem-message.tsx";
import { listNames } from "./discards.tsx";
import { DraftChanges } from "./draft-changes.tsx";
import { useDraft, useDraftSession } from "./draft-context.ts";
import type { DraftState } from "./draft-store.ts";
import { useHasChanges } from "./use-changes.ts";

/** It opens for a draft with problems too: the dialog says what they are, and is the way to Discard. */
export function SaveButton(): ReactNode {
  const version = useDraft((draft) => draft.baseVersion + 1);
  const hasChanges = useHasChanges();
  const [open, setOpen] = useState(false);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (hasChanges) setOpen(true);
    }
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, [hasChanges]);

  return (
    <>
      <Button variant="primary" disabled={!hasChanges} onClick={() => setOpen(true)}>
        Save v{version}
      </Button>
      {open && <SaveDialog onClose={() => setOpen(false)} />}
    </>
  );
}

const MOST_LISTED = 5;
const MOVED = "The draft has changed since you opened this. Look through the changes again.";

/** The draft as the dialog shows it. It stands still while others go on editing. */
interface Review {
  shown: DraftState;
  /** Whether the draft has since come to hold something else, moves aside. */
  isOutdated: boolean;
  catchUp(): Promise<void>;
  /** Acts on the revision that is shown. If the draft is no longer that, shows what it is now and rejects. */
  act<T>(request: (revision: number) => Promise<T>): Promise<T>;
}

function useReview(): Review {
  const { store, actions } = useDraftSession();
  const [shown, setShown] = useState(store.getState);
  const isOutdated = useDraft(
    ({ content, baseVersion }) => baseVersion !== shown.baseVersion || !sameJson(content, shown.content),
  );
  const catchUp = useCallback(() => actions.reload().then(() => setShown(store.getState())), [actions, store]);

  // Edits that are still on their way have no revision yet. Offline, `act` asks again and reports the failure.
  useEffect(() => {
    if (shown.revision === undefined) catchUp().catch(() => {});
  }, [shown, catchUp]);

  async function act<T>(request: (revision: number) => Promise<T>): Promise<T> {
    await actions.flush();
    const now = store.getState();
    const revision = shown.revision ?? (sameJson(now.definition, shown.definition) ? now.revision : undefined);
    if (revision === undefined) {
      setShown(now);
      throw new Error(MOVED);
    }
    return request(revision).catch(async (error: unknown) => {
      if (refusalOf(error)?.code === "conflict") await catchUp();
      throw error;
    });
  }

  return { shown, isOutdated: isOutdated && shown.revision !== undefined, catchUp, act };
}

function SaveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { appId, actions } = useDraftSession();
  const client = useTRPCClient();
  const userId = useActor().id;
  const { shown, isOutdated, catchUp, act } = useReview();
  const { baseVersion: version, base, definition } = shown;
  const errors = shown.problems.filter(isError);
  const clashes = shown.clashes.length;
  const changes = useMemo(() => diffDefinitions(base, definition), [base, definition]);
  const hasChanges = !sameJson(base, definition);
  // Until it is typed in, the summary follows the changes that are shown.
  const [written, setWritten] = useState<string>();
  const summary = written ?? summarize(changes).slice(0, LONGEST_SUMMARY);
  /** The teammates whose edits a discard would remove, while the dialog asks about that. */
  const [atStake, setAtStake] = useState<Author[]>();
  const [failure, setFailure] = useState<unknown>();
  const reporting = { onMutate: (): void => setFailure(undefined), onError: setFailure };

  // The editor opens without it. It only shows what the server says, so offline nothing is lost.
  const { data: outlook } = useQuery({
    queryKey: ["save outlook"],
    queryFn: () =>
      import("./save-outlook.tsx").then(({ DraftChecks, BrokenBySaving, DraftGaps }) => ({
        DraftChecks,
        BrokenBySaving,
        DraftGaps,
      })),
    staleTime: "static",
    gcTime: Infinity,
  });
  const { live_version } = useApp();
  const goLive = useGoLive();
  const [holds, setHolds] = useState(false);
  const staysLive = live_version ?? (holds ? version : null);

  const refresh = useMutation({ ...reporting, mutationFn: catchUp });
  const save = useMutation({
    ...reporting,
    async mutationFn(goesLive: boolean) {
      if (holds && live_version === null)
        await client.live.set.mutate({ id: appId, live: { version, expected_version: version } });
      const saved = await act((revision) => client.drafts.save.mutate({ app_id: appId, summary, revision }));
      onClose();
      const notes = [
        isOutdated && "The newer edits are still in the draft.",
        staysLive !== null && !goesLive && `v${staysLive} is still live.`,
      ];
      toast.success(`Saved v${saved.version}`, { description: notes.filter(Boolean).join(" ") });
      if (goesLive) goLive(saved.version);
      await actions.reload();
    },
  });
  const discard = useMutation({
    ...reporting,
    onError(error) {
      setAtStake(undefined);
      setFailure(error);
    },
    async mutationFn() {
      const authors = await client.drafts.authors.query({ app_id: appId });
      const others = authors.filter(({ id }) => id !== userId);
      if (others.some(({ id }) => !atStake?.some((named) => named.id === id))) {
        await catchUp();
        return setAtStake(others);
      }
      const { id } = await act((revision) => client.drafts.discard.mutate({ app_id: appId, revision }));
      onClose();
      if (id) offerUndo(id);
      await actions.reload();
    },
  });

  function offerUndo(id: string): void {
    const undo = (): void =>
      void client.drafts.restore
        .mutate({ app_id: appId, id })
        .then(() => actions.reload())
        .catch((error) => toast.error("That was not undone", { description: messageOf(error) }));
    actions.undoWith(undo);
    toast(`Back at v${version}`, { action: { label: "Undo", onClick: undo } });
  }

  const canSave = hasChanges && errors.length === 0 && clashes === 0;
  const changeList =
    changes.length > 0 ? (
      <DraftChanges changes={changes} />
    ) : (
      <p className="text-muted">
        {hasChanges
          ? "Only the layout has changed. The App will behave as before."
          : `The draft is the same as v${version}.`}
      </p>
    );

  if (atStake) {
    return (
      <Dialog
        key="discard"
        wide
        title="Discard everyone's changes?"
        description={`The draft goes back to v${version}. Any editor can bring the changes back for ${DAYS_DISCARDS_KEPT} days.`}
        onClose={() => setAtStake(undefined)}
        actions={
          <>
            <Button onClick={() => setAtStake(undefined)}>Keep them</Button>
            <Button variant="danger" busy={discard.isPending} onClick={() => discard.mutate()}>
              Discard for everyone
            </Button>
          </>
        }
      >
        <Notice tone="warning">This removes edits by {listNames(atStake, userId)}.</Notice>
        {changeList}
      </Dialog>
    );
  }
  return (
    <Dialog
      wide
      title={`Save v${version + 1}`}
      description={
        staysLive === null
          ? `New runs will use it. v${version} stays in the App's history.`
          : `Runs stay on v${staysLive} until you go live with it.`
      }
      onClose={onClose}
      onSubmit={() => canSave && !save.isPending && save.mutate(false)}
      actions={
        <>
          <Button
            variant="ghost"
            icon={Undo2}
            busy={discard.isPending}
            className="mr-auto"
            onClick={() => discard.mutate()}
          >
            Discard changes
          </Button>
          {live_version !== null && (
            <Button icon={Radio} disabled={!canSave || save.isPending} onClick={() => save.mutate(true)}>
              Save and go live…
            </Button>
          )}
        </>
      }
      submit={{ label: "Save", busy: save.isPending, disabled: !canSave }}
    >
      <Labelled label="Summary">
        <Input value={summary} maxLength={LONGEST_SUMMARY} onChange={(event) => setWritten(event.target.value)} />
      </Labelled>
      {errors.length > 0 && (
        <Notice tone="danger" title={`Fix ${formatCount(errors.length, "problem")} before saving`}>
          <ul className="mt-1 list-disc space-y-1 pl-4">
            {errors.slice(0, MOST_LISTED).map((problem) => (
              <li key={describeIssue(problem)}>
                <ProblemMessage problem={problem} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {outlook && <outlook.DraftGaps />}
      {clashes > 0 && (
        <Notice tone="warning">
          Settle {formatCount(clashes, "clash", "clashes")} with v{version} before saving.
        </Notice>
      )}
      {live_version === null && base.stages.length > 0 && (
        <Checkbox checked={holds} onChange={setHolds} label={`Keep v${version} live, and go live with this later`} />
      )}
      {canSave && staysLive === null && outlook && <outlook.BrokenBySaving />}
      {isOutdated ? (
        <Notice
          tone="info"
          title="The draft has been edited since you opened this"
          action={
            <Button size="sm" busy={refresh.isPending} onClick={() => refresh.mutate()}>
              Include the newer edits
            </Button>
          }
        >
          Save stores only the changes below. The newer edits stay in the draft.
        </Notice>
      ) : (
        outlook && <outlook.DraftChecks canRun={errors.length === 0} onLeave={onClose} />
      )}
      <ErrorNotice error={failure} />
      {changeList}
    </Dialog>
  );
}
