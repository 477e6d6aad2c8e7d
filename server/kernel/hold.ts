import type { RunEventBody, TraceEntry } from "../../shared/run/events.ts";
import { type Db, patiently } from "../platform/db/index.ts";
import { isSuspect } from "./advance.ts";
import { ClaimLost } from "./interruptions.ts";
import { changeRun, type RunChange } from "./run-change.ts";
import type { RunRow, StageRow } from "./tables.ts";
import { TraceBuffer } from "./trace-buffer.ts";
import type { TraceWriter } from "./trace-writer.ts";

const FLUSH_MS = 25;

/** A worker's claim on one stage, and its only way to write about that stage. */
export class Hold {
  readonly run: RunRow;
  /** As it was when claimed. */
  readonly row: StageRow;
  readonly traces: TraceBuffer;
  /** It has lost workers before, and has made no progress since. */
  suspect: boolean;
  /** For what does not depend on the claim. */
  readonly db: Db;
  readonly #writeTrace: TraceWriter;
  readonly #lost = new AbortController();
  #writing: Promise<unknown> = Promise.resolve();
  #flush: NodeJS.Timeout | undefined;

  constructor(db: Db, writeTrace: TraceWriter, run: RunRow, row: StageRow) {
    this.db = db;
    this.#writeTrace = writeTrace;
    this.run = run;
    this.row = row;
    this.suspect = isSuspect(row);
    this.traces = new TraceBuffer(row);
  }

  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Stops all that is being done under this claim. */
  drop(): void {
    clearTimeout(this.#flush);
    this.#lost.abort(new ClaimLost());
  }

  trace(item: number, entry: TraceEntry): void {
    if (this.lost.aborted) return;
    this.traces.add(item, entry);
    this.#flush ??= setTimeout(() => {
      // Whatever stops this write also stops the stage's next one, which reports it.
      this.#inTurn((traced) => this.#storeTrace(traced)).catch(() => undefined);
    }, FLUSH_MS);
  }

  /** Outlasts a restart of the database, so that a result in hand is not lost to it. */
  read<T>(query: (db: Db) => Promise<T>): Promise<T> {
    return patiently(this.lost, () => {
      this.lost.throwIfAborted();
      return query(this.db);
    });
  }

  /**
   * Runs `body` under the run's lock, if the claim still holds, after the trace entries so far. Writes take turns,
   * so a stage uses one connection at most. A commit whose answer was lost is tried again: `body` must allow that.
   */
  write<T>(body: (change: RunChange, row: StageRow) => Promise<T>): Promise<T> {
    return this.#inTurn((traced) => this.#change(traced, body));
  }

  #inTurn<T>(write: (traced: RunEventBody[]) => Promise<T>): Promise<T> {
    const written = this.#writing.then(() => {
      clearTimeout(this.#flush);
      this.#flush = undefined;
      return write(this.traces.take());
    });
    this.#writing = written.catch(() => undefined);
    return written;
  }

  async #storeTrace(events: RunEventBody[]): Promise<void> {
    const { run_id, stage_id, claim } = this.row;
    if (events.length === 0 || (await this.#writeTrace({ run_id, stage_id, claim, events }))) return;
    await this.#change(events, async () => undefined);
  }

  #change<T>(traced: RunEventBody[], body: (change: RunChange, row: StageRow) => Promise<T>): Promise<T> {
    return this.read((db) =>
      changeRun(db, this.run.id, async (change) => {
        const row = await this.#requireClaim(change);
        change.events.push(...traced);
        return body(change, row);
      }),
    );
  }

  async #requireClaim({ db }: RunChange): Promise<StageRow> {
    const row = await db
      .selectFrom("run_stages")
      .selectAll()
      .where("run_id", "=", this.run.id)
      .where("stage_id", "=", this.row.stage_id)
      .executeTakeFirst();
    if (row?.status === "running" && row.claim === this.row.claim) return row;
    this.drop();
    throw this.lost.reason;
  }
}
