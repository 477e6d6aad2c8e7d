import type { Logger } from "pino";
import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { type BackendChoice, type BackendName, chooseBackend } from "./backends.ts";
import { INTERRUPTED, type ScriptRequest } from "./interpreter.ts";
import { SCRIPT_LIMITS } from "./limits.ts";
import { JailPool } from "./pool.ts";
import type { ScriptValue } from "./protocol.ts";

export interface Sandbox {
  readonly status: SandboxStatus;
  /**
   * One for a run, while a worker holds it. Free until its first `run`. Sessions with equal `sharing` may be given one
   * jail in turn, so it must name the App's version and the runner. Without it, every jail is new and is not kept.
   */
  session(sharing?: string): SandboxSession;
  close(): Promise<void>;
}

/** Interpreters that one run's stages may share. Each runs one script at a time, and a failed one is discarded. */
export interface SandboxSession {
  /**
   * Resolves to what the script returned. Only requests with the same `rights` share an interpreter. Rejects with
   * a `StageFailure`: `script_error` (naming the author's line), `sandbox_oom` or `sandbox_unavailable`.
   */
  run(request: ScriptRequest, rights: string): Promise<ScriptValue>;
  close(): void;
}

export interface SandboxStatus {
  backend: BackendName;
  languages: ScriptLanguage[];
  /** Why a better back end or a language is missing, and what to install. */
  notes: string[];
}

interface SandboxOptions {
  backend: BackendChoice;
  log: Pick<Logger, "debug" | "warn">;
  memoryMb?: number;
}

/** A script that outgrew its memory asks for this many times as much, so that it starts again only a few times. */
const GROWTH = 4;

/** Rejects when the back end that was asked for by name, or else every one, fails its self-test. */
export async function createSandbox(options: SandboxOptions): Promise<Sandbox> {
  const backend = await chooseBackend(options.backend, options.memoryMb ?? SCRIPT_LIMITS.memoryMb);
  const status: SandboxStatus = {
    backend: backend.name,
    languages: backend.launches.python ? ["node", "python"] : ["node"],
    notes: backend.notes,
  };
  options.log.debug(status, "The sandbox passed its self-test");
  for (const note of status.notes) options.log.warn(note);
  const pool = new JailPool(backend);
  return { status, session: (sharing) => openSession(pool, sharing), close: () => pool.close() };
}

/** Rows as objects, against their text. */
const TABLE_IN_MEMORY = 6;

function openSession(pool: JailPool, sharing: string | undefined): SandboxSession {
  const holder = { sharing, languages: new Set<ScriptLanguage>(), isClosed: false };
  return {
    async run(request, rights): Promise<ScriptValue> {
      let bytes = (request.tables ?? []).reduce((sum, table) => sum + (table.bytes ?? 0), 0) * TABLE_IN_MEMORY;
      let shown = 0;
      for (;;) {
        let printed = 0;
        /** What a script prints again after it started again has been passed on already. */
        const print = (text: string): void => {
          printed += text.length;
          if (printed > shown) request.print(text.slice(shown - printed));
          shown = Math.max(shown, printed);
        };
        const jail = await pool.take(holder, rights, bytes, request);
        const outcome = await jail.interpreter.run({ ...request, print }).finally(() => pool.putBack(jail));
        if (outcome !== INTERRUPTED) return outcome;
        bytes = jail.used * GROWTH;
        request.rewind?.();
      }
    },
    close: () => pool.letGo(holder),
  };
}
