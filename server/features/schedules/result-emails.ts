import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { sameJson } from "../../../shared/json.ts";
import { nameOfSchedule } from "../../../shared/schedules/preset.ts";
import { findRun, markRestored, type RunRow, runsView } from "../../kernel/index.ts";
import type { Database, Db } from "../../platform/db/index.ts";
import { addJobs, dropRestoredJobs, restoredJobs } from "../../platform/jobs/index.ts";
import { Refusal, type WorkerServices } from "../../platform/rpc/index.ts";
import { findEmailPreference } from "../accounts/index.ts";
import { clearAlert, raiseAlert, resolveAlert } from "../alerts/index.ts";
import { EMAIL_ATTEMPTS, EMAIL_TASKS, findMailServer, sendMail } from "../mail/index.ts";
import { resultLetter } from "./result-letter.ts";
import { firstOfTurn, scheduleOfRun, settleTurn } from "./scheduled-runs.ts";
import { EMAIL_STATUSES, type ScheduleRow } from "./tables.ts";

const payloadSchema = z.object({ run_id: z.string(), to: z.string(), by_hand: z.boolean().default(false) });

type ResultEmail = Database["result_emails"];

export const resultEmailSchema = z.object({
  recipient: z.string(),
  status: z.enum(EMAIL_STATUSES),
  reason: z.string().nullable().describe("Why it was not sent"),
});

/** A column for a query of `schedule_ticks as ticks`. */
export const TICK_EMAILS = sql<z.output<typeof resultEmailSchema>[]>`(
  select coalesce(json_agg(email order by recipient), '[]') from result_emails as email where email.run_id = ticks.run_id
)`;

const NO_SERVER = "The workspace has no mail server. An admin can set one in Settings → Email.";

const turnedOff = (to: string): string => `${to} has turned emails off, in Settings → Email.`;

/** Why some or all of the recipients would get nothing. */
export async function emailProblems(db: Db, recipients: string[]): Promise<string[]> {
  if (recipients.length === 0) return [];
  if (!(await findMailServer(db))) return [NO_SERVER];
  const problems = [];
  for (const to of recipients) if (await hasTurnedOff(db, to)) problems.push(turnedOff(to));
  return problems;
}

async function hasTurnedOff(db: Db, email: string): Promise<boolean> {
  return (await findEmailPreference(db, { email }))?.wants_email === false;
}

/** Also without a mail server, so that the job can say that nothing was sent. */
function queue(db: Db, payloads: RawBuilder<unknown>): Promise<void> {
  return addJobs(db, EMAIL_TASKS.results, payloads, EMAIL_ATTEMPTS);
}

export async function queueResultEmails(trx: Db, run: RunRow): Promise<void> {
  if (!(await settleTurn(trx, run)) || run.status !== "completed") return;
  const recipients = sql`
    select json_build_object('run_id', run_id, 'to', unnest(coalesce(recipients, email_to))) as payload
    from schedule_ticks join schedules on schedules.id = schedule_id where run_id = ${run.id}`;
  await queue(trx, recipients);
}

/** Sends one recipient a scheduled run's results, and records what came of it. */
export async function emailResults(services: WorkerServices, payload: unknown, signal: AbortSignal): Promise<void> {
  const { db } = services;
  const { run_id, to, by_hand } = payloadSchema.parse(payload);
  const run = await findRun(db, run_id);
  const schedule = run && (await scheduleOfRun(db, run));
  const key = { run_id, recipient: to };
  const earlier = await db
    .selectFrom("result_emails")
    .select("status")
    .where((eb) => eb.and(key))
    .executeTakeFirst();
  if (!run || !schedule || earlier?.status === "sent") return;
  const letter = schedule.email_to.includes(to) && (await resultLetter(services, schedule, run, to));
  if (!letter)
    return void (await db
      .deleteFrom("result_emails")
      .where((eb) => eb.and(key))
      .execute());

  const doubt = !by_hand && (await doubtAbout(db, run));
  if (doubt) return record(db, schedule, run, { ...key, status: "held", reason: doubt });
  const [problem] = await emailProblems(db, [to]);
  if (problem) return record(db, schedule, run, { ...key, status: "failed", reason: problem });
  const fault = await sendMail(services, letter, signal);
  if (!fault) return record(db, schedule, run, { ...key, status: "sent", reason: null });
  signal.throwIfAborted();
  const reason = `${fault.reason}${fault.isFinal ? "" : "\nIt is tried again for about ten hours."}`;
  await record(db, schedule, run, { ...key, status: "failed", reason });
  if (!fault.isFinal) throw new Error(fault.reason);
}

/** Why a person should decide whether these results go out. */
async function doubtAbout(db: Db, run: RunRow): Promise<string | undefined> {
  if (run.is_restored) return "The run was restored from a backup, and the original may have sent this.";
  const { input } = await firstOfTurn(db, run);
  const isSame = Object.entries(input).every(
    ([id, answer]) => !Object.hasOwn(run.input, id) || sameJson(answer, run.input[id]),
  );
  return isSame ? undefined : "The run was tried again with other answers than the schedule gave.";
}

const heldTopic = (runId: string): string => `held-emails:${runId}`;
const unreachedTopic = (scheduleId: string): string => `email:${scheduleId}`;

function record(db: Db, schedule: ScheduleRow, run: RunRow, email: ResultEmail): Promise<void> {
  const { id, app_id, owner_id, email_to } = schedule;
  const { run_id, recipient, status, reason } = email;
  return db.transaction().execute(async (trx) => {
    // The recipients' jobs take turns, so that one's success does not end the alert of another's failure.
    await trx.selectFrom("schedules").select("id").where("id", "=", id).forNoKeyUpdate().execute();
    const { numInsertedOrUpdatedRows } = await trx
      .insertInto("result_emails")
      .values(email)
      .onConflict((conflict) =>
        conflict.columns(["run_id", "recipient"]).doUpdateSet(email).where("result_emails.status", "<>", "sent"),
      )
      .executeTakeFirst();
    if (numInsertedOrUpdatedRows === 0n) return;
    if (reason === null) return settleEmailAlert(trx, schedule);
    const isForAll = status === "held" || reason === NO_SERVER;
    const isAlone = email_to.length === 1;
    const whom = isAlone ? recipient : "everyone";
    const cause = isForAll || isAlone ? reason : `Open this to see who lacks them. For ${recipient}: ${reason}`;
    await raiseAlert(trx, {
      ...{ owner_id, app_id, automation_id: id },
      topic: status === "held" ? heldTopic(run_id) : unreachedTopic(id),
      // A run counts once, whatever the number of its recipients and attempts.
      stamp: run.created_at.toISOString(),
      kind: "not_delivered",
      title: `The results of “${nameOfSchedule(schedule)}” ${isForAll ? "were not emailed" : `did not reach ${whom}`}`,
      body: status === "held" ? `${reason} Open this to send them.` : cause,
      path: `/apps/${app_id}/schedules?schedule=${id}&email=${run_id}`,
    });
  });
}

/** It ends when each who is still a recipient has had their latest results. Its notice stays while earlier ones are unsent. */
export async function settleEmailAlert(trx: Db, { id, app_id, email_to }: ScheduleRow): Promise<void> {
  const emails = sql`result_emails join schedule_ticks using (run_id) where schedule_id = ${id}`;
  const { rows } = await sql<{ has_worked_since: boolean }>`
    select exists (select from ${emails} and recipient = failed.recipient and status = 'sent' and seq > failed.seq)
      as has_worked_since
    from (
      select recipient, max(seq) as seq from ${emails} and status = 'failed' and recipient = any(${email_to}) group by 1
    ) as failed
  `.execute(trx);
  if (rows.length === 0) await clearAlert(trx, unreachedTopic(id), app_id);
  else if (rows.every(({ has_worked_since }) => has_worked_since)) await resolveAlert(trx, unreachedTopic(id));
}

/** Sends a run's results to those of the schedule's recipients who were to have them, and have not. */
export function sendUnsentEmails(
  db: Db,
  { id, app_id, owner_id, email_to }: ScheduleRow,
  runId: string,
): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const run = trx
      .selectFrom("schedule_ticks")
      .innerJoin(runsView, "runs.id", "run_id")
      .select("run_id")
      .where((eb) => eb.and({ schedule_id: id, run_id: runId, runner_id: owner_id }));
    const unsent = await trx
      .updateTable("result_emails")
      .set({ status: "sending", reason: null })
      .where("run_id", "in", run)
      .where("status", "in", ["failed", "held"])
      .where(sql<boolean>`recipient = any(${email_to})`)
      .returning("recipient")
      .execute();
    if (unsent.length === 0)
      throw new Refusal("conflict", "No results of that run are waiting to be emailed. They may have been sent.");
    const recipients = unsent.map(({ recipient }) => recipient);
    const problems = await emailProblems(trx, recipients);
    if (problems[0] === NO_SERVER || problems.length === recipients.length)
      throw new Refusal("conflict", problems.join(" "));
    await clearAlert(trx, heldTopic(runId), app_id);
    await queue(
      trx,
      sql`select json_build_object('run_id', ${runId}::text, 'to', unnest(${recipients}::text[]), 'by_hand', true) as payload`,
    );
  });
}

/** During a restore: the original may have sent what was still to be sent, even what a person had released. */
export async function holdResultEmails(trx: Db): Promise<void> {
  const emails = restoredJobs(EMAIL_TASKS.results);
  await markRestored(trx, sql`select payload ->> 'run_id' from ${emails}`);
  await dropRestoredJobs(trx, EMAIL_TASKS.results);
  await queue(trx, sql`select (payload::jsonb - 'by_hand')::json as payload from ${emails}`);
}
