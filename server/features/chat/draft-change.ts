import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import type { Resolutions } from "../../../shared/change/clash.ts";
import { type Merge, mergeDefinitions } from "../../../shared/change/merge.ts";
import { mergeValid } from "../../../shared/change/merge-valid.ts";
import type { Sides } from "../../../shared/change/merge-value.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { type Caller, editedBy, loadDraft, lockDraft, requireRoom, savingErrors, writeDraft } from "../apps/index.ts";

// A fix for a run of the draft goes to the draft, which its editors go on changing meanwhile. Nothing here checks rights.

/** The draft as the builder found it, and as it would have it. */
export interface DraftChange {
  appId: string;
  base: AppDefinition;
  proposed: AppDefinition;
}

interface DraftReview extends Pick<Merge, "clashes"> {
  before: AppDefinition;
  after: AppDefinition;
  /** Stands for the clashes, not for a revision: typing elsewhere in the draft must not keep them from being settled. */
  onto_draft: string;
}

/** Finds the errors that none of `drafts` has. A draft may be unfinished, and a fix need not finish it. */
export async function newErrorFinder(
  caller: Caller,
  appId: string,
  drafts: [AppDefinition, ...AppDefinition[]],
): Promise<(definition: AppDefinition) => Promise<Problem[]>> {
  const errorsOf = (definition: AppDefinition): Promise<Problem[]> =>
    savingErrors(caller, definition, { appId, definition: drafts[0] });
  const known: Problem[] = [];
  for (const draft of drafts) known.push(...(await errorsOf(draft)));
  return async (definition) => {
    const unmatched = known.map(identityOf);
    return (await errorsOf(definition)).filter((error) => {
      const at = unmatched.indexOf(identityOf(error));
      if (at >= 0) unmatched.splice(at, 1);
      return at < 0;
    });
  };
}

/** By uids and without the message, so that an error is still the same one after a rename. */
function identityOf({ code, place }: Problem): string {
  return fingerprint([code, place]);
}

export async function reviewDraftChange(caller: Caller, change: DraftChange): Promise<DraftReview> {
  const { base, mine, theirs } = sidesOf(change, await loadDraft(caller.db, change.appId));
  const { definition, clashes } = await merge(caller, change, mine);
  const incoming = Object.fromEntries(clashes.map(({ path }) => [path, "theirs"] as const));
  const after = clashes.length === 0 ? definition : mergeDefinitions(base, mine, theirs, incoming).definition;
  return { before: mine, after, clashes, onto_draft: fingerprint(clashes) };
}

/** Merges the change into the draft, where every open editor gets it. Call it in a transaction. */
export async function mendDraft(
  caller: Caller,
  change: DraftChange,
  { resolutions, onto_draft }: { resolutions?: Resolutions; onto_draft?: string },
): Promise<void> {
  const draft = await lockDraft(caller.db, change.appId);
  const unsettled = await merge(caller, change, draft.definition);
  const isUnseen = onto_draft !== undefined && onto_draft !== fingerprint(unsettled.clashes);
  if (isUnseen && (resolutions || unsettled.clashes.length > 0)) {
    throw new Refusal("conflict", "The draft was edited meanwhile. Go back to the change and review it again.");
  }
  const { definition, clashes } = resolutions ? await merge(caller, change, draft.definition, resolutions) : unsettled;
  if (clashes.length > 0) {
    throw new Refusal("conflict", "This change clashes with the draft. Settle each path in `resolutions`.", clashes);
  }
  requireRoom(definition);
  await writeDraft(caller.db, { ...editedBy(draft, caller.actor.id), definition });
}

async function merge(
  caller: Caller,
  change: DraftChange,
  draft: AppDefinition,
  resolutions: Resolutions = {},
): Promise<Merge> {
  const findErrors = await newErrorFinder(caller, change.appId, [draft, change.base]);
  return mergeValid(sidesOf(change, draft), resolutions, findErrors);
}

function sidesOf({ base, proposed }: DraftChange, draft: AppDefinition): Sides<AppDefinition> {
  return { base, mine: draft, theirs: proposed };
}
