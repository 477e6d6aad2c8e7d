import type { DraftSnapshot, Edit, SyncReply, SyncRequest } from "../../../../shared/change/draft-protocol.ts";
import { takeEdits } from "../../../../shared/change/take-edits.ts";
import { parseJsonText } from "../../../../shared/json.ts";
import { type Db, storableJson } from "../../../platform/db/index.ts";
import { loadDefinition } from "../versions/load-definition.ts";
import {
  clashesOf,
  type Draft,
  editedBy,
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
