import { type Selectable, type SelectQueryBuilder, sql } from "kysely";
import { LRUCache } from "lru-cache";
import { type AppDefinition, FORMAT_VERSION } from "../../../../shared/app/definition.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { definitionSnapshot, type RunRow } from "../../../kernel/index.ts";
import type { Database, Db } from "../../../platform/db/index.ts";
import { orRefuse, Refusal } from "../../../platform/rpc/index.ts";

/** The largest value of the `version` column. */
const LAST_POSSIBLE_VERSION = 2 ** 31 - 1;
/** Of stored text. It takes a few times that once parsed. */
const CACHED_CHARACTERS = 8_000_000;

/** By pool, since a restored copy of a workspace can give the same number to another version. */
const caches = new WeakMap<Db, LRUCache<string, AppDefinition>>();

/**
 * Checks no rights: call `requireApp` first. Versions never change, so callers share one frozen definition. A
 * transaction reads its own, since it may see a version that is then rolled back.
 */
export async function loadDefinition(db: Db, appId: string, version: number): Promise<AppDefinition> {
  const cache = db.isTransaction ? undefined : cacheOf(db);
  const key = `${version} ${appId}`;
  const cached = cache?.get(key);
  if (cached) return cached;

  const row = await db
    .selectFrom("app_versions")
    .select(["definition", sql<number>`length(definition::text)`.as("size")])
    .where("app_id", "=", appId)
    .where("version", "=", Math.max(0, Math.min(version, LAST_POSSIBLE_VERSION)))
    .executeTakeFirst();
  if (!row) throw new Refusal("not_found", `This App has no version ${version}.`);
  const definition = openStored(row.definition);
  freeze(definition);
  cache?.set(key, definition, { size: row.size });
  return definition;
}

/** A stored definition in today's format was read before it was stored. Any other is upgraded or refused. */
export function openStored(stored: AppDefinition): AppDefinition {
  if (stored.format_version === FORMAT_VERSION) return stored;
  return orRefuse(readDefinition(stored), "This App was stored in a format that cannot be read.");
}

/** The current and the live versions, of Apps that are not archived, whose JSON may hold `text`. */
function versionsMentioning(db: Db, text: string): SelectQueryBuilder<Database, "apps" | "app_versions", object> {
  return (
    db
      .selectFrom("apps")
      .innerJoin("app_versions", (join) =>
        join.onRef("app_id", "=", "apps.id").on(sql<boolean>`version in (current_version, live_version)`),
      )
      .where("archived_at", "is", null)
      // As text, since Postgres cannot look into JSON that holds a NUL.
      .where(sql<boolean>`strpos(definition::text, ${text}) > 0`)
  );
}

export async function definitionsMentioning(db: Db, text: string): Promise<AppDefinition[]> {
  const rows = await versionsMentioning(db, text).select("definition").execute();
  return rows.map(({ definition }) => openStored(definition));
}

export async function appIdsMentioning(db: Db, text: string): Promise<string[]> {
  return (await versionsMentioning(db, text).select("app_id").distinct().execute()).map(({ app_id }) => app_id);
}

/** Only the versions that run. */
export async function runningMentions(db: Db, text: string): Promise<{ app_id: string; definition: AppDefinition }[]> {
  const rows = await versionsMentioning(db, text)
    .select(["app_id", "definition"])
    .where(sql<boolean>`version = coalesce(live_version, current_version)`)
    .orderBy("apps.name")
    .execute();
  return rows.map(({ app_id, definition }) => ({ app_id, definition: openStored(definition) }));
}

/** The current and the live versions, of Apps that are not archived, that may hold `text` in either case. */
export async function versionsInUseMentioning(
  db: Db,
  text: string,
): Promise<{ app_id: string; definition: AppDefinition }[]> {
  const rows = await db
    .selectFrom("apps")
    .innerJoin("app_versions", "app_id", "apps.id")
    .select(["app_id", "definition"])
    .where(sql<boolean>`archived_at is null and version in (current_version, live_version)`)
    .where(sql<boolean>`strpos(lower(definition::text), lower(${text})) > 0`)
    .orderBy("version")
    .execute();
  return rows.map(({ app_id, definition }) => ({ app_id, definition: openStored(definition) }));
}

const AUTHORSHIP = ["version", "author_id", "coauthors", "source", "restored_from"] as const;

/** Who saved each version and where it came from, oldest first. */
export function versionAuthors(
  db: Db,
  appId: string,
): Promise<Pick<Selectable<Database["app_versions"]>, (typeof AUTHORSHIP)[number]>[]> {
  return db.selectFrom("app_versions").select(AUTHORSHIP).where("app_id", "=", appId).orderBy("version").execute();
}

/** The version that was the newest at that moment. */
export async function versionAt(db: Db, appId: string, moment: Date): Promise<number> {
  const saved = await db
    .selectFrom("app_versions")
    .select("version")
    .where("app_id", "=", appId)
    .where("created_at", "<=", moment)
    .orderBy("version", "desc")
    .limit(1)
    .executeTakeFirst();
  return saved?.version ?? 1;
}

function cacheOf(db: Db): LRUCache<string, AppDefinition> {
  const cache = caches.get(db) ?? new LRUCache({ maxSize: CACHED_CHARACTERS });
  caches.set(db, cache);
  return cache;
}

function freeze(value: unknown): void {
  if (typeof value === "object" && value !== null) for (const part of Object.values(Object.freeze(value))) freeze(part);
}

/** The definition that a run began with, whatever has been saved since. */
export async function runDefinition(db: Db, { id, app_id, app_version }: RunRow): Promise<AppDefinition> {
  if (app_version !== null) return loadDefinition(db, app_id, app_version);
  return openStored(await definitionSnapshot(db, id));
}

/**
 * For a query that joins `runs` to `apps`. Once its runner can no longer open the App, a run goes by the name that it ran
 * under. Postgres cannot look into JSON that holds a NUL or half a character, so those are replaced first.
 */
export const APP_NAME_OF_RUN = sql<string>`coalesce((
  select regexp_replace(definition::text, '\\\\u(0000|d[89a-f]..)', '\\\\ufffd', 'g')::json ->> 'name' from app_versions
  where not apps.shared_with_team and runs.runner_id not in (apps.id, apps.owner_id)
    and not exists (select from app_editors where app_id = apps.id and user_id = runs.runner_id)
    and app_id = apps.id and coalesce(version = runs.app_version, app_versions.created_at <= runs.created_at)
  order by version desc limit 1
), apps.name)`;
