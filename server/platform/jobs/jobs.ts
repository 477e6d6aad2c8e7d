/** `signal` aborts when the worker is about to stop. Throwing asks for a retry. */
export type JobHandler = (payload: unknown, job: { signal: AbortSignal }) => Promise<void>;

/** Every worker runs it, now and after each pause. */
export interface Sweep {
  everyMs: number;
  run(stopping: AbortSignal): Promise<void>;
}
