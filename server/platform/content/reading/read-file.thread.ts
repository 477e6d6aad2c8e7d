import * as files from "node:fs/promises";
import { type FileFacts, writeContent } from "../content.ts";
import { type ReadFile, type ReadJob, readFile } from "./read-file.ts";

export interface ThreadJob extends Omit<ReadJob, "bytes"> {
  path: string;
  /** Where the content's stored bytes go: taking a million rows over from a thread would block for seconds. */
  output: string;
  /** The field to store it for. Without one, only a table or JSON goes by the file. */
  fieldId?: string;
}

/** `facts` says that the content is in the output file, and not in `read`. */
export default async function readInThread({
  path,
  output,
  fieldId,
  ...job
}: ThreadJob): Promise<{ read: ReadFile; facts?: FileFacts }> {
  const read = await readFile({ ...job, bytes: await files.readFile(path) });
  if (read.kind === "unreadable") return { read };
  if (read.kind === "table") {
    const { table } = read.found;
    const facts = await writeContent(output, { format: "csv", table }, fieldId ?? "");
    return { read: { ...read, found: { ...read.found, table: { ...table, rows: [] } } }, facts };
  }
  if (fieldId === undefined && read.content.format !== "json") return { read };
  const facts = await writeContent(output, read.content, fieldId ?? "");
  return { read: { ...read, content: { format: "json", value: null } }, facts };
}
