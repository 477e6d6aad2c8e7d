import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip, type Gunzip } from "node:zlib";
import { z } from "zod";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { isRecord } from "../../../../shared/json.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { release, StartupError } from "../../../platform/config/index.ts";

/**
 * A backup is gzipped text: the header as a line of JSON, then sections. A section is a line of JSON, rows in the text
 * format of Postgres's COPY, and the line `\.`, which that format never writes. The last section is the job queue.
 */
export const FORMAT = 1;

/** Every later format must keep these two keys, so that this release can tell that it is too old. */
const markSchema = z.object({ stagecraft_backup: z.int(), release: z.string() });

const headerSchema = markSchema.extend({
  made_at: z.iso.datetime(),
  migrations: z.array(z.string()),
  secret_fingerprint: z.string(),
  secret: z.string().optional(),
});

export type Header = z.output<typeof headerSchema>;

export const sectionSchema = z.object({ table: z.string(), columns: z.array(z.string()) });

export type Section = z.output<typeof sectionSchema>;

export const END_OF_ROWS = "\\.\n";

const LONGEST_JSON_LINE = 1024 * 1024;

/** Reads the whole file, and refuses one that this release cannot restore. */
export async function inspectBackup(path: string): Promise<Header> {
  const reader = new BackupReader(path);
  try {
    const line = await reader.line();
    const mark = markSchema.safeParse(line).data;
    if (!mark) throw reader.foreign();
    const header = headerSchema.safeParse(line).data;
    if (mark.stagecraft_backup > FORMAT || header?.migrations.some((name) => !Object.hasOwn(MIGRATIONS, name))) {
      throw new StartupError(
        `${path} was made by a newer Stagecraft (${mark.release}) than this one (${release()}). Update Stagecraft to restore it.`,
      );
    }
    if (!header) throw reader.damaged();
    await reader.skipToEnd();
    return header;
  } finally {
    reader.close();
  }
}

/** Reads a backup from start to end, holding little of it at a time. */
export class BackupReader {
  readonly #path: string;
  readonly #text: Gunzip;
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);

  constructor(path: string) {
    this.#path = path;
    // A fault of either stream reaches whoever reads the last.
    this.#text = pipeline(createReadStream(path), createGunzip({ chunkSize: 256 * 1024 }), () => undefined);
    this.#chunks = this.#text[Symbol.asyncIterator]();
  }

  /** The next line as JSON. Undefined if it is not that, or if there is none. */
  async line(): Promise<unknown> {
    while (!this.#held.includes("\n")) {
      if (this.#held.length > LONGEST_JSON_LINE || !(await this.#readOn())) return undefined;
    }
    const parsed = parseJson(this.#take(this.#held.indexOf("\n") + 1).toString());
    return parsed.ok ? parsed.value : undefined;
  }

  /** The rows of the section whose line was read last, in pieces of any length. */
  async *rows(): AsyncGenerator<Buffer> {
    const { length } = END_OF_ROWS;
    while (this.#held.length < length) await this.#requireMore();
    let end = this.#held.toString("latin1", 0, length) === END_OF_ROWS ? 0 : this.#endOfRows();
    for (; end === undefined; end = this.#endOfRows()) {
      // The last bytes stay, since the end's mark may straddle two chunks.
      yield this.#take(this.#held.length - length);
      await this.#requireMore();
    }
    yield this.#take(end);
    this.#take(length);
  }

  /** Only at its end does gzip say whether all before was intact. */
  async skipToEnd(): Promise<void> {
    while (await this.#readOn()) this.#take(this.#held.length);
  }

  close(): void {
    this.#text.destroy();
  }

  damaged(): StartupError {
    return new StartupError(`${this.#path} is cut short or damaged. Copy it again, or use another backup.`);
  }

  foreign(): StartupError {
    return new StartupError(`${this.#path} is not a backup made by “stagecraft backup”.`);
  }

  #endOfRows(): number | undefined {
    const at = this.#held.indexOf(`\n${END_OF_ROWS}`);
    return at < 0 ? undefined : at + 1;
  }

  #take(length: number): Buffer {
    const taken = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(length);
    return taken;
  }

  async #requireMore(): Promise<void> {
    if (!(await this.#readOn())) throw this.damaged();
  }

  async #readOn(): Promise<boolean> {
    const next = await this.#chunks.next().catch((error: unknown) => {
      if (!isRecord(error) || !String(error.code).startsWith("Z_")) {
        throw new StartupError(`Cannot read ${this.#path}. ${error}`);
      }
      throw error.message === "incorrect header check" ? this.foreign() : this.damaged();
    });
    if (!next.done) this.#held = Buffer.concat([this.#held, next.value]);
    return !next.done;
  }
}
