import type { Capabilities } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { applyPatch } from "../../../../shared/change/apply-patch.ts";
import { invertPatch } from "../../../../shared/change/patch.ts";
import { patchBetween } from "../../../../shared/change/patch-between.ts";
import type { Db } from "../../../platform/db/index.ts";
import { type Actor, Refusal } from "../../../platform/rpc/index.ts";
import { saveVersion } from "../versions/save-version.ts";
import { authorsAfter, clashesOf, type Draft, findDraft, revisionsAfter, withDraft, writeDraft } from "./draft.ts";

interface DraftSave {
  appId: string;
  actor: Actor;
  summary?: string;
  /** The revision to save. Edits made after it stay in the draft. By default, the latest. */
  revision?: number;
  capabilities: Capabilities;
}

/** Makes the draft the App's next version, or answers with the current one if they are the same. */
export function saveDraft(db: Db, save: DraftSave): Promise<{ version: number }> {
  return withDraft(db, save.appId, async (trx, draft) => {
    const { revision = draft.revision } = save;
    const shown = await definitionAt(trx, draft, revision);
    const issues = clashesOf(draft);
    if (issues.length > 0) {
      throw new Refusal("conflict", `Settle the clashes with v${draft.base_version} before saving.`, issues);
    }
    const { version, definition } = await saveVersion(trx, {
      ...save,
      definition: shown,
      source: "editor",
      coauthors: draft.writers,
    });
    // Saving may respell references. The draft takes the version as stored, in place of a merge with itself.
    const merged = (await findDraft(trx, save.appId)) ?? draft;
    const respelled =
      shown === draft.definition ? undefined : applyPatch(draft.definition, patchBetween(shown, definition));
    const left = !respelled ? definition : respelled.ok ? respelled.value : draft.definition;
    const authors = await authorsAfter(trx, save.appId, revision);
    await writeDraft(trx, { ...merged, definition: left, writers: authors, authors, open_merges: [] });
    return { version };
  });
}

/** Winds the draft back. That takes every patch since, so it ends at a save, a discard or a merge. */
async function definitionAt(trx: Db, draft: Draft, revision: number): Promise<AppDefinition> {
  const moved = new Refusal("conflict", "The draft has changed since you looked at it, so nothing was saved.");
  const later = await revisionsAfter(trx, draft.app_id, revision);
  if (later.length !== draft.revision - revision) throw moved;
  return later.reduceRight((definition, { patch }) => {
    const earlier = patch && applyPatch(definition, invertPatch(patch));
    if (!earlier?.ok) throw moved;
    return earlier.value;
  }, draft.definition);
}
