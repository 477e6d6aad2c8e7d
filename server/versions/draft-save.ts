import type { Capabilities } from "../../shared/app/capabilities.ts";
import type { Patch } from "../../shared/change/patch.ts";
import { patchBetween } from "../../shared/change/patch-between.ts";
import type { Db } from "../db/database.ts";
import type { Actor } from "../rpc/actor.ts";
import { Refusal } from "../rpc/refusal.ts";
import { clashesOf, findDraft, withDraft, writeDraft } from "./draft-row.ts";
import { loadDefinition } from "./load-definition.ts";
import { saveVersion } from "./save-version.ts";

interface DraftSave {
  appId: string;
  actor: Actor;
  summary?: string;
  capabilities: Capabilities;
}

/** Makes the draft the App's next version, or answers with the current one if they are the same. */
export function saveDraft(db: Db, save: DraftSave): Promise<{ version: number }> {
  return withDraft(db, save.appId, async (trx, draft) => {
    const issues = clashesOf(draft);
    if (issues.length > 0) {
      throw new Refusal("conflict", `Settle the clashes with v${draft.base_version} before saving.`, issues);
    }
    const { version, definition } = await saveVersion(trx, {
      ...save,
      definition: draft.definition,
      source: "editor",
      coauthors: draft.writers,
    });
    // Saving may respell references. The draft takes the version as stored, in place of a merge with itself.
    const merged = (await findDraft(trx, save.appId)) ?? draft;
    await writeDraft(trx, { ...merged, definition, writers: [], open_merges: [] });
    return { version };
  });
}

/** Takes the draft back to its version. Returns what that changed, for the caller to undo. */
export function discardDraft(db: Db, appId: string): Promise<Patch> {
  return withDraft(db, appId, async (trx, draft) => {
    const definition = await loadDefinition(trx, appId, draft.base_version);
    await writeDraft(trx, { ...draft, definition, open_merges: [] });
    return patchBetween(draft.definition, definition);
  });
}
