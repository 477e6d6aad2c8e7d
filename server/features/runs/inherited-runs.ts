import { sql } from "kysely";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { passRun, RUN_CHANNELS, type RunRow, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { publishAll } from "../../platform/pubsub/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { findHeir, usersView } from "../accounts/index.ts";
import { appsView, type Removal, visibleApps } from "../apps/index.ts";
import { moveUploads } from "../files/index.ts";
import { INDEXED_CHANNEL } from "./search/index-runs.ts";

interface Unfinished extends Pick<RunRow, "id" | "app_id" | "is_test" | "files"> {
  app_name: string;
  /** Whose it becomes. */
  successor: Pick<Actor, "id" | "name" | "email">;
}

/**
 * Child runs aside, which go with their parents. A run shows its App, so where the heir cannot see that, it goes to the
 * App's owner. So does a visitor's, which runs as the owner.
 */
async function unfinishedRuns(db: Db, runnerId: string, heir: Actor): Promise<Unfinished[]> {
  const seen = visibleApps(db, heir).clearSelect().select("apps.id");
  const rows = await db
    .selectFrom(runsView)
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .innerJoin(usersView, "users.id", "apps.owner_id")
    .select(["runs.id", "app_id", "is_test", "files", "apps.name as app_name", "owner_id", "users.name", "email"])
    .select(
      sql<boolean>`removed_at is null and (trigger = 'public_link' or app_id not in (${seen}))`.as("goes_to_owner"),
    )
    .where((eb) => eb.and({ runner_id: runnerId, ended_at: null, parent_run_id: null }))
    .orderBy("runs.created_at")
    .execute();
  return rows.map(({ goes_to_owner, owner_id, name, email, ...run }) => ({
    ...run,
    successor: goes_to_owner ? { id: owner_id, name, email } : heir,
  }));
}

/** By App, since a run's title is its runner's data. */
export async function runsOfMember({ db, member, heir }: Removal): Promise<Dependent[]> {
  const groups = new Map<string, Dependent & { count: number }>();
  for (const { app_id, app_name, is_test, successor } of await unfinishedRuns(db, member.id, heir)) {
    const key = `${app_id} ${is_test || successor.id}`;
    const fate: Pick<Dependent, "fate" | "note" | "path"> = is_test
      ? { fate: "ends", note: "Tests are cancelled." }
      : successor.id === heir.id
        ? { fate: "passes", path: `/apps/${app_id}/runs` }
        : { fate: "stays", note: `They go to ${successor.name}, who owns the App.` };
    groups.set(key, { kind: "run", name: app_name, app_id, ...fate, count: (groups.get(key)?.count ?? 0) + 1 });
  }
  return [...groups.values()];
}

/** Cancels someone's tests, and hands over their other unfinished runs. Returns how many went to each address. */
export async function handOverRuns(
  { db, kernel }: Pick<Services, "db" | "kernel">,
  memberId: string,
  heir: Actor,
): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const { id, is_test, files, successor } of await unfinishedRuns(db, memberId, heir)) {
    if (is_test) await kernel.cancel(db, id);
    const passed = is_test ? [] : await passRun(db, id, memberId, successor.id);
    if (passed.length === 0) continue;
    counts.set(successor.email, (counts.get(successor.email) ?? 0) + 1);
    await db
      .updateTable("run_texts")
      .set({ runner_id: successor.id })
      .where(sql<boolean>`run_id = any(${passed})`)
      .execute();
    if (files?.length)
      await moveUploads(db, successor.id, sql`select unnest(${files.map((file) => file.id)}::text[])`, memberId);
    await publishAll(db, [
      [RUN_CHANNELS.listed, id],
      [RUN_CHANNELS.gates, id],
      [INDEXED_CHANNEL, successor.id],
    ]);
  }
  return counts;
}

/**
 * For a transaction that has just stored runs of someone whom it looked up earlier. Storing them locked that person's
 * row. So either their removal has yet to close the account, and then finds the runs, or this finds the heir.
 */
export async function followHeir(services: Pick<Services, "db" | "kernel">, runnerId: string): Promise<void> {
  const heir = await findHeir(services.db, runnerId);
  if (heir) await handOverRuns(services, runnerId, heir);
}
