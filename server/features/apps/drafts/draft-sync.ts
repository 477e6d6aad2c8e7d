import type { Capabilities } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { applyPatch } from "../../../../shared/change/apply-patch.ts";
import type { DraftSnapshot, Edit, SyncReply, SyncRequest } from "../../../../shared/change/draft-protocol.ts";
import { invertPatch } from "../../../../shared/change/patch.ts";
import { patchBetween } from "../../../../shared/change/patch-between.ts";
import { takeEdits } from "../../../../shared/change/take-edits.ts";
import { parseJsonText } from "../../../../shared/json.ts";
import { type Db, storableJson } from "../../../platform/db/index.ts";
import { type Actor, Refusal } from "../../../platform/rpc/index.ts";
import { loadDefinition } from "../versions/load-definition.ts";
import { saveVersion } from "../versions/save-version.ts";
import {
  authorsAfter,
  clashesOf,
  type Draft,
  editedBy,
  findDraft,
  requireRoom,
  revisionsAfter,
  takenEditIds,
  withDraft,
  writeDraft,
} from "./draft.ts";
import { discardsOf } from "./draft-discards.ts";

/** Takes an editor's edits, and answers with all that has happened since the revision that they have. */
export function syncDraft(
  db: Db,
  appId: string,
  writerId: string,
  { revision, edits }: SyncRequest,
): Promise<SyncReply> {
  return withDraft(db, appId, async (trx, draft) => {
    const seen = await takenEditIds(
      trx,
      appId,
      edits.map(({ id }) => id),
    );
    // Edits are made storable first, so that every editor ends up with exactly the text that is stored.
    const storable: Edit[] = Object(parseJsonText(storableJson(edits)));
    const isBehind = edits.length > 0 && revision !== null && revision < draft.revision;
    const missed = isBehind ? await revisionsAfter(trx, appId, revision) : [];
    const { definition, accepted, refused } = takeEdits(draft.definition, storable, seen, missed);
    if (accepted.length === 0) return { refused, news: await newsSince(trx, draft, revision) };
    requireRoom(definition);
    const steps = accepted.map(({ id, patch }) => ({ edit_id: id, patch, author_id: writerId }));
    const written = await writeDraft(trx, { ...editedBy(draft, writerId), definition }, steps);
    return { refused, news: await newsSince(trx, written, revision) };
  });
}

export async function snapshotOf(db: Db, draft: Draft): Promise<DraftSnapshot> {
  const { app_id, revision, definition, base_version } = draft;
  const base = await loadDefinition(db, app_id, base_version);
  return {
    revision,
    definition,
    base,
    base_version,
    clashes: clashesOf(draft),
    discards: await discardsOf(db, app_id),
  };
}

async function newsSince(trx: Db, draft: Draft, known: number | null): Promise<SyncReply["news"]> {
  const revisions = known === null ? [] : await revisionsAfter(trx, draft.app_id, known);
  const isWhole =
    known !== null && revisions.length === draft.revision - known && revisions.every(({ patch }) => patch);
  return isWhole
    ? { kind: "revisions", revisions }
    : { kind: "snapshot", snapshot: await snapshotOf(trx, draft), revisions };
}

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
