import { parentPort } from "node:worker_threads";
import { stringifyJson } from "../../../../shared/json.ts";
import { writeCsv } from "../../../../shared/table/stored-csv.ts";
import { encodeFile } from "./encode-file.ts";
import { type ReadFile, type ReadJob, readFile } from "./read-file.ts";
import type { ThreadRead } from "./read-off-thread.ts";

function withDataAsBytes(read: ReadFile): ThreadRead {
  if (read.kind === "content" && read.content.format === "json")
    return {
      read: { ...read, content: { format: "json", value: null } },
      json: Buffer.from(stringifyJson(read.content.value)),
    };
  if (read.kind !== "table") return { read };
  const { table } = read.found;
  const found = { ...read.found, table: { ...table, rows: [] } };
  return { read: { ...read, found }, csv: Buffer.from(writeCsv(table)) };
}

parentPort?.on("message", async ({ job, fieldId }: { job: ReadJob; fieldId?: string }) => {
  const read = await readFile(job);
  parentPort?.postMessage(fieldId === undefined ? withDataAsBytes(read) : encodeFile(read, fieldId));
});
