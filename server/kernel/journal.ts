import type { Updateable } from "kysely";
import type { z } from "zod";
import { preview } from "../../shared/run/preview.ts";
import { addUsage } from "../../shared/run/usage.ts";
import { chargePayer, recordSpending } from "../features/budgets/spending.ts";
import type { Payer } from "../features/budgets/tables.ts";
import { type Database, storableText } from "../platform/db/index.ts";
import { stringifyInTurns } from "../platform/json/index.ts";
import type { Hold } from "./hold.ts";
import { ClaimLost } from "./interruptions.ts";
import { type RunChange, updateRun, updateStage } from "./run-change.ts";
import type { StepRecord } from "./stage-context.ts";
import type { StageRow } from "./tables.ts";
import { traceEvent } from "./trace-buffer.ts";

export interface JournalEntry<T> extends StepRecord<T> {
  /** The usage is a child run's, whose own steps have already been charged to the budgets. */
  charged?: boolean;
  /** Further writes that commit with the step, or not at all. */
  alongside?: (change: RunChange) => Promise<void>;
}

/** The finished steps of one stage or item, over all its attempts. */
export class Journal {
  readonly #hold: Hold;
  readonly #item: number;
  readonly #values = new Map<string, unknown>();

  private constructor(hold: Hold, item: number) {
    this.#hold = hold;
    this.#item = item;
  }

  static async open(hold: Hold, item: number): Promise<Journal> {
    const journal = new Journal(hold, item);
    const { run_id, stage_id, claim } = hold.row;
    if (claim === 1) return journal;
    const steps = await hold.read((db) =>
      db
        .selectFrom("run_steps")
        .select(["name", "value"])
        .where("run_id", "=", run_id)
        .where("stage_id", "=", stage_id)
        .where("item", "=", item)
        .execute(),
    );
    for (const { name, value } of steps) journal.#values.set(name, value);
    return journal;
  }

  get payer(): Payer {
    const { run, row } = this.#hold;
    return { kind: "stage", user_id: run.runner_id, run_id: run.id, stage_id: row.stage_id };
  }

  async step<T>(rawName: string, schema: z.ZodType<T>, produce: () => Promise<JournalEntry<T>>): Promise<T> {
    const name = storableText(rawName);
    if (this.#values.has(name)) return schema.parse(this.#values.get(name));
    const entry = await produce();
    try {
      await this.#hold.write((change, row) => this.#store(change, row, name, entry));
    } catch (error) {
      const { usage, charged } = entry;
      // The result came too late to be kept, but it was paid for.
      if (error instanceof ClaimLost && usage && !charged)
        await this.#hold.db.transaction().execute((trx) => chargePayer(trx, this.payer, usage));
      throw error;
    }
    this.#hold.suspect = false;
    this.#values.set(name, entry.value);
    return entry.value;
  }

  async #store(change: RunChange, row: StageRow, name: string, entry: JournalEntry<unknown>): Promise<void> {
    const { run_id, stage_id } = row;
    const { usage, trace = [] } = entry;
    const value = await stringifyInTurns(entry.value ?? null);
    const stored = await change.db
      .insertInto("run_steps")
      .values({ run_id, stage_id, item: this.#item, name, value, usage: usage && JSON.stringify(usage) })
      .onConflict((conflict) => conflict.doNothing())
      .returning("name")
      .executeTakeFirst();
    if (!stored) return;

    await entry.alongside?.(change);
    if (trace.some(({ kind }) => kind === "reply")) await this.#hold.traces.dropDeltas(change, this.#item);
    change.events.push(...trace.map((line) => traceEvent(stage_id, this.#item, line)));

    // A step is progress, and a stage that makes progress is not what keeps killing its workers.
    const news: Updateable<Database["run_stages"]> = row.deaths > 0 ? { deaths: 0 } : {};
    const goal = trace.find((line) => line.kind === "goal");
    if (goal && row.goal_expanded === null) news.goal_expanded = storableText(preview(goal.text));
    if (usage) {
      news.usage = JSON.stringify(addUsage(row.usage, usage));
      await updateRun(change, { usage: JSON.stringify(addUsage(change.run.usage, usage)) });
      if (usage.cost_usd && !entry.charged) await recordSpending(change.db, change.run, usage.cost_usd);
    }
    if (Object.keys(news).length > 0) await updateStage(change, stage_id, news);
  }
}
