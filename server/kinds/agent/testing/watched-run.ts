import type { TraceEntry } from "../../../../shared/run/events.ts";
import { hasEnded, type Run } from "../../../../shared/run/run.ts";
import type { Runner } from "../../../kernel/testing/runner.ts";

type Traced<K> = Extract<TraceEntry, { kind: K }>;

/** One run, as last seen by its runner. */
export class WatchedRun {
  run: Run;
  readonly #runner: Runner;

  constructor(runner: Runner, run: Run) {
    this.run = run;
    this.#runner = runner;
  }

  /** Waits until the run ends or reaches a gate, however slow the model is. */
  async settle(): Promise<Run> {
    while (!hasEnded(this.run.status) && !this.run.waiting) this.run = await this.#runner.wait(this.run);
    return this.run;
  }

  async answer(response: string): Promise<Run> {
    this.run = await this.#runner.answer(this.run, "approved", { response });
    return this.settle();
  }

  trace(): Promise<TraceEntry[]> {
    return this.#runner.trace(this.run);
  }

  async traced<K extends TraceEntry["kind"]>(kind: K): Promise<Traced<K>[]> {
    return (await this.trace()).filter((entry): entry is Traced<K> => entry.kind === kind);
  }

  async artifact(id = "answer"): Promise<string> {
    const found = this.run.artifacts.find(({ def_id }) => def_id === id);
    if (!found) throw new Error(`The run made no ${id}: ${this.run.error?.message}`);
    return (await this.#runner.client.fetch(`/api/artifacts/${found.id}/download`)).text();
  }
}
