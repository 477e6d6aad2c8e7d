import { scriptError } from "./failures.ts";
import { SCRIPT_LIMITS } from "./limits.ts";

/** Starts a script's tool calls in the order made, a few at a time. */
export class CallQueue {
  readonly #waiting: (() => Promise<void>)[] = [];
  readonly #onFailure: (reason: unknown) => void;
  #active = 0;
  #onIdle: (() => void) | undefined;

  constructor(onFailure: (reason: unknown) => void) {
    this.#onFailure = onFailure;
  }

  add(call: () => Promise<void>): void {
    const { callsWaiting } = SCRIPT_LIMITS;
    if (this.#waiting.push(call) > callsWaiting) {
      this.#onFailure(scriptError(`It started over ${callsWaiting} tool calls at once. Await them in batches.`));
    }
    this.#advance();
  }

  whenIdle(onIdle: () => void): void {
    this.#onIdle = onIdle;
    this.#advance();
  }

  get idle(): boolean {
    return this.#active === 0;
  }

  /** Calls that have not started never will. */
  dropWaiting(): void {
    this.#waiting.length = 0;
  }

  #advance(): void {
    const next = this.#active < SCRIPT_LIMITS.callsAtOnce ? this.#waiting.shift() : undefined;
    if (!next) {
      if (this.idle) this.#onIdle?.();
      return;
    }
    this.#active++;
    next()
      .catch(this.#onFailure)
      .finally(() => {
        this.#active--;
        this.#advance();
      });
  }
}
