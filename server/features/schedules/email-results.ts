import { buffer } from "node:stream/consumers";
import { describeLeftOut } from "../../../shared/run/run.ts";
import { describeTiming } from "../../../shared/schedules/preset.ts";
import { spreadsheetCsv } from "../../../shared/table/spreadsheet-csv.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import type { RunRow } from "../../kernel/tables.ts";
import { readBlob, streamBlob } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { WorkerServices } from "../../platform/rpc/index.ts";
import { findEmailPreference, findUser } from "../accounts/index.ts";
import { type Letter, sendMail } from "../mail/send-mail.ts";
import { notify } from "../notices/notices.ts";
import { finalArtifacts } from "../runs/final-artifacts.ts";
import type { ScheduleRow } from "./tables.ts";

/** Most mail servers take this much once it is encoded. */
const ATTACHED_BYTES = 10 * 1024 * 1024;
const QUOTED_BYTES = 20_000;

/** Sends one recipient a scheduled run's results, unless they are a member who has turned emails off. */
export async function emailResults(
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

  const { appName, parts, attachments } = await gatherResults(db, run);
  const gaps = run.left_out > 0 && describeLeftOut(run.left_out);
  if (gaps) parts.unshift(`These results are incomplete: ${gaps} after failing.`);
  const subject = `${appName}: ${name}${gaps ? ` (${gaps})` : ""}`;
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
): Promise<{ appName: string; parts: string[]; attachments: Letter["attachments"] }> {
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
  };
}
