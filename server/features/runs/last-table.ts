import { z } from "zod";
import { streamStoredRows } from "../../../shared/table/stored-csv.ts";
import { type Author, lastOutputs, lastUpload } from "../../kernel/queries/last-results.ts";
import { blobChunks } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { findPins } from "./pins.ts";

/** Enough to judge a stage by, and little enough to work through again at each keystroke. */
const MOST_ROWS = 5000;
const MOST_CHARACTERS = 2_000_000;

export const lastTableSchema = z.object({
  columns: z.array(z.string()),
  rows: z.array(z.array(z.string())),
  /** False when `rows` are only its first. */
  is_whole: z.boolean(),
  is_pinned: z.boolean(),
});

/** The table that an artifact or a file field last held for this person. Pins come first, as in a test run. */
export async function lastTable(db: Db, author: Author, uid: string): Promise<z.output<typeof lastTableSchema> | null> {
  const isIt = ({ def_uid }: { def_uid: string }): boolean => def_uid === uid;
  const pin = (await findPins(db, { app_id: author.app_id, user_id: author.runner_id })).find(isIt);
  const stored = pin ?? (await lastOutputs(db, author)).find(isIt) ?? (await lastUpload(db, author, uid));
  if (stored?.format !== "csv") return null;
  const [columns = [], ...rows] = await firstLines(streamStoredRows(blobChunks(db, stored.blob_hash)));
  return { columns, rows, is_whole: rows.length === stored.rows, is_pinned: pin !== undefined };
}

async function firstLines(batches: AsyncIterable<string[][]>): Promise<string[][]> {
  const lines: string[][] = [];
  let size = 0;
  for await (const batch of batches) {
    for (const line of batch) {
      lines.push(line);
      size += line.join().length;
      if (lines.length > MOST_ROWS || size > MOST_CHARACTERS) return lines;
    }
  }
  return lines;
}
