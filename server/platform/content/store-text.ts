import { setImmediate } from "node:timers/promises";
import type { ArtifactDef } from "../../../shared/app/stage-base.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import type { StoredContent } from "./content.ts";
import type { Db } from "../db/index.ts";
import { inThread } from "../threads/in-thread.ts";
import { contentFromText } from "./content-from-text.ts";
import type { EncodedFile } from "./reading/encode-file.ts";
import { storeContent, storeEncoded } from "./store-content.ts";

/** In characters. Text this short is read in less time than starting a thread takes. */
const INLINE = 256 * 1024;
const SLICE = 4 * 1024 * 1024;

export interface TextJob {
  /** UTF-16, in memory that the thread shares. */
  text: SharedArrayBuffer;
  /** An `ArtifactDef`, as JSON text. */
  def: string;
}

/** Checks what a person wrote against its type and stores it, without blocking the event loop however long it is. */
export async function storeText(db: Db, text: string, def: ArtifactDef): Promise<Result<StoredContent>> {
  if (text.length <= INLINE) {
    const content = await contentFromText(text, def);
    return content.ok ? ok(await storeContent(db, content.value, def.id, def.language)) : content;
  }
  const job: TextJob = { text: await share(text), def: stringifyJson(def) };
  const encoded = await inThread<Result<EncodedFile>>("text-worker.js", job);
  if (!encoded) return refused(wholeIssue("This is too complex to read. Make it shorter."));
  return encoded.ok ? ok(await storeEncoded(db, encoded.value, def.id, def.language)) : encoded;
}

/** Posting the text itself would copy all of it in one step. */
async function share(text: string): Promise<SharedArrayBuffer> {
  const shared = new SharedArrayBuffer(text.length * 2);
  for (let at = 0; at < text.length; at += SLICE) {
    await setImmediate();
    Buffer.from(shared).write(text.slice(at, at + SLICE), at * 2, "utf16le");
  }
  return shared;
}
