import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import type { ExactNumber, Json } from "../../../shared/json.ts";
import type { Piece } from "./runners/pieces.ts";
import type { Reading } from "./runners/recording.ts";

/** JSON that may also hold bytes, which an `image` or `file` has. */
export type ScriptValue =
  string | number | ExactNumber | boolean | null | Uint8Array | ScriptValue[] | { [key: string]: ScriptValue };

export interface DeclaredKeys {
  input: string[];
  artifacts: string[];
}

export interface ScriptRequest {
  language: ScriptLanguage;
  code: string;
  input: Record<string, ScriptValue>;
  artifacts: Record<string, ScriptValue>;
  /** The contents of the lists in `artifacts` that were left empty there. Each is made only when it can be sent. */
  pieces?: Iterable<Piece>;
  item?: ScriptValue;
  /** The keys that may be read although they have no value. With it, reading any other fails the script. */
  declared?: DeclaredKeys;
  /** Aborting ends the interpreter's process, and `run` rejects with the signal's reason. */
  signal: AbortSignal;
  /**
   * Answers `ctx.call`. An `error` is thrown inside the script, which may catch it. A rejection ends the
   * interpreter at once, and `run` rejects with the same value.
   */
  call(tool: string, args: Json): Promise<{ value: Json } | { error: string }>;
  print(text: string): void;
  /** With it, the script's clock and random sources give `earlier` first. What they give after that comes with its calls. */
  recording?: { earlier: Reading[]; add(readings: Reading[]): void };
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
  backend: "bubblewrap" | "unshare" | "quickjs" | "none";
  languages: ScriptLanguage[];
  /** Why a better back end or a language is missing, and what to install. */
  notes: string[];
}

export interface Sandbox {
  readonly status: SandboxStatus;
  /**
   * One for a run, while a worker holds it. Free until its first `run`. Sessions with equal `sharing` may be given one
   * jail in turn, so it must name the App's version and the runner. Without it, every jail is new and is not kept.
   */
  session(sharing?: string): SandboxSession;
  close(): Promise<void>;
}
