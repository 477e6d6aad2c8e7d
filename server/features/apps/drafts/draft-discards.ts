import { type Selectable, sql } from "kysely";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Resolutions } from "../../../../shared/change/clash.ts";
import { type Author, DAYS_DISCARDS_KEPT, type Discard } from "../../../../shared/change/draft-protocol.ts";
import { mergeDefinitions } from "../../../../shared/change/merge.ts";
import type { Patch } from "../../../../shared/change/patch.ts";
import { patchBetween } from "../../../../shared/change/patch-between.ts";
import { sameJson } from "../../../../shared/json.ts";
import { type Database, type Db, newId, storableJson, storableText } from "../../../platform/db/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import { loadDefinition } from "../versions/load-definition.ts";
import { editedBy, requireRoom, withDraft, writeDraft } from "./draft.ts";

const KEPT_SINCE = sql<Date>`now() - make_interval(days => ${DAYS_DISCARDS_KEPT})`;

/**
 * Takes the draft back to its version, and keeps what it held. Returns what that changed, and the id that brings it
 * back, which is null if there was nothing to discard.
 */
export function discardDraft(
  db: Db,
  appId: string,
  userId: string,
  revision?: number,
): Promise<{ patch: Patch; id: string | null }> {
  return withDraft(db, appId, async (trx, draft) => {
    if (revision !== undefined && revision !== draft.revision) {
      throw new Refusal("conflict", "The draft has changed since you looked at it, so nothing was discarded.");
    }
    const definition = await loadDefinition(trx, appId, draft.base_version);
    const id = sameJson(definition, draft.definition) ? null : newId("discard");
    if (id) {
      const { authors, base_version } = draft;
      const held = { definition: storableJson(draft.definition), open_merges: storableJson(draft.open_merges) };
      await trx
        .insertInto("draft_discards")
        .values({ id, app_id: appId, discarded_by: userId, authors, base_version, ...held })
        .execute();
    }
    await writeDraft(trx, { ...draft, definition, authors: [], open_merges: [] });
    return { patch: patchBetween(draft.definition, definition), id };
  });
}

export async function pruneDiscards(db: Db): Promise<void> {
  await db.deleteFrom("draft_discards").where("created_at", "<", KEPT_SINCE).execute();
}

/** Merges a discard into the draft as it is now, and returns what that changed. A second time changes nothing. */
export function restoreDiscard(
  db: Db,
  appId: string,
  userId: string,
  { id, resolutions }: { id: string; resolutions?: Resolutions },
): Promise<Patch> {
  return withDraft(db, appId, async (trx, draft) => {
    const discard = await requireDiscard(trx, appId, id);
    if (discard.is_restored) return [];
    const base = await loadDefinition(trx, appId, discard.base_version);
    const { definition, clashes } = sameJson(base, draft.definition)
      ? { definition: discard.definition, clashes: [] }
      : mergeDefinitions(base, draft.definition, discard.definition, resolutions);
    if (clashes.length > 0) {
      throw new Refusal("conflict", "Some of the discarded changes clash with newer ones.", clashes);
    }
    requireRoom(definition);
    await trx.updateTable("draft_discards").set({ is_restored: true }).where("id", "=", discard.id).execute();
    await writeDraft(trx, {
      ...editedBy(draft, ...discard.authors, userId),
      definition,
      open_merges: [...draft.open_merges, ...(discard.base_version === draft.base_version ? discard.open_merges : [])],
    });
    return patchBetween(draft.definition, definition);
  });
}

/** The draft as it was discarded, and the version that it had grown from. */
export async function readDiscard(
  db: Db,
  appId: string,
  id: string,
): Promise<{ base: AppDefinition; definition: AppDefinition }> {
  const { base_version, definition } = await requireDiscard(db, appId, id);
  return { base: await loadDefinition(db, appId, base_version), definition };
}

/** Those that can still be brought back, the latest first. */
export async function discardsOf(db: Db, appId: string): Promise<Discard[]> {
  const rows = await db
    .selectFrom("draft_discards")
    .select(["id", "discarded_by", "authors", "created_at"])
    .where("app_id", "=", appId)
    .where("is_restored", "=", false)
    .where("created_at", ">=", KEPT_SINCE)
    .orderBy("created_at", "desc")
    .execute();
  const authorOf = await namesOf(
    db,
    rows.flatMap(({ discarded_by, authors }) => [discarded_by, ...authors]),
  );
  return rows.map(({ id, discarded_by, authors, created_at }) => ({
    id,
    by: authorOf(discarded_by),
    authors: authors.map(authorOf),
    at: created_at.toISOString(),
  }));
}

/** Whose edits a discard would remove. */
export async function draftAuthors(db: Db, appId: string): Promise<Author[]> {
  const draft = await db.selectFrom("drafts").select("authors").where("app_id", "=", appId).executeTakeFirst();
  const ids = draft?.authors ?? [];
  return ids.map(await namesOf(db, ids));
}

/** A draft from before writers were recorded names one who is no user. */
async function namesOf(db: Db, ids: string[]): Promise<(id: string) => Author> {
  const users =
    ids.length > 0 ? await db.selectFrom(usersView).select(["id", "name"]).where("id", "in", ids).execute() : [];
  return (id) => users.find((user) => user.id === id) ?? { id, name: "another editor" };
}

async function requireDiscard(db: Db, appId: string, id: string): Promise<Selectable<Database["draft_discards"]>> {
  const discard = await db
    .selectFrom("draft_discards")
    .selectAll()
    .where("app_id", "=", appId)
    .where("id", "=", storableText(id))
    .where("created_at", ">=", KEPT_SINCE)
    .executeTakeFirst();
  if (discard) return discard;
  throw new Refusal("not_found", `There are no such discarded changes. They are kept for ${DAYS_DISCARDS_KEPT} days.`);
}
