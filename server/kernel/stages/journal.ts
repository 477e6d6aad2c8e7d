import type { z } from "zod";
import { pathOf } from "../../../shared/run/path.ts";
import { preview } from "../../../shared/run/preview.ts";
import { newId, storableText } from "../../platform/db/index.ts";
import { stringifyInTurns } from "../../platform/json/index.ts";
import type { StepRow } from "../changes.ts";
import { hasPayment, loadSteps, storeStep } from "../lease.ts";
import { chargeStage } from "../signals.ts";
import type { StepOptions, StepRecord } from "./context.ts";
import type { StageRun } from "./stage-run.ts";

export interface JournalEntry<T> extends StepRecord<T> {
  /** The usage is a child run's, whose own steps have already been charged to the budgets. */
  charged?: boolean;
  /** Makes further changes, which commit with the step or not at all. */
  alongside?: () => void;
}

/** As a parameter of its own, a long value need not be escaped for an array. */
const LONG_VALUE = 256 * 1024;

/** The finished steps of one stage or item, over all its attempts. */
export class Journal {
  readonly #stageRun: StageRun;
  readonly #item: number;
  readonly #values: Map<string, unknown>;

  private constructor(stageRun: StageRun, item: number, values: Map<string, unknown>) {
    this.#stageRun = stageRun;
    this.#item = item;
    this.#values = values;
  }

  static async open(stageRun: StageRun, item: number, isFirstPass: boolean): Promise<Journal> {
    const path = pathOf(stageRun.path, item);
    const steps = isFirstPass ? new Map() : await stageRun.readCommitted((db) => loadSteps(db, stageRun.run.id, path));
    return new Journal(stageRun, item, steps);
  }

  /** The value of a step that has been taken. */
  find<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const key = storableText(name);
    return this.#values.has(key) ? schema.parse(this.#values.get(key)) : undefined;
  }

  /**
   * What the run has done is committed before `produce` reaches outside, and its answer is committed at once. Nothing
   * waits for that commit but the next thing to leave the process.
   */
  async step<T>(
    rawName: string,
    schema: z.ZodType<T>,
    produce: () => Promise<JournalEntry<T>>,
    { isLocal = false }: StepOptions = {},
  ): Promise<T> {
    const name = storableText(rawName);
    if (this.#values.has(name)) return schema.parse(this.#values.get(name));
    const { lease, owner } = this.#stageRun;
    if (!isLocal) await lease.commit();
    const entry = await produce();
    const step: StepRow = {
      path: pathOf(this.#stageRun.path, this.#item),
      name,
      value: await stringifyInTurns(entry.value ?? null),
      usage: entry.usage && { ...entry.usage, id: newId("pay") },
    };
    this.#store(step, entry);
    this.#values.set(name, entry.value);
    if (!isLocal) {
      const committed = lease.commit();
      owner.track(committed.catch(() => this.#chargeApart(step, entry)));
      // The answer to a write shares its commit with nothing later, whose fault would put the write in doubt.
      if (entry.alongside) await committed;
    }
    lease.lost.throwIfAborted();
    return entry.value;
  }

  #store(step: StepRow, { usage, trace = [], charged, alongside }: JournalEntry<unknown>): void {
    const { lease, record, row, path, host } = this.#stageRun;
    const { changes } = lease;
    if (step.value.length > LONG_VALUE) changes.alongside.push((trx) => storeStep(trx, lease.id, step));
    else changes.steps.push(step);
    changes.bytes += step.value.length;

    alongside?.();
    if (trace.some(({ kind }) => kind === "reply")) record.dropDeltas(path, this.#item);
    for (const line of trace) record.trace(path, this.#item, line);
    this.#stageRun.noteProgress();
    const goal = trace.find((line) => line.kind === "goal");
    if (goal && row.goal_expanded === null)
      record.updateStage(path, { goal_expanded: storableText(preview(goal.text)) });
    if (usage) record.addUsage(path, usage);
    const cost = usage?.cost_usd;
    if (cost && !charged) changes.alongside.push((trx) => host.spend(trx, cost));
  }

  /** The result came too late to be kept, but it was paid for. */
  async #chargeApart(step: StepRow, { usage, charged }: JournalEntry<unknown>): Promise<void> {
    if (!usage || charged) return;
    const { owner, run, stage, host } = this.#stageRun;
    await owner.parts.db.transaction().execute(async (trx) => {
      if (await hasPayment(trx, run.id, step)) return;
      await chargeStage(trx, run.id, stage.id, usage);
      if (usage.cost_usd) await host.spend(trx, usage.cost_usd);
    });
  }
}
