import { answersFor, answersOn } from "../../../shared/schedules/saved-answers.ts";
import { dayIn } from "../../../shared/schedules/timing.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { prepareUnattended, unattendedSource } from "../runs/unattended-run.ts";
import { requireSchedule } from "./own-schedules.ts";
import type { ScheduleRow } from "./tables.ts";
import { type Launch, launchRun } from "../runs/launch-run.ts";

/** Dynamic dates count from `dueAt`, so that a late run still covers the days that it was meant to. */
export async function prepareScheduled(
  services: Services,
  owner: Actor,
  schedule: ScheduleRow,
  dueAt: Date,
): Promise<Launch> {
  const source = await unattendedSource(services, owner, schedule.app_id, schedule.pinned_version);
  const fields = source.definition.input_schema;
  const answers = answersOn(dayIn(schedule.timezone, dueAt), fields, answersFor(fields, schedule.answers));
  return { ...(await prepareUnattended(services, owner, source, answers)), trigger: "schedule" };
}

export async function startScheduled(
  trx: Db,
  { skills }: Services,
  run: Launch,
  tick: { schedule_id: string; due_at: Date; outcome: "started" | "caught_up" | "by_hand" },
): Promise<string> {
  const { id } = await launchRun({ db: trx, skills }, run);
  await trx
    .insertInto("schedule_ticks")
    .values({ ...tick, run_id: id })
    .execute();
  return id;
}

/** Starts a run even while the schedule is paused or busy, and leaves its next time alone. */
export async function runNow(services: Services, actor: Actor, id: string): Promise<string> {
  const due_at = services.now();
  const run = await prepareScheduled(services, actor, await requireSchedule(services.db, actor, id), due_at);
  return services.db
    .transaction()
    .execute((trx) => startScheduled(trx, services, run, { schedule_id: id, due_at, outcome: "by_hand" }));
}
