import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort, workerData } from "node:worker_threads";
import pLimit, { type LimitFunction } from "p-limit";
import type { Piscina } from "piscina";
import { isRecord } from "../../../shared/json.ts";
import { distPath } from "../config/index.ts";
import { MB, memory, type Requester } from "../memory/index.ts";

const DEADLINE_MS = 3 * 60_000;
/** Loading a reader takes many times longer than reading one small file, so a thread waits a moment for more. */
const IDLE_MS = 3000;
/** After a job of this size its thread ends at once: an idle thread collects no garbage. */
const HEAVY_BYTES = 40 * MB;
/** A job's heap may grow to the memory budget, within these bounds. The default `young` part costs 20 MB more. */
const HEAP_MB = { least: 1024, most: 2048, young: 12 };
const THREADS = { quick: 4, long: Math.min(Math.max(availableParallelism(), 2), 8) };
const POOL_MARK = "stagecraft-pool";

/** The default export of a file `NAME.thread.ts`, which the build bundles. */
type Task = (job: never) => unknown;
type Answer<T extends Task> = Awaited<ReturnType<T>> | undefined;

export interface ThreadOptions extends Requester {
  /** The memory that the job needs, which is reserved. */
  bytes: number;
  /** It may take long, however little memory it needs. */
  isLong?: boolean;
  deadlineMs?: number;
}

export interface Thread<T extends Task> {
  /** Call it once. A job that exhausts its time or its heap ends only its thread, and gives undefined. */
  run(job: Parameters<T>[0]): Promise<Answer<T>>;
  /** The path of a temporary file, for the task to write, or else with these bytes for it to read. */
  file(chunks?: Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>): Promise<string>;
}

/** What `dispatch.thread.ts` is sent. With no `job` it only loads the task. */
export interface Dispatch {
  url: string;
  job?: unknown;
  /** The answer goes here if the thread is to end afterwards. */
  port?: MessagePort;
}

/** Runs the task `name` on `job` in the pool. */
export function inThread<T extends Task>(
  name: string,
  job: Parameters<T>[0],
  options: ThreadOptions,
): Promise<Answer<T>> {
  return withThread<T, Answer<T>>(name, options, (thread) => thread.run(job));
}

/**
 * Waits for a thread and for memory, and holds both while `work` fetches a job's input, runs it and stores its result.
 * `work` must wait for no other thread or reservation.
 */
export function withThread<T extends Task, Outcome>(
  name: string,
  options: ThreadOptions,
  work: (thread: Thread<T>) => Promise<Outcome>,
): Promise<Outcome> {
  const isHeavy = options.bytes > HEAVY_BYTES;
  const lane = isHeavy || options.isLong ? longJobs : quickJobs;
  const start = async (): Promise<Outcome> => {
    const thread = new PoolThread<T>(name, options, isHeavy);
    try {
      return await work(thread);
    } finally {
      await thread.close();
    }
  };
  if (isPoolThread) return start();
  return lane.run(options, () => memory.using(options.bytes, { ...options, level: "job" }, start));
}

/** A task that asks for a thread has one already, with its limits. */
const isPoolThread = workerData === POOL_MARK;

class PoolThread<T extends Task> implements Thread<T> {
  readonly #url: string;
  readonly #options: ThreadOptions;
  readonly #isHeavy: boolean;
  #folder: Promise<string> | undefined;
  #files = 0;
  #loading: Promise<unknown> | undefined;

  constructor(name: string, options: ThreadOptions, isHeavy: boolean) {
    this.#url = pathToFileURL(taskPath(name)).href;
    this.#options = options;
    this.#isHeavy = isHeavy;
  }

  async file(chunks?: Parameters<Thread<T>["file"]>[0]): Promise<string> {
    // The thread starts while its input is fetched. If it cannot, `run` says why.
    if (this.#isHeavy && !isPoolThread) this.#loading ??= dispatch({ url: this.#url }).catch(() => {});
    this.#folder ??= mkdtemp(join(tmpdir(), "stagecraft-job-"));
    const path = join(await this.#folder, String(this.#files++));
    if (chunks) await writeFile(path, chunks, { signal: this.#options.signal });
    return path;
  }

  async run(job: Parameters<T>[0]): Promise<Answer<T>> {
    if (isPoolThread) return (await import(this.#url)).default(job);
    await this.#loading;
    const { signal, deadlineMs = DEADLINE_MS } = this.#options;
    signal?.throwIfAborted();
    const end = new AbortController();
    const stop = (): void => end.abort();
    const deadline = setTimeout(stop, deadlineMs);
    signal?.addEventListener("abort", stop);
    try {
      const message = { url: this.#url, job };
      return await (this.#isHeavy ? dispatchLast<Answer<T>>(message, end) : dispatch<Answer<T>>(message, end.signal));
    } catch (error) {
      signal?.throwIfAborted();
      if (isRecord(error) && (error.code === "ERR_WORKER_OUT_OF_MEMORY" || error.name === "AbortError"))
        return undefined;
      throw error;
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", stop);
    }
  }

  async close(): Promise<void> {
    await this.#loading;
    if (this.#folder) await rm(await this.#folder, { recursive: true, force: true });
  }
}

function taskPath(name: string): string {
  return distPath(`server/threads/${name}.thread.js`);
}

let pool: Promise<Piscina> | undefined;

async function startPool(): Promise<Piscina> {
  const { Piscina } = await import("piscina");
  const started = new Piscina({
    filename: taskPath("dispatch"),
    workerData: POOL_MARK,
    minThreads: 0,
    maxThreads: THREADS.quick + THREADS.long,
    idleTimeout: IDLE_MS,
    atomics: "disabled",
    recordTiming: false,
    resourceLimits: {
      maxYoungGenerationSizeMb: HEAP_MB.young,
      maxOldGenerationSizeMb: Math.min(Math.max(memory.limit / MB, HEAP_MB.least), HEAP_MB.most),
    },
  });
  // A reader may throw from work that it left behind. That ends its idle thread, and must not end the process.
  return started.on("error", () => {});
}

async function dispatch<Result>(message: Dispatch, signal?: AbortSignal): Promise<Result> {
  pool ??= startPool();
  return (await pool).run(message, { signal, transferList: message.port ? [message.port] : [] });
}

/** Piscina ends a thread on demand only by aborting its task. So this task answers on a port, and then waits for that. */
async function dispatchLast<Result>(message: Dispatch, end: AbortController): Promise<Result> {
  const { port1, port2 } = new MessageChannel();
  try {
    const failure = dispatch<never>({ ...message, port: port2 }, end.signal);
    const [answer] = await Promise.race([once(port1, "message"), failure]);
    return answer;
  } finally {
    end.abort();
    port1.close();
  }
}

/** Runs so many jobs at once. An owner has no more than that in the common queue, so another waits one round at most. */
class Lane {
  readonly #all: LimitFunction;
  readonly #byOwner = new Map<string, { limit: LimitFunction; jobs: number }>();

  constructor(threads: number) {
    this.#all = pLimit(threads);
  }

  async run<T>({ owner = "", signal, untimed }: Requester, work: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const own = this.#byOwner.get(owner) ?? { limit: pLimit(this.#all.concurrency), jobs: 0 };
    this.#byOwner.set(owner, own);
    own.jobs++;
    const ended = new AbortController();
    const turn = new Promise<void>((begin, giveUp) => {
      signal?.addEventListener("abort", () => giveUp(signal.reason), { signal: ended.signal });
      const hold = async (): Promise<void> => {
        begin();
        if (!ended.signal.aborted) await once(ended.signal, "abort");
      };
      void own.limit(() => this.#all(hold));
    });
    try {
      await (untimed ? untimed(() => turn) : turn);
      return await work();
    } finally {
      ended.abort();
      if (--own.jobs === 0) this.#byOwner.delete(owner);
    }
  }
}

const quickJobs = new Lane(THREADS.quick);
const longJobs = new Lane(THREADS.long);
