import { nameOfSchedule } from "../../../shared/schedules/preset.ts";
import { answersFor, answersOn } from "../../../shared/schedules/saved-answers.ts";
import { dayIn, timesAfter } from "../../../shared/schedules/timing.ts";
import { runsView } from "../../kernel/index.ts";
import { type Db, isConnectionLoss, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findRunner, noSuchMember } from "../accounts/index.ts";
import { raiseAlert } from "../alerts/index.ts";
import { appsView, ownerOf } from "../apps/index.ts";
import { type Launch, launchRun, prepareUnattended, unattendedSource } from "../runs/index.ts";
import { controlSchedule } from "./schedules.ts";
import type { ScheduleRow } from "./tables.ts";

type Due = ScheduleRow & { next_run_at: Date; archived_at: Date | null };

const BATCH = 200;
const MOST_MISSED = 100;
const MOST_SKIPS = 3;
const SKIPPING = `Its last ${MOST_SKIPS} turns were skipped, since an earlier run is still going or waits for a person.`;
/** A run that starts later than this is recorded as a catch-up. */
const LATE_MS = 60_000;

/** Every worker calls it each second. Of all that find a schedule due, one wins its tick. */
export async function tickSchedules(services: Services, stopping?: AbortSignal): Promise<void> {
  const now = services.now();
  const due = await services.db
    .selectFrom("schedules")
    .innerJoin(appsView, "apps.id", "app_id")
    .selectAll("schedules")
    .select("apps.archived_at")
    .where("next_run_at", "<=", now)
    .$narrowType<{ next_run_at: Date }>()
    .orderBy("next_run_at")
    .limit(BATCH)
    .execute();
  for (const schedule of due) {
    if (stopping?.aborted) return;
    await tick(services, schedule, now).catch((error: unknown) => {
      if (isConnectionLoss(error)) throw error;
      services.log.error({ err: error, schedule: schedule.id }, "A schedule's tick failed");
    });
  }
}

/** Starts a run even while the schedule is paused or busy, and leaves its next time alone. */
export async function runNow(services: Services, actor: Actor, id: string): Promise<string> {
  const due_at = services.now();
  const schedule = await controlSchedule(services.db, actor, id);
  const run = await prepareScheduled(services, await ownerOf(services.db, actor, schedule), schedule, due_at);
  const started_by = run.runner_id === actor.id ? null : actor.id;
  return services.db
    .transaction()
    .execute((trx) =>
      startScheduled(trx, services, { ...run, started_by }, { schedule_id: id, due_at, outcome: "by_hand" }),
    );
}

async function tick(services: Services, schedule: Due, now: Date): Promise<void> {
  const { db } = services;
  // Its times pass unrecorded, so that restoring the App starts no catch-up run.
  if (schedule.archived_at) return void (await claim(db, schedule, now));
  const { missed, due_at } = timesDue(schedule, now);
  const place = { schedule_id: schedule.id, owner_id: schedule.owner_id, due_at };
  const prepared = await prepare(services, schedule, due_at);

  await db.transaction().execute(async (trx) => {
    if (!(await claim(trx, schedule, now))) return;
    const ticks = trx.insertInto("schedule_ticks");
    if (missed.length > 0) {
      await ticks.values(missed.map((each) => ({ ...place, ...each, outcome: "missed" }))).execute();
    }
    if (!schedule.allow_overlap && (await isBusy(trx, schedule))) {
      await ticks.values({ ...place, outcome: "skipped", message: "The last run was still going." }).execute();
      if (await keepsSkipping(trx, schedule)) await alert(trx, schedule, "skipped", SKIPPING);
    } else if (typeof prepared === "string") {
      await ticks.values({ ...place, outcome: "failed", message: prepared }).execute();
      await alert(trx, schedule, "failed", prepared);
    } else {
      const isLate = missed.length > 0 || now.getTime() - due_at.getTime() > LATE_MS;
      await startScheduled(trx, services, prepared, { ...place, outcome: isLate ? "caught_up" : "started" });
    }
    // After the catch-up run, which would otherwise resolve it.
    if (missed.length > 0) await alert(trx, schedule, "missed", describeMissed(missed.length));
  });
}

/** False when the schedule has been edited, or ticked by another worker, since it was read. */
async function claim(db: Db, schedule: Due, now: Date): Promise<boolean> {
  const { id, revision } = schedule;
  const [next_run_at = null] = timesAfter(schedule, now, 1, schedule.next_run_at);
  const { numUpdatedRows } = await db
    .updateTable("schedules")
    .set({ next_run_at, revision: revision + 1 })
    .where((eb) => eb.and({ id, revision }))
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

/** Of the times that have passed, only the last gets a run. */
function timesDue(schedule: Due, now: Date): { missed: { due_at: Date; message: string }[]; due_at: Date } {
  const missed = [];
  let due_at = schedule.next_run_at;
  for (;;) {
    const [next] = timesAfter(schedule, due_at, 1);
    if (!next || next > now) return { missed, due_at };
    if (missed.length === MOST_MISSED - 1) {
      const message = "No server was running, at this time or at any other until the catch-up run.";
      return { missed: [...missed, { due_at, message }], due_at: now };
    }
    missed.push({ due_at, message: "No server was running." });
    due_at = next;
  }
}

/** The run, or why there can be none. */
async function prepare(services: Services, schedule: Due, dueAt: Date): Promise<Launch | string> {
  try {
    const owner = await findRunner(services.db, schedule.owner_id);
    if (!owner) throw noSuchMember();
    return await prepareScheduled(services, owner, schedule, dueAt);
  } catch (error) {
    if (error instanceof Refusal) return storableText(error.message);
    if (isConnectionLoss(error)) throw error;
    services.log.error({ err: error, schedule: schedule.id }, "A schedule's run could not be prepared");
    return "Something went wrong on the server. Its log has the cause.";
  }
}

/** A run that was started for an earlier owner counts too. */
async function isBusy(db: Db, { id, app_id }: Due): Promise<boolean> {
  const going = await db
    .selectFrom(runsView)
    .innerJoin("schedule_ticks", "run_id", "runs.id")
    .select("run_id")
    .where((eb) => eb.and({ schedule_id: id, app_id, trigger: "schedule", ended_at: null }))
    .executeTakeFirst();
  return going !== undefined;
}

async function keepsSkipping(db: Db, { id }: Due): Promise<boolean> {
  const last = await db
    .selectFrom("schedule_ticks")
    .select("outcome")
    .where("schedule_id", "=", id)
    .orderBy("seq", "desc")
    .limit(MOST_SKIPS)
    .execute();
  return last.filter(({ outcome }) => outcome === "skipped").length === MOST_SKIPS;
}

function describeMissed(count: number): string {
  const times = count === 1 ? "one of its times" : `${count}${count === MOST_MISSED ? " or more" : ""} of its times`;
  return `No server was running at ${times}. Those runs are not made up for.`;
}

const TROUBLES = { failed: "could not start its run", skipped: "keeps being skipped", missed: "has missed runs" };

function alert(db: Db, schedule: Due, trouble: keyof typeof TROUBLES, body: string): Promise<void> {
  const { id, app_id, owner_id } = schedule;
  return raiseAlert(db, {
    ...{ kind: "nothing_ran", app_id, owner_id, automation_id: id, body, ends_with: "start" },
    topic: trouble === "failed" ? `schedule:${id}` : `schedule:${id}:${trouble}`,
    look: trouble === "failed" ? "failure" : "warning",
    // Further skips are no news.
    stamp: trouble === "skipped" ? "" : undefined,
    title: `The schedule “${nameOfSchedule(schedule)}” ${TROUBLES[trouble]}`,
    path: `/schedules?schedule=${id}`,
  });
}

/** Dynamic dates count from `dueAt`, so that a late run still covers the days that it was meant to. */
async function prepareScheduled(services: Services, owner: Actor, schedule: ScheduleRow, dueAt: Date): Promise<Launch> {
  const source = await unattendedSource(services, owner, schedule.app_id, schedule.pinned_version);
  const fields = source.definition.input_schema;
  const answers = answersOn(dayIn(schedule.timezone, dueAt), fields, answersFor(fields, schedule.answers));
  return {
    ...(await prepareUnattended(services, owner, source, answers)),
    trigger: "schedule",
    automation_id: schedule.id,
  };
}

async function startScheduled(
  trx: Db,
  { skills, kernel }: Services,
  run: Launch,
  tick: { schedule_id: string; due_at: Date; outcome: "started" | "caught_up" | "by_hand" },
): Promise<string> {
  const { id } = await launchRun({ db: trx, skills, kernel }, run);
  await trx
    .insertInto("schedule_ticks")
    .values({ ...tick, owner_id: run.runner_id, run_id: id })
    .execute();
  return id;
}
