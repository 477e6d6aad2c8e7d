import { type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { changesBetween } from "../../../shared/team/audit.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { recheckStandIns, runsView, unfinishedRunIds } from "../../kernel/index.ts";
import { type Database, type Db, inTransaction, sweep } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember, usersView } from "../accounts/index.ts";
import { audited, recordAudit } from "../audit/index.ts";
import { auditedApp, lockApp, RIGHTS_CHANNEL, requireApp } from "./access.ts";

/** The former owner stays on as an editor. */
export function handOverApp(db: Db, actor: Actor, appId: string, heirId: string): Promise<void> {
  return inTransaction(db, async (trx) => {
    const { id, name, archived_at } = await requireApp(trx, actor, appId, "own");
    if (archived_at) throw new Refusal("not_found", `${name} is archived. Restore it before you hand it over.`);
    const heir = await holdMember(trx, heirId);
    if (heir.id === actor.id) return;
    await lockApp(trx, id);
    await requireApp(trx, actor, id, "own");
    await setOwner(trx, actor, id, actor, heir);
    await trx.insertInto("app_editors").values({ app_id: id, user_id: actor.id }).execute();
    await recheckStandIns(trx);
  });
}

async function setOwner(trx: Db, actor: Actor, app_id: string, former: Actor, heir: Actor): Promise<void> {
  await trx.updateTable("apps").set({ owner_id: heir.id }).where("id", "=", app_id).execute();
  await trx.deleteFrom("app_editors").where("app_id", "=", app_id).where("user_id", "=", heir.id).execute();
  const changes = changesBetween({ owner: former.email }, { owner: heir.email });
  await recordAudit(trx, {
    actor,
    action: "sharing.handed_over",
    app: auditedApp(app_id),
    detail: { to: heir.email },
    changes,
  });
}

/** Gives the heir all of a leaving member's Apps, each as private or as archived as it was, and ends their editing. */
export async function settleApps(trx: Db, actor: Actor, member: Actor, heir: Actor): Promise<Dependent[]> {
  const apps = await trx
    .selectFrom("apps")
    .select(["id", "name", "archived_at"])
    .where("owner_id", "=", member.id)
    .orderBy("name")
    .forNoKeyUpdate()
    .execute();
  for (const { id } of apps) await setOwner(trx, actor, id, member, heir);
  await trx.deleteFrom("app_editors").where("user_id", "=", member.id).execute();
  return apps.map(({ id, name, archived_at }) => ({
    ...{ kind: "app", name, app_id: id, fate: "passes" },
    ...(archived_at
      ? { note: `It is archived. Restore it within ${DAYS_KEPT} days of that to keep it.`, path: "/?show=archived" }
      : { path: `/apps/${id}` }),
  }));
}

/** A shared App counts even when archived. */
export async function ownedApps(db: Db, ownerId: string): Promise<{ shared: string[]; own: string[] }> {
  const apps = await db
    .selectFrom("apps")
    .select(["id", "archived_at"])
    .select((eb) =>
      eb("shared_with_team", "=", true)
        .or("public_link", "=", true)
        .or("id", "in", eb.selectFrom("app_editors").select("app_id"))
        .as("is_shared"),
    )
    .where("owner_id", "=", ownerId)
    .execute();
  return {
    shared: apps.filter((app) => app.is_shared).map(({ id }) => id),
    own: apps.filter((app) => !app.is_shared && !app.archived_at).map(({ id }) => id),
  };
}

const DAYS_KEPT = 30;

export const archivedSchema = z.object({
  id: z.string(),
  archived_at: z.string(),
  unfinished_runs: z.int().describe("These go on. Any that is unfinished when the App is deleted is cancelled"),
});

/** It can be undone, so it cancels nothing. Archiving twice does not restart the clock. */
export async function archiveApp(db: Db, actor: Actor, appId: string): Promise<z.output<typeof archivedSchema>> {
  const app = await requireApp(db, actor, appId, "own");
  const archivedAt = app.archived_at ?? new Date();
  if (!app.archived_at) await setArchived(db, actor, app.id, archivedAt);
  const { unfinished_runs } = await db
    .selectFrom(runsView)
    .select(sql<number>`count(*)::int`.as("unfinished_runs"))
    .where("app_id", "=", app.id)
    .where("status", "in", ["pending", "running"])
    .where((eb) => eb("is_test", "=", false).or("runner_id", "=", actor.id))
    .executeTakeFirstOrThrow();
  return { id: app.id, archived_at: archivedAt.toISOString(), unfinished_runs };
}

export async function restoreApp(db: Db, actor: Actor, appId: string): Promise<void> {
  const app = await requireApp(db, actor, appId, "own");
  if (app.archived_at) await setArchived(db, actor, app.id, null);
}

async function setArchived(db: Db, actor: Actor, app_id: string, archived_at: Date | null): Promise<void> {
  await audited(db, { actor, action: archived_at ? "app.archived" : "app.restored", app: auditedApp(app_id) }, (trx) =>
    trx.updateTable("apps").set({ archived_at }).where("id", "=", app_id).execute(),
  );
  await publish(db, RIGHTS_CHANNEL, app_id);
}

export async function restartArchiveClock(trx: Db, ownerId: string): Promise<void> {
  const archived = trx.updateTable("apps").where("owner_id", "=", ownerId).where("archived_at", "is not", null);
  await archived.set({ archived_at: new Date() }).execute();
}

/** The Apps whose time in the archive is up. */
function expiredApps(db: Db): SelectQueryBuilder<Database, "apps", { id: string }> {
  return db
    .selectFrom("apps")
    .select("id")
    .where("archived_at", "<", sql<Date>`now() - make_interval(days => ${DAYS_KEPT})`);
}

/** The Apps of members who were removed with no heir, which nobody could restore, as far as another App calls them. */
export const STILL_CALLED = sql<string>`(
  with recursive ownerless as (
    select apps.id from apps join ${usersView} on users.id = owner_id where removed_at is not null
  ), kept as (
    select id from apps where id not in (select id from ownerless)
    union select ownerless.id from kept join apps using (id)
    join app_versions on app_id = apps.id and version in (current_version, live_version)
    join ownerless on strpos(definition::text, ownerless.id) > 0
  )
  select id from kept intersect select id from ownerless
)`;

/**
 * Deletes Apps with all that refers to them. Their forks live on. Their unfinished runs are cancelled first, which
 * stops their workers, withdraws their gates from people's Inboxes, and ends the runs that they started.
 */
export async function pruneArchivedApps({ db, kernel }: Pick<Services, "db" | "kernel">): Promise<void> {
  await sweep(await expiredApps(db).where("id", "not in", STILL_CALLED).execute(), ({ id }) =>
    db.transaction().execute(async (trx) => {
      // Its owner may have restored it meanwhile.
      if (!(await expiredApps(trx).where("id", "=", id).forUpdate().executeTakeFirst())) return;
      for (const runId of await unfinishedRunIds(trx, id)) await kernel.cancel(trx, runId);
      await trx.deleteFrom("apps").where("id", "=", id).execute();
    }),
  );
}
