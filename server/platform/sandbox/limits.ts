import { StageFailure } from "../../../shared/run/run-error.ts";

export const SCRIPT_LIMITS = {
  memoryMb: 1024,
  tmpMb: 256,
  /** Room for the largest upload in base64. */
  messageMb: 150,
  printedChars: 100_000,
  errorChars: 2_000,
  callsAtOnce: 16,
  callsWaiting: 10_000,
  /** Threads count too, and under a root server every interpreter draws on the same allowance. */
  processes: 4_096,
  /** Neither JavaScript engine unloads a module during a run. */
  scriptsPerInterpreter: 1_000,
  /** Between runs. */
  keptJails: 32,
  idleJailMs: 60_000,
} as const;

export const MB = 1024 * 1024;

export function scriptError(message: string, line: number | null = null): StageFailure {
  const { errorChars } = SCRIPT_LIMITS;
  const shown = message.length > errorChars ? `${message.slice(0, errorChars)}… (shortened)` : message;
  return new StageFailure("script_error", `The script failed${line === null ? "" : ` at line ${line}`}. ${shown}`);
}

export function outOfMemory(memoryMb: number): StageFailure {
  return new StageFailure(
    "sandbox_oom",
    `The script ran out of memory (the limit is ${memoryMb} MB). Have it hold less at once, or run it for each item.`,
  );
}

export function resultTooLarge(): StageFailure {
  return scriptError(`What it returned or sent is larger than ${SCRIPT_LIMITS.messageMb} MB. Have it return less.`);
}

export function garbledChannel(): StageFailure {
  return scriptError("It wrote to a file descriptor that the sandbox reserves for itself.");
}

export function couldNotStart(reason: string): StageFailure {
  return new StageFailure("sandbox_unavailable", `The sandbox could not start: ${reason.slice(0, 300)}`);
}

const MEMORY_COMPLAINT =
  /out of memory|bad_alloc|MemoryError|allocation failed|Fatal process OOM|invalid (table )?size/i;

/** Native code that is refused memory often aborts without saying why. A jail reports the signal as a code. */
const ABORTED = ["SIGABRT", 134];

/** Explains an interpreter that ended without a word on its channel. */
export function unexpectedExit(exit: number | string, stderr: string, memoryMb: number): StageFailure {
  if (MEMORY_COMPLAINT.test(stderr) || ABORTED.includes(exit)) return outOfMemory(memoryMb);
  const how = typeof exit === "number" ? `exited with code ${exit}` : `was ended by ${exit}`;
  return scriptError(`It ${how} before returning a result.`);
}
