import { sql } from "kysely";
import { hasEnded } from "../../../shared/run/run.ts";
import { addUsage, NO_USAGE, type Usage } from "../../../shared/run/usage.ts";
import { changeRun, loadStages, type RunChange, updateRun, updateStage } from "../../kernel/run-change.ts";
import type { RunRow, StageRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";
import { addToMeter } from "../links/link-meters.ts";
import type { BudgetScope, Payer } from "./tables.ts";

/** One running total that spending adds to, and the subject whose budget limits it. */
export interface Account {
  scope: BudgetScope;
  subject_id: string;
  month: string;
  budgeted: string;
}

export function currentMonth(): string {
  return new Date().toISOString().slice(0, 7);
}

function rootApp({ app_lineage, app_id }: RunRow): string {
  return app_lineage[0] ?? app_id;
}

/** A child run spends from its root's budget, and from that of every App above it. The order is that of the locks. */
export function accountsOf(run: RunRow): Account[] {
  const { root_run_id, app_lineage, runner_id } = run;
  const month = currentMonth();
  return [
    { scope: "run", subject_id: root_run_id, month: "", budgeted: rootApp(run) },
    ...app_lineage.toSorted().map((id): Account => ({ scope: "app", subject_id: id, month, budgeted: id })),
    personAccount(runner_id),
  ];
}

export function personAccount(userId: string): Account {
  return { scope: "person", subject_id: userId, month: currentMonth(), budgeted: userId };
}

/**
 * The link and the visitor that a run's cost counts towards, through its parents and the runs that it repeats. Once
 * the visitor is forgotten, their first run stands for them. A check of a visitor's example is the owner's own cost.
 */
export async function visitOf(db: Db, run: RunRow): Promise<{ app: string; visitor: string } | undefined> {
  if (!run.is_public) return undefined;
  const { rows } = await sql<Pick<RunRow, "trigger"> & { visitor: string }>`
    with recursive chain as (
      select id, prior_run_id, trigger from runs where id = ${run.root_run_id}
      union all
      select runs.id, runs.prior_run_id, runs.trigger from runs join chain on runs.id = chain.prior_run_id
    )
    select trigger, coalesce(visitor, chain.id) as visitor
    from chain left join visits on run_id = chain.id where prior_run_id is null
  `.execute(db);
  const [first] = rows;
  return first && first.trigger !== "check" ? { app: rootApp(run), visitor: first.visitor } : undefined;
}

export async function recordSpending(db: Db, run: RunRow, cost: number): Promise<void> {
  await addToAccounts(db, accountsOf(run), cost);
  const visit = await visitOf(db, run);
  if (!visit) return;
  await addToMeter(db, visit.app, "dollars_a_day", cost);
  await addToMeter(db, visit.app, "dollars_a_day", cost, visit.visitor);
}

/** For what a person spends outside any run. */
export function recordPersonSpending(db: Db, userId: string, cost: number): Promise<void> {
  return addToAccounts(db, [personAccount(userId)], cost);
}

async function addToAccounts(db: Db, accounts: Account[], cost: number): Promise<void> {
  await db
    .insertInto("spending")
    .values(accounts.map(({ scope, subject_id, month }) => ({ scope, subject_id, month, cost_usd: cost })))
    .onConflict((conflict) =>
      conflict
        .columns(["scope", "subject_id", "month"])
        .doUpdateSet({ cost_usd: sql`spending.cost_usd + excluded.cost_usd` }),
    )
    .execute();
}

/**
 * Shows a cost where it arose and counts it towards the budgets, in the caller's transaction. It needs no claim,
 * since money is spent whether or not the work is still wanted.
 */
export async function chargePayer(trx: Db, payer: Payer, usage: Usage): Promise<void> {
  const run =
    "run_id" in payer
      ? await trx.selectFrom("runs").selectAll().where("id", "=", payer.run_id).executeTakeFirst()
      : undefined;
  if (payer.kind === "stage" && run) await showOnStage(trx, run, payer.stage_id, usage);
  if (payer.kind === "grading") await showOnCase(trx, payer.case_id, usage);
  if (payer.kind === "chat") await showOnChat(trx, payer.chat_id, usage);
  if (!usage.cost_usd) return;
  await (run ? recordSpending(trx, run, usage.cost_usd) : recordPersonSpending(trx, payer.user_id, usage.cost_usd));
}

async function showOnStage(trx: Db, run: RunRow, stageId: string, usage: Usage): Promise<void> {
  const ancestors = hasEnded(run.status) ? await lockAncestors(trx, run) : [];
  await amendRun(trx, run.id, async (change) => {
    const row = await trx
      .selectFrom("run_stages")
      .select("usage")
      .where((eb) => eb.and({ run_id: run.id, stage_id: stageId }))
      .executeTakeFirstOrThrow();
    await updateRun(change, { usage: JSON.stringify(addUsage(change.run.usage, usage)) });
    await updateStage(change, stageId, { usage: JSON.stringify(addUsage(row.usage, usage)) });
  });
  for (const id of ancestors) await amendRun(trx, id, countChildRuns);
}

/** Locks from the root down, and returns their ids from the parent up. */
async function lockAncestors(trx: Db, { parent_run_id }: RunRow): Promise<string[]> {
  if (!parent_run_id) return [];
  const parent = trx.selectFrom("runs").selectAll().where("id", "=", parent_run_id);
  const above = await lockAncestors(trx, await parent.executeTakeFirstOrThrow());
  await parent.forNoKeyUpdate().execute();
  return [parent_run_id, ...above];
}

/**
 * Changes a run that may have ended. A stream stops at `done`, so that is moved behind the new events. Its old number
 * is left unused, since an open page has seen it and would pass over whatever took its place.
 */
function amendRun(trx: Db, runId: string, amend: (change: RunChange) => Promise<void>): Promise<void> {
  return changeRun(trx, runId, async (change) => {
    await amend(change);
    const { events, run } = change;
    if (events.length === 0 || !hasEnded(run.status)) return;
    const done = await trx
      .deleteFrom("run_events")
      .where((eb) => eb.and({ run_id: runId, seq: run.last_seq }))
      .returning("body")
      .executeTakeFirstOrThrow();
    events.push(done.body);
  });
}

/** A stage adds a child's cost when it takes the child's result. One that has ended may not have got that far. */
export async function countChildRuns(change: RunChange): Promise<void> {
  const { db, run } = change;
  const children = await db
    .selectFrom("runs")
    .select(["parent_stage_id", "usage"])
    .where("parent_run_id", "=", run.id)
    .execute();
  if (children.length === 0) return;
  const stages: StageRow[] = [];
  for (const row of await loadStages(db, run.id)) {
    const own = children.filter(({ parent_stage_id }) => parent_stage_id === row.stage_id);
    const isOver = own.length > 0 && ["completed", "failed", "cancelled"].includes(row.status);
    stages.push(isOver ? await updateStage(change, row.stage_id, { usage: totalOf(own) }) : row);
  }
  await updateRun(change, { usage: totalOf(stages) });
}

function totalOf(parts: { usage: Usage }[]): string {
  return JSON.stringify(parts.map(({ usage }) => usage).reduce(addUsage, NO_USAGE));
}

async function showOnCase(trx: Db, id: string, usage: Usage): Promise<void> {
  const row = await trx
    .selectFrom("check_cases")
    .select("grading_usage")
    .where("id", "=", id)
    .forNoKeyUpdate()
    .executeTakeFirst();
  const grading_usage = JSON.stringify(addUsage(row?.grading_usage ?? NO_USAGE, usage));
  await trx.updateTable("check_cases").set({ grading_usage }).where("id", "=", id).execute();
}

async function showOnChat(trx: Db, id: string, usage: Usage): Promise<void> {
  const row = await trx.selectFrom("chats").select("usage").where("id", "=", id).forNoKeyUpdate().executeTakeFirst();
  const total = JSON.stringify(addUsage(row?.usage ?? NO_USAGE, usage));
  await trx.updateTable("chats").set({ usage: total }).where("id", "=", id).execute();
}
