import { sql } from "kysely";
import { z } from "zod";
import type { Revision } from "../../../../shared/change/draft-protocol.ts";
import { type Db, storableJson } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/pubsub.ts";

export const REVISIONS_CHANNEL = "draft_revisions";

/** The draft has revisions after this one. */
export const revisionRingSchema = z.object({ app_id: z.string(), after: z.number() });

/** An editor who is further behind than this gets a snapshot. */
export const PATCHES_KEPT = 200;

/** An edit's id outlives its patch, since a tab that closed before the answer came sends it again when next opened. */
const IDS_KEPT = sql<Date>`now() - interval '90 days'`;

export type AuthoredRevision = Revision & { author_id?: string };

export async function addRevisions(trx: Db, appId: string, revisions: AuthoredRevision[]): Promise<void> {
  const [first] = revisions;
  if (!first) return;
  const rows = revisions.map((row) => ({ ...row, app_id: appId, patch: row.patch && storableJson(row.patch) }));
  await trx.insertInto("draft_revisions").values(rows).execute();
  if (revisions.some(({ revision }) => revision % PATCHES_KEPT === 0)) await prune(trx, appId, first.revision);
  await publish(trx, REVISIONS_CHANNEL, JSON.stringify({ app_id: appId, after: first.revision - 1 }));
}

export function revisionsAfter(db: Db, appId: string, revision: number): Promise<Revision[]> {
  return db
    .selectFrom("draft_revisions")
    .select(["revision", "edit_id", "patch"])
    .where("app_id", "=", appId)
    .where("revision", ">", revision)
    .orderBy("revision")
    .limit(PATCHES_KEPT)
    .execute();
}

export async function authorsAfter(db: Db, appId: string, revision: number): Promise<string[]> {
  const rows = await db
    .selectFrom("draft_revisions")
    .select("author_id")
    .distinct()
    .where("app_id", "=", appId)
    .where("revision", ">", revision)
    .execute();
  return rows.flatMap(({ author_id }) => author_id ?? []);
}

/** Those of `ids` that the draft has taken already. */
export async function takenEditIds(db: Db, appId: string, ids: string[]): Promise<(string | null)[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom("draft_revisions")
    .select("edit_id")
    .where("app_id", "=", appId)
    .where("edit_id", "in", ids)
    .execute();
  return rows.map(({ edit_id }) => edit_id);
}

async function prune(trx: Db, appId: string, latest: number): Promise<void> {
  await trx.deleteFrom("draft_revisions").where("app_id", "=", appId).where("created_at", "<", IDS_KEPT).execute();
  await trx
    .updateTable("draft_revisions")
    .set({ patch: null })
    .where("app_id", "=", appId)
    .where("revision", "<=", latest - PATCHES_KEPT)
    .where("patch", "is not", null)
    .execute();
}
