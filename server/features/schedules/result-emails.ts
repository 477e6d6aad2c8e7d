import { buffer } from "node:stream/consumers";
import { sql } from "kysely";
import { z } from "zod";
import { keepsNewRows } from "../../../shared/kinds/tool/data-tools.ts";
import { describeLeftOut, describeUnmet, UNMET_WORDS } from "../../../shared/run/run.ts";
import { describeTiming } from "../../../shared/schedules/preset.ts";
import { spreadsheetCsv } from "../../../shared/table/spreadsheet-csv.ts";
import { findRun, type RunRow, unmetIn } from "../../kernel/index.ts";
import { readBlob, streamBlob } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal, type WorkerServices } from "../../platform/rpc/index.ts";
import { findEmailPreference, findUser } from "../accounts/index.ts";
import { runDefinition } from "../apps/index.ts";
import { EMAIL_TASKS, findMailServer, type Letter, queueEmail, sendMail } from "../mail/index.ts";
import { notify, retractNotices } from "../notices/index.ts";
import { finalArtifacts } from "../runs/index.ts";
import type { ScheduleRow } from "./tables.ts";

const payloadSchema = z.object({ run_id: z.string(), to: z.string(), by_hand: z.boolean().default(false) });

/** The notice is the only record that a run's emails are held. */
const topicOf = (runId: string): string => `held-emails:${runId}`;

/** Most mail servers take this much once it is encoded. */
const ATTACHED_BYTES = 10 * 1024 * 1024;
const QUOTED_BYTES = 20_000;

/** Nothing once the schedule has been deleted. */
export async function scheduleOfRun(db: Db, { id, trigger }: RunRow): Promise<ScheduleRow | undefined> {
  if (trigger !== "schedule") return undefined;
  return db
    .selectFrom("schedule_ticks")
    .innerJoin("schedules", "schedules.id", "schedule_id")
    .selectAll("schedules")
    .where("run_id", "=", id)
    .executeTakeFirst();
}

export async function queueResultEmails(db: Db, run: RunRow): Promise<void> {
  if (run.status !== "completed" || run.trigger !== "schedule") return;
  const recipients = sql`
    select json_build_object('run_id', run_id, 'to', unnest(email_to)) as payload
    from schedule_ticks join schedules on schedules.id = schedule_id where run_id = ${run.id}`;
  await queueEmail(db, EMAIL_TASKS.results, recipients);
}

/** The original of a restored workspace may have emailed the same results, so their owner is asked first. */
export async function emailResultsUnlessHeld(
  services: WorkerServices,
  payload: unknown,
  signal: AbortSignal,
): Promise<void> {
  const { run_id, to, by_hand } = payloadSchema.parse(payload);
  const run = await findRun(services.db, run_id);
  const schedule = run && (await scheduleOfRun(services.db, run));
  if (!run || !schedule) return;
  if (!run.is_restored || by_hand) return emailResults(services, schedule, run, to, signal);
  await notify(services.db, {
    user_id: schedule.owner_id,
    app_id: schedule.app_id,
    topic: topicOf(run_id),
    kind: "failure",
    title: `The results of “${schedule.name || describeTiming(schedule)}” were not emailed`,
    body: `The workspace was restored from a backup, and the original may have sent them already. If ${to} has not had them, open this to send them.`,
    path: `/schedules?schedule=${schedule.id}&email=${run_id}`,
  });
}

/** Sends a run's held results to the schedule's recipients, once. */
export function sendHeldEmails(db: Db, { id, app_id }: ScheduleRow, runId: string): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const tick = await trx
      .selectFrom("schedule_ticks")
      .select("seq")
      .where((eb) => eb.and({ schedule_id: id, run_id: runId }))
      .executeTakeFirst();
    if (!tick || !(await retractNotices(trx, topicOf(runId), app_id)))
      throw new Refusal("conflict", "No results of that run are waiting to be emailed. They may have been sent.");
    if (!(await findMailServer(trx))) throw new Refusal("conflict", "An admin must first set a mail server.");
    const recipients = sql`
      select json_build_object('run_id', ${runId}::text, 'to', unnest(email_to), 'by_hand', true) as payload
      from schedules where id = ${id}`;
    await queueEmail(trx, EMAIL_TASKS.results, recipients);
  });
}

/** Sends one recipient a scheduled run's results, unless they are a member who has turned emails off. */
async function emailResults(
  services: WorkerServices,
  schedule: ScheduleRow,
  run: RunRow,
  to: string,
  signal: AbortSignal,
): Promise<void> {
  const { db, origin } = services;
  const owner = await findUser(db, { id: schedule.owner_id });
  const member = await findEmailPreference(db, { email: to });
  if (!owner || !schedule.email_to.includes(to) || member?.wants_email === false) return;
  const name = schedule.name || describeTiming(schedule);

  const { appName, parts, attachments, isNoNews } = await gatherResults(db, run);
  const gaps = run.left_out > 0 && describeLeftOut(run.left_out);
  if (gaps) parts.unshift(`These results are incomplete: ${gaps} after failing.`);
  const unmet = await unmetIn(db, run.id);
  if (unmet) parts.unshift(`Check these results: ${describeUnmet(unmet)}.`);
  const warning = gaps || (unmet && UNMET_WORDS[unmet]);
  if (isNoNews && !warning) return;
  const subject = `${appName}: ${name}${warning ? ` (${warning})` : ""}`;
  const footer =
    member?.id === schedule.owner_id
      ? `Sent by your schedule “${name}”: ${origin}/apps/${schedule.app_id}/runs/${run.id}`
      : `Sent by the schedule “${name}” of ${owner.name}. To stop these emails, reply to this one.`;
  const text = [...parts, `-- \n${footer}`].join("\n\n");
  const letter = { to, replyTo: owner.email, subject, text, attachments };
  const fault = await sendMail(services, letter, signal);
  if (!fault) return;
  if (!signal.aborted) {
    await notify(db, {
      user_id: schedule.owner_id,
      app_id: schedule.app_id,
      topic: `email:${schedule.id}`,
      kind: "failure",
      title: `The results of “${name}” did not reach ${to}`,
      body: `${fault.reason}${fault.isFinal ? "" : "\nIt is tried again for about ten hours."}`,
      path: `/schedules?schedule=${schedule.id}`,
    });
  }
  if (!fault.isFinal) throw new Error(fault.reason);
}

async function gatherResults(
  db: Db,
  run: RunRow,
): Promise<{ appName: string; parts: string[]; attachments: Letter["attachments"]; isNoNews: boolean }> {
  const definition = await runDefinition(db, run);
  const parts: string[] = [];
  const attachments = [];
  let room = ATTACHED_BYTES;
  for (const { title, artifact } of await finalArtifacts(db, run, definition)) {
    const { name, mime, size, format, blob_hash } = artifact;
    if (size > room) {
      parts.push(`${title} (${name}) is too large to attach. It is on the run's page.`);
      continue;
    }
    room -= size;
    // A table will be opened in a spreadsheet, where its text must not become formulas.
    const content = await (format === "csv"
      ? buffer(spreadsheetCsv(streamBlob(db, blob_hash)))
      : readBlob(db, blob_hash));
    attachments.push({ filename: name, contentType: mime, content });
    parts.push(format === "markdown" && size <= QUOTED_BYTES ? content.toString() : `${title} is attached as ${name}.`);
  }
  return {
    appName: definition.name,
    parts: parts.length > 0 ? parts : ["The run completed, with no results."],
    attachments,
    // An App that watches for new rows ends like this most of the time.
    isNoNews: parts.length === 0 && definition.stages.some(keepsNewRows),
  };
}
