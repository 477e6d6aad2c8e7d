import type { Dispatch } from "./pool.ts";

/** What every thread of the pool runs. It loads a task's code when that is first needed. */
export default async function dispatch({ url, job, port }: Dispatch): Promise<unknown> {
  const task: { default(job: unknown): unknown } = await import(url);
  if (job === undefined) return undefined;
  const answer = await task.default(job);
  if (!port) return answer;
  port.postMessage(answer);
  return new Promise(() => {});
}
