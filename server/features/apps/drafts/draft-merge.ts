import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { applyPatch, reasonOf } from "../../../../shared/change/apply-patch.ts";
import type { Clash, Resolutions } from "../../../../shared/change/clash.ts";
import { type Merge, mergeDefinitions } from "../../../../shared/change/merge.ts";
import type { Patch } from "../../../../shared/change/patch.ts";
import { patchBetween } from "../../../../shared/change/patch-between.ts";
import type { Db } from "../../../platform/db/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { OpenMerge } from "../tables.ts";
import { loadDefinition } from "../versions/load-definition.ts";
import { editedBy, findDraft, withDraft, writeDraft } from "./draft.ts";

/**
 * Brings a newly saved version into the App's draft, if it has one. It never fails for what the draft holds: clashes
 * wait there. `trx` must hold the lock on the App's row.
 */
export async function mergeIntoDraft(trx: Db, appId: string, version: number): Promise<void> {
  const draft = await findDraft(trx, appId);
  if (!draft) return;
  const base = await loadDefinition(trx, appId, draft.base_version);
  const saved = await loadDefinition(trx, appId, version);
  const { definition, clashes } = mergeDefinitions(base, draft.definition, saved);
  const merges = [{ base_version: draft.base_version, mine: patchBetween(base, draft.definition), clashes }];
  for (const earlier of draft.open_merges) {
    // An earlier clash is over once this version agrees with the draft about it, or clashes there anew.
    const again = await mergeAgain(trx, appId, earlier, saved);
    const waiting = again.clashes.filter((clash) => isAmong(earlier.clashes, clash) && !isAmong(clashes, clash));
    merges.push({ ...earlier, clashes: waiting });
  }
  await writeDraft(trx, { ...draft, base_version: version, definition, open_merges: merges.filter(isOpen) });
}

/** Returns what it changed, for the caller to undo. A clash that someone else has just settled is left as they chose. */
export function resolveClashes(db: Db, appId: string, writerId: string, resolutions: Resolutions): Promise<Patch> {
  const isSettled = ({ path }: Clash): boolean => Object.hasOwn(resolutions, path);
  return withDraft(db, appId, async (trx, draft) => {
    const saved = await loadDefinition(trx, appId, draft.base_version);
    let { definition } = draft;
    for (const merge of draft.open_merges) {
      const asMerged = await mergeAgain(trx, appId, merge, saved);
      const isOver = (path: string): boolean =>
        isAmong(asMerged.clashes, { path }) && !isAmong(merge.clashes, { path });
      const chosen = Object.entries(resolutions).filter(([path]) => !isOver(path));
      const asChosen = await mergeAgain(trx, appId, merge, saved, Object.fromEntries(chosen));
      const arisen = asChosen.clashes.filter((clash) => clash.refused || !isAmong(asMerged.clashes, clash));
      if (arisen.length > 0) throw new Refusal("conflict", "These choices leave something to settle.", arisen);
      // As a patch, the choice leaves alone whatever has been edited since the merge.
      const result = applyPatch(definition, patchBetween(asMerged.definition, asChosen.definition));
      if (!result.ok) throw new Refusal("conflict", `Their side no longer fits the draft. ${reasonOf(result.issues)}`);
      definition = result.value;
    }
    const merges = draft.open_merges.map((merge) => ({
      ...merge,
      clashes: merge.clashes.filter((clash) => !isSettled(clash)),
    }));
    await writeDraft(trx, { ...editedBy(draft, writerId), definition, open_merges: merges.filter(isOpen) });
    return patchBetween(draft.definition, definition);
  });
}

async function mergeAgain(
  db: Db,
  appId: string,
  merge: OpenMerge,
  theirs: AppDefinition,
  resolutions?: Resolutions,
): Promise<Merge> {
  const base = await loadDefinition(db, appId, merge.base_version);
  const mine = applyPatch(base, merge.mine);
  return mergeDefinitions(base, mine.ok ? mine.value : base, theirs, resolutions);
}

function isAmong(clashes: Clash[], { path }: Pick<Clash, "path">): boolean {
  return clashes.some((clash) => clash.path === path);
}

function isOpen({ clashes }: OpenMerge): boolean {
  return clashes.length > 0;
}
