import { type RawBuilder, type Selectable, type SelectQueryBuilder, sql } from "kysely";
import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { type Database, type Db, storableText, view } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { allHoldersIn, isAppAccount, usersView } from "../accounts/index.ts";
import type { AuditedApp } from "../audit/index.ts";

/** Published with an App's id when who may edit it has changed. */
export const RIGHTS_CHANNEL = "app_rights";

type Right = "read" | "run" | "edit" | "own";

/** An App's row, as one person finds it. */
export type AppRow = Selectable<Database["apps"]> & { owner_name: string; is_editor: boolean };

/**
 * The Apps that someone can see: their own, and, unless archived, the team's and those that they edit. An App's own
 * account sees what all of that App's editors see, since they decide what it does and read what it did.
 */
export function visibleApps(db: Db, actor: Actor): SelectQueryBuilder<Database, "apps" | "users", AppRow> {
  const edited = db.selectFrom("app_editors").select("app_id").where("user_id", "=", actor.id);
  return db
    .selectFrom("apps")
    .innerJoin(usersView, "users.id", "apps.owner_id")
    .selectAll("apps")
    .select((eb) => ["users.name as owner_name", eb("apps.id", "in", edited).$castTo<boolean>().as("is_editor")])
    .where((eb) => {
      const isNamed = isAppAccount(actor.id)
        ? allHoldersIn(
            actor.id,
            sql`select apps.owner_id union all select user_id from app_editors where app_id = apps.id`,
          )
        : eb("apps.id", "in", edited);
      const isShared = eb("shared_with_team", "=", true).or(isNamed);
      return eb.or([eb("owner_id", "=", actor.id), eb.and([isShared, eb("archived_at", "is", null)])]);
    });
}

/** The Apps for which `rightsOver` gives `edit`, as a subquery. */
export function editableAppIds(db: Db, actor: Actor): SelectQueryBuilder<Database, "apps", { id: string }> {
  const edited = db.selectFrom("app_editors").select("app_id").where("user_id", "=", actor.id);
  return db
    .selectFrom("apps")
    .select("id")
    .where("archived_at", "is", null)
    .where((eb) => eb("owner_id", "=", actor.id).or("id", "in", edited));
}

/** A narrow token is handed to another program, and must not bring it the team's data. */
function speaksForApps({ token }: Actor): boolean {
  return !token || (token.scope === "write" && token.app_id === null);
}

/** Those whose schedules, triggers, webhooks and runs are open to someone: they, and the Apps that they edit. */
export function ownerIdsOpenTo(db: Db, actor: Actor): RawBuilder<string> {
  if (!speaksForApps(actor)) return sql`(select ${actor.id}::text)`;
  return sql`(select ${actor.id}::text union all ${editableAppIds(db, actor)})`;
}

/** Whether `ownerId` is among `ownerIdsOpenTo`. */
export async function isOpenTo(db: Db, actor: Actor, ownerId: string): Promise<boolean> {
  if (ownerId === actor.id) return true;
  if (!isAppAccount(ownerId) || !speaksForApps(actor)) return false;
  return Boolean(await editableAppIds(db, actor).where("id", "=", ownerId).executeTakeFirst());
}

/** The people who answer for what `ownerId` owns. */
export async function peopleBehind(db: Db, ownerId: string): Promise<string[]> {
  return isAppAccount(ownerId) ? editorIdsOf(db, ownerId) : [ownerId];
}

/** The version that runs where none is named. */
export function runningVersion(app: Pick<AppRow, "current_version" | "live_version">): number {
  return app.live_version ?? app.current_version;
}

export function findApp(db: Db, actor: Actor, appId: string): Promise<AppRow | undefined> {
  return visibleApps(db, actor).where("apps.id", "=", storableText(appId)).executeTakeFirst();
}

/** What someone who can see an App may do with it. An admin has no rights over other people's Apps. */
export function rightsOver(app: AppRow, actor: Actor): Record<Exclude<Right, "read">, boolean> {
  const own = app.owner_id === actor.id;
  const isLive = app.archived_at === null;
  const hasRole = app.run_role === "everyone" || app.run_role === `${actor.role}s`;
  return { run: isLive && (own || hasRole || app.id === actor.id), edit: isLive && (own || app.is_editor), own };
}

/** The one place that decides who may do what with an App. One that the actor cannot see does not exist. */
export async function requireApp(db: Db, actor: Actor, appId: string, right: Right): Promise<AppRow> {
  const app = await findApp(db, actor, appId);
  if (!app) throw new Refusal("not_found", "There is no such App, or it is not shared with you.");
  if (app.archived_at && right !== "own") {
    throw new Refusal("not_found", `${app.name} is archived. Restore it from Archived in the library.`);
  }
  if (right === "read" || rightsOver(app, actor)[right]) return app;
  const reasons = {
    run: `Only ${app.run_role} may run ${app.name}. Ask ${app.owner_name} to change that.`,
    edit: `You may not edit ${app.name}. Fork it, or ask ${app.owner_name} to make you an editor.`,
    own: `Only ${app.owner_name}, who owns ${app.name}, can do this.`,
  };
  throw new Refusal("forbidden", reasons[right]);
}

// biome-ignore format: a list of names
export const appsView = view("apps", [
  "id", "owner_id", "name", "outline", "current_version", "live_version", "run_role", "template_id", "upstream_id",
  "upstream_version", "published_at", "created_at", "updated_at", "archived_at", "shared_with_team", "public_link",
]);

export const editorsView = view("app_editors", ["app_id", "user_id"]);

/** Checks no rights. */
export function findAnyApp(db: Db, appId: string): Promise<Omit<AppRow, "is_editor"> | undefined> {
  return db
    .selectFrom("apps")
    .innerJoin(usersView, "users.id", "apps.owner_id")
    .selectAll("apps")
    .select("users.name as owner_name")
    .where("apps.id", "=", appId)
    .executeTakeFirst();
}

/** For the App of a run, which is deleted only together with its runs. Checks no rights. */
export async function loadApp(db: Db, appId: string): Promise<Omit<AppRow, "is_editor">> {
  const app = await findAnyApp(db, appId);
  if (!app) throw new Error(`App ${appId} is gone.`);
  return app;
}

/** For an entry of the audit log, which admins read, and which so keeps no private App's name. */
export function auditedApp(id: string): AuditedApp {
  return { id, name: sql`(select name from apps where id = ${id} and (shared_with_team or public_link))` };
}

/** The owner and the editors. */
export async function editorIdsOf(db: Db, appId: string): Promise<string[]> {
  const rows = await db
    .selectFrom("apps")
    .select("owner_id as user_id")
    .where("id", "=", appId)
    .union(db.selectFrom("app_editors").select("user_id").where("app_id", "=", appId))
    .execute();
  return rows.map(({ user_id }) => user_id);
}

/** Orders the saves of one App and the edits of its draft, and gives its current version. */
export async function lockApp(trx: Db, appId: string): Promise<number> {
  // The weaker lock lets runs, whose rows refer to this one, start meanwhile.
  const app = await trx
    .selectFrom("apps")
    .select("current_version")
    .where("id", "=", appId)
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow();
  return app.current_version;
}

/** The part of a procedure's context that reading and saving an App need. */
export interface Caller {
  db: Db;
  actor: Actor;
  capabilities: Capabilities;
}

/** A caller of what asks other features for their part. */
export type FeatureCaller = Caller & Pick<Services, "features">;

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** What of the feature's own would stop working if `definition` became the version that runs. */
    versionWarnings?(caller: Caller, appId: string, definition: AppDefinition): Promise<Problem[]>;
  }
}

export async function versionWarnings(
  caller: FeatureCaller,
  appId: string,
  definition: AppDefinition,
): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const feature of caller.features)
    warnings.push(...((await feature.versionWarnings?.(caller, appId, definition)) ?? []));
  return warnings;
}

/** What saving `definition` would break, which is nothing while a version is live. */
export async function saveWarnings(
  caller: FeatureCaller,
  app: Pick<AppRow, "id" | "live_version">,
  definition: AppDefinition,
): Promise<Problem[]> {
  return app.live_version === null ? versionWarnings(caller, app.id, definition) : [];
}
