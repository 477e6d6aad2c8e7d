import type { TraceEntry } from "../../../shared/run/events.ts";
import { SCRIPT_LIMITS } from "../../platform/sandbox/limits.ts";

const BATCH_MS = 50;

/** Carries what a script prints to the trace: a few entries rather than one for each line, and only so much. */
export class ScriptPrints {
  readonly #trace: (entry: TraceEntry) => void;
  #batch = "";
  #room: number = SCRIPT_LIMITS.printedChars;
  #timer: NodeJS.Timeout | undefined;

  constructor(trace: (entry: TraceEntry) => void) {
    this.#trace = trace;
  }

  add(text: string): void {
    if (this.#room < 0) return;
    this.#batch += text.slice(0, this.#room);
    this.#room -= text.length;
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
    if (this.#room >= 0) return;
    this.flush();
    const limit = SCRIPT_LIMITS.printedChars.toLocaleString("en");
    this.#trace({ kind: "notice", level: "warning", text: `Only the first ${limit} printed characters are shown.` });
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#batch) this.#trace({ kind: "print", text: this.#batch.replace(/\n$/, "") });
    this.#batch = "";
  }
}
