import type { Selectable } from "kysely";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Clash } from "../../../../shared/change/clash.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { type Database, type Db, storableJson } from "../../../platform/db/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { type AuthoredRevision, addRevisions } from "./draft-revisions.ts";
import { loadDefinition } from "./load-definition.ts";
import { lockApp } from "./lock-app.ts";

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
