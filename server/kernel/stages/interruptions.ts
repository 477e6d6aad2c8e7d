import type { Wait } from "../../../shared/run/decide.ts";
import { preview } from "../../../shared/run/preview.ts";
import type { RunError, StageFailure } from "../../../shared/run/run-error.ts";
import { storableText } from "../../platform/db/index.ts";

/** Thrown through an executor: its unit has nothing to do until this wait ends. */
export class Suspension extends Error {
  readonly wait: Wait;

  constructor(subjects: string[], { keepsPlace = false, inDoubt = false, wakeAt = null }: Partial<Wait> = {}) {
    super("The stage is waiting.");
    this.wait = { subjects, keepsPlace, inDoubt, wakeAt };
  }

  /** For calls of one unit that wait side by side. */
  static merge(all: Suspension[]): Suspension {
    const waits = all.map(({ wait }) => wait);
    const [wakeAt] = waits.flatMap((wait) => wait.wakeAt ?? []).sort((a, b) => a - b);
    return new Suspension([...new Set(waits.flatMap(({ subjects }) => subjects))], {
      keepsPlace: waits.some(({ keepsPlace }) => keepsPlace),
      inDoubt: waits.some(({ inDoubt }) => inDoubt),
      wakeAt,
    });
  }
}

/** Thrown through an executor: the work goes back to the queue, and its next start goes on from the journal. */
export class HandOver extends Error {
  constructor() {
    super("The stage was handed over.");
  }
}

export function toRunError({ code, message, stopsRun, stageId }: StageFailure, thrownAt: string): RunError {
  return { code, message: storableText(preview(message)), stage_id: stageId ?? thrownAt, stops_run: stopsRun };
}

/** `AbortSignal.any`, for signals that outlive the work: they would keep a record of every signal made from them. */
export function linkSignals(sources: AbortSignal[]): { signal: AbortSignal; unlink(): void } {
  const linked = new AbortController();
  const abort = (): void => linked.abort(sources.find(({ aborted }) => aborted)?.reason);
  if (sources.some(({ aborted }) => aborted)) abort();
  for (const source of sources) source.addEventListener("abort", abort);
  return {
    signal: linked.signal,
    unlink(): void {
      for (const source of sources) source.removeEventListener("abort", abort);
    },
  };
}
