import { type Selectable, sql } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Clash } from "../../../../shared/change/clash.ts";
import type { Revision } from "../../../../shared/change/draft-protocol.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { type Database, type Db, storableJson } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { lockApp } from "../access.ts";
import { loadDefinition } from "../versions/load-definition.ts";

export type Draft = Selectable<Database["drafts"]>;

/** What the App's editors see. That is the current version, until someone has opened the editor. */
export async function loadDraft(db: Db, appId: string): Promise<AppDefinition> {
  const { definition, current_version } = await db
    .selectFrom("apps")
    .leftJoin("drafts", "drafts.app_id", "apps.id")
    .select(["drafts.definition", "apps.current_version"])
    .where("apps.id", "=", appId)
    .executeTakeFirstOrThrow();
  return definition ?? loadDefinition(db, appId, current_version);
}

/** Runs `work` in a transaction that has the draft to itself, making the draft if there is none yet. */
export function withDraft<T>(db: Db, appId: string, work: (trx: Db, draft: Draft) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (trx) => work(trx, await lockDraft(trx, appId)));
}

/** The same, for a transaction that is already under way. */
export async function lockDraft(trx: Db, appId: string): Promise<Draft> {
  const version = await lockApp(trx, appId);
  return (await findDraft(trx, appId)) ?? createDraft(trx, appId, version);
}

export function clashesOf({ open_merges }: Draft): Clash[] {
  return open_merges.flatMap(({ clashes }) => clashes);
}

export function requireRoom(definition: AppDefinition): void {
  if (Buffer.byteLength(stringifyJson(definition)) <= LIMITS.definitionBytes) return;
  throw new Refusal("too_large", `An App can hold ${LIMITS.definitionBytes / 2 ** 20} MB. Move long text into a file.`);
}

/** The draft once it holds edits by these people. */
export function editedBy(draft: Draft, ...userIds: string[]): Draft {
  return { ...draft, writers: [...draft.writers, ...userIds], authors: [...draft.authors, ...userIds] };
}

export function findDraft(db: Db, appId: string): Promise<Draft | undefined> {
  return db.selectFrom("drafts").selectAll().where("app_id", "=", appId).executeTakeFirst();
}

/** Stores a draft that has taken these steps since its `revision`. By default, one that tells its editors to reload. */
export async function writeDraft(
  trx: Db,
  draft: Draft,
  steps: Omit<AuthoredRevision, "revision">[] = [{ edit_id: null, patch: null }],
): Promise<Draft> {
  const { app_id, base_version, definition, open_merges, writers, authors } = draft;
  const revision = draft.revision + steps.length;
  await trx
    .updateTable("drafts")
    .set({
      base_version,
      revision,
      writers: [...new Set(writers)],
      authors: [...new Set(authors)],
      definition: storableJson(definition),
      open_merges: storableJson(open_merges),
    })
    .where("app_id", "=", app_id)
    .execute();
  await addRevisions(
    trx,
    app_id,
    steps.map((step, index) => ({ ...step, revision: draft.revision + index + 1 })),
  );
  return { ...draft, revision };
}

async function createDraft(trx: Db, appId: string, version: number): Promise<Draft> {
  const definition = storableJson(await loadDefinition(trx, appId, version));
  return trx
    .insertInto("drafts")
    .values({ app_id: appId, base_version: version, definition })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export const REVISIONS_CHANNEL = "draft_revisions";

/** The draft has revisions after this one. */
export const revisionNoticeSchema = z.object({ app_id: z.string(), after: z.number() });

/** An editor who is further behind than this gets a snapshot. */
export const PATCHES_KEPT = 200;

/** An edit's id outlives its patch, since a tab that closed before the answer came sends it again when next opened. */
const IDS_KEPT = sql<Date>`now() - interval '90 days'`;

type AuthoredRevision = Revision & { author_id?: string };

async function addRevisions(trx: Db, appId: string, revisions: AuthoredRevision[]): Promise<void> {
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
