import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { isRecord } from "../../../shared/json.ts";
import { distPath } from "../config/index.ts";

const HEAP_MB = 2048;
const DEADLINE_MS = 3 * 60_000;
const WARM_MS = 3000;

/** Threads draw on the memory of the whole process, so this bound and those that wait belong to no one service. */
const takeTurn = pLimit(4);
const waiting = new Set<{ script: string; worker: Worker; end: NodeJS.Timeout }>();

/**
 * Runs a built script of this folder on `job`, and gives the message that it posts. A job that exhausts the thread's
 * time or memory ends only the thread, and gives undefined.
 */
export function inThread<Answer>(script: string, job: unknown): Promise<Answer | undefined> {
  return takeTurn(() => {
    const worker = startThread(script, job);
    return answerOf<Answer>(worker).finally(() => void worker.terminate());
  });
}

/**
 * The same, for a script that answers each message that it is sent. Its thread waits a moment for another job, since
 * loading a reader takes many times longer than reading one small file. After a heavy job it ends at once: an idle
 * thread collects no garbage.
 */
export function inWarmThread<Answer>(
  script: string,
  job: unknown,
  { isHeavy = false } = {},
): Promise<Answer | undefined> {
  return takeTurn(async () => {
    const worker = takeWaiting(script) ?? startThread(script);
    let answer: Answer | undefined;
    try {
      worker.postMessage(job);
      answer = await answerOf<Answer>(worker);
      return answer;
    } finally {
      if (answer === undefined || isHeavy) void worker.terminate();
      else keepWarm(script, worker);
    }
  });
}

function startThread(script: string, workerData?: unknown): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  return new Worker(distPath(`server/platform/content/${script}`), { workerData, resourceLimits });
}

async function answerOf<Answer>(worker: Worker): Promise<Answer | undefined> {
  try {
    const [answer] = await once(worker, "message", { signal: AbortSignal.timeout(DEADLINE_MS) });
    return answer;
  } catch (error) {
    if (isRecord(error) && (error.code === "ERR_WORKER_OUT_OF_MEMORY" || error.code === "ABORT_ERR")) return undefined;
    throw error;
  }
}

function keepWarm(script: string, worker: Worker): void {
  const retire = (): void => {
    if (waiting.delete(entry)) void worker.terminate();
  };
  const entry = { script, worker, end: setTimeout(retire, WARM_MS).unref() };
  waiting.add(entry);
  // A reader may throw from work that it left behind, which must not end the process.
  worker.on("error", retire).unref();
}

function takeWaiting(script: string): Worker | undefined {
  const entry = [...waiting].findLast((each) => each.script === script);
  if (!entry) return undefined;
  waiting.delete(entry);
  clearTimeout(entry.end);
  entry.worker.removeAllListeners("error").ref();
  return entry.worker;
}
