import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Backend } from "./backends/choose-backend.ts";
import type { Launch } from "./backends/launch.ts";
import { couldNotStart } from "./failures.ts";
import { Interpreter } from "./interpreter.ts";

const SPARES = 2;

/** Hands out interpreters that have never run a script. Once a language is used, a few are kept started ahead. */
export class InterpreterPool {
  readonly #backend: Backend;
  readonly #spares = new Map<ScriptLanguage, Interpreter[]>();
  readonly #started = new Set<Interpreter>();
  #closed = false;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  take(language: ScriptLanguage): Interpreter {
    if (this.#closed) throw couldNotStart("the server is shutting down.");
    const launch = this.#launchFor(language);
    const spares = this.#spares.get(language) ?? [];
    return spares.splice(0, spares.findIndex((spare) => spare.alive) + 1).at(-1) ?? this.#start(launch);
  }

  /** Starting a process blocks for milliseconds and takes a core, so it is left until a script has finished. */
  replenish(language: ScriptLanguage): void {
    setImmediate(() => {
      if (this.#closed) return;
      const spares = this.#spares.get(language)?.filter((spare) => spare.alive) ?? [];
      while (spares.length < SPARES) spares.push(this.#start(this.#launchFor(language)));
      this.#spares.set(language, spares);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const interpreter of this.#started) interpreter.kill();
    await Promise.all([...this.#started].map((interpreter) => interpreter.ended));
  }

  #launchFor(language: ScriptLanguage): Launch {
    const { launches, notes } = this.#backend;
    const launch = launches[language];
    if (launch) return launch;
    const name = language === "python" ? "Python" : "JavaScript";
    throw new StageFailure("sandbox_unavailable", `This server cannot run ${name} scripts. ${notes.join(" ")}`);
  }

  #start(launch: Launch): Interpreter {
    const interpreter = new Interpreter(launch);
    this.#started.add(interpreter);
    void interpreter.ended.then(() => this.#started.delete(interpreter));
    return interpreter;
  }
}
