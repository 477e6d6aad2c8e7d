import type { z } from "zod";
import type { Field } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import { describeTiming } from "../../../shared/schedules/preset.ts";
import { answersFor, answersOn } from "../../../shared/schedules/saved-answers.ts";
import { dayIn, timesAfter } from "../../../shared/schedules/timing.ts";
import { runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, type Page, Refusal, type Services, toPage } from "../../platform/rpc/index.ts";
import { findApp, loadDefinition } from "../apps/index.ts";
import { IS_WAITING, unattendedSource } from "../runs/index.ts";
import { scheduleWebhookUrl } from "../webhooks/index.ts";
import type { ScheduleReply, tickSchema } from "./schedule-schemas.ts";
import type { ScheduleRow } from "./tables.ts";

/** What a schedule's App is to its owner today. */
type Standing = { app_name: string | null } & (
  | { refusal: string }
  /** `form` is what its answers are edited against, and `runs` what its next run would fill in. */
  | { version: number; form: Field[]; runs: Field[] }
);

export async function readSchedule(services: Services, actor: Actor, id: string): Promise<ScheduleReply> {
  const row = await requireSchedule(services.db, actor, id);
  return toReply(services, row, await standingOf(services, actor, row));
}

export async function listSchedules(
  services: Services,
  actor: Actor,
  { app_id, limit, cursor }: { app_id?: string; limit: number; cursor?: string | null },
): Promise<Page<ScheduleReply>> {
  const rows = await services.db
    .selectFrom("schedules")
    .selectAll()
    .where((eb) => eb.and({ owner_id: actor.id, app_id }))
    .where("seq", ">", Number.parseInt(cursor ?? "", 10) || 0)
    .orderBy("seq")
    .limit(limit + 1)
    .execute();
  const page = toPage(rows, limit, ({ seq }) => String(seq));
  const standings = new Map<string, Standing>();
  const items: ScheduleReply[] = [];
  for (const row of page.items) {
    const key = `${row.app_id} ${row.pinned_version}`;
    const standing = standings.get(key) ?? (await standingOf(services, actor, row));
    standings.set(key, standing);
    items.push(await toReply(services, row, standing));
  }
  return { ...page, items };
}

/** A schedule holds its owner's answers and starts their runs, so nobody else sees it. */
export function requireSchedule(db: Db, actor: Actor, id: string): Promise<ScheduleRow> {
  return db
    .selectFrom("schedules")
    .selectAll()
    .where((eb) => eb.and({ id, owner_id: actor.id }))
    .executeTakeFirstOrThrow(noSuchSchedule);
}

export function noSuchSchedule(): Refusal {
  return new Refusal("not_found", "There is no such schedule, or it is not yours.");
}

/** Its runs stay. */
export async function deleteSchedule(db: Db, actor: Actor, id: string): Promise<{ id: string }> {
  await requireSchedule(db, actor, id);
  await db.deleteFrom("schedules").where("id", "=", id).execute();
  return { id };
}

export async function dropSchedules(db: Db, ownerId: string): Promise<void> {
  await db.deleteFrom("schedules").where("owner_id", "=", ownerId).execute();
}

/** A schedule's history, newest first. Checks no rights. */
export async function listTicks(
  db: Db,
  scheduleId: string,
  { limit, cursor }: { limit: number; cursor?: string | null },
): Promise<Page<z.input<typeof tickSchema>>> {
  const rows = await db
    .selectFrom("schedule_ticks as ticks")
    .leftJoin(runsView, "runs.id", "ticks.run_id")
    .select(["ticks.seq", "ticks.due_at", "outcome", "message", "run_id as execution_id"])
    .select(["runs.status", "runs.left_out", "runs.error", "runs.app_version", IS_WAITING.as("waiting")])
    .select("runs.title as run_title")
    .where("schedule_id", "=", scheduleId)
    .where("ticks.seq", "<", Number.parseInt(cursor ?? "", 10) || Number.MAX_SAFE_INTEGER)
    .orderBy("ticks.seq", "desc")
    .limit(limit + 1)
    .execute();
  const ticks = rows.map(({ error, left_out, ...tick }) => ({
    ...tick,
    left_out: left_out ?? 0,
    message: error?.message ?? tick.message,
  }));
  return toPage(ticks, limit, ({ seq }) => String(seq));
}

async function standingOf(
  services: Services,
  actor: Actor,
  { app_id, pinned_version }: ScheduleRow,
): Promise<Standing> {
  const app = await findApp(services.db, actor, app_id);
  const app_name = app?.name ?? null;
  try {
    const { version, definition } = await unattendedSource(services, actor, app_id, pinned_version);
    const edited = pinned_version ?? app?.current_version ?? version;
    const { input_schema: form } = edited === version ? definition : await loadDefinition(services.db, app_id, edited);
    return { app_name, version, form, runs: definition.input_schema };
  } catch (error) {
    if (error instanceof Refusal) return { app_name, refusal: error.message };
    throw error;
  }
}

async function toReply({ db, secrets, now }: Services, row: ScheduleRow, standing: Standing): Promise<ScheduleReply> {
  const { id, answers, next_run_at } = row;

  const reply = {
    ...row,
    app_name: standing.app_name,
    description: describeTiming(row),
    enabled: next_run_at !== null,
    next_runs: next_run_at ? [next_run_at, ...timesAfter(row, next_run_at, 4)] : [],
    webhook_url: await scheduleWebhookUrl({ db, secrets }, id),
    last_tick: (await listTicks(db, id, { limit: 1 })).items[0] ?? null,
  };
  if ("refusal" in standing) {
    const input = Object.fromEntries(answers.map((answer) => [answer.id, answer.value]));
    return { ...reply, input, version: null, problem: standing.refusal };
  }
  const { version, form, runs } = standing;
  const today = dayIn(row.timezone, now());
  const filled = resolveInput(runs, answersOn(today, runs, answersFor(runs, answers)), { today });
  const problem = filled.ok ? null : `Its answers do not fit v${version}. ${filled.issues[0]?.message}`;
  return { ...reply, input: answersFor(form, answers), version, problem };
}
