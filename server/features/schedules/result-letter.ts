import { buffer } from "node:stream/consumers";
import { keepsNewRows } from "../../../shared/kinds/tool/data-tools.ts";
import { describeLeftOut, describeUnmet, UNMET_WORDS } from "../../../shared/run/run.ts";
import { nameOfSchedule } from "../../../shared/schedules/preset.ts";
import { spreadsheetCsv } from "../../../shared/table/spreadsheet-csv.ts";
import { type RunRow, unmetIn } from "../../kernel/index.ts";
import { readBlob, streamBlob } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { WorkerServices } from "../../platform/rpc/index.ts";
import { findUser, isAppAccount } from "../accounts/index.ts";
import { isOpenTo, loadApp, runDefinition } from "../apps/index.ts";
import type { Letter } from "../mail/index.ts";
import { finalArtifacts } from "../runs/index.ts";
import type { ScheduleRow } from "./tables.ts";

/** Most mail servers take this much once it is encoded. */
const ATTACHED_BYTES = 10 * 1024 * 1024;
const QUOTED_BYTES = 20_000;

/** The email that gives one recipient a scheduled run's results. Undefined when the run has no news. */
export async function resultLetter(
  { db, origin }: WorkerServices,
  schedule: ScheduleRow,
  run: RunRow,
  to: string,
): Promise<Letter | undefined> {
  const { appName, parts, attachments, isNoNews } = await gatherResults(db, run);
  const gaps = run.left_out > 0 && describeLeftOut(run.left_out);
  if (gaps) parts.unshift(`These results are incomplete: ${gaps} after failing.`);
  const unmet = await unmetIn(db, run.id);
  if (unmet) parts.unshift(`Check these results: ${describeUnmet(unmet)}.`);
  const warning = gaps || (unmet && UNMET_WORDS[unmet]);
  if (isNoNews && !warning) return undefined;

  const name = nameOfSchedule(schedule);
  const ownerId = isAppAccount(schedule.owner_id) ? (await loadApp(db, schedule.app_id)).owner_id : schedule.owner_id;
  const owner = await findUser(db, { id: ownerId });
  const reader = await findUser(db, { email: to });
  const footer =
    reader && (await isOpenTo(db, reader, run.runner_id))
      ? `Sent by your schedule “${name}”: ${origin}/apps/${schedule.app_id}/runs/${run.id}`
      : `Sent by the schedule “${name}” of ${owner?.name ?? appName}. To stop these emails, reply to this one.`;
  const subject = `${appName}: ${name}${warning ? ` (${warning})` : ""}`;
  return { to, replyTo: owner?.email, subject, text: [...parts, `-- \n${footer}`].join("\n\n"), attachments };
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
