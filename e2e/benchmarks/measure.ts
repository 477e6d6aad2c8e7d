import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const WARM_UP = 40;
const SAMPLES = 100;
const AT_ONCE = 16;
const LOAD_MS = 8000;

export interface Speed {
  median_ms: number;
  per_second_at_16: number;
}

export async function timed<Value>(work: () => Promise<Value>): Promise<[Value, number]> {
  const started = performance.now();
  return [await work(), Math.round(performance.now() - started)];
}

/** The greatest reading, taken over and over until `done`. */
export async function greatest(read: () => Promise<number>, everyMs: number, done: AbortSignal): Promise<number> {
  let most = 0;
  while (!done.aborted) {
    most = Math.max(most, await read());
    await sleep(everyMs);
  }
  return Math.round(most);
}

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return Number(sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))]?.toFixed(1));
}

/** Each begins as soon as the one before it ends. */
export async function medianMs(work: () => Promise<unknown>, samples = SAMPLES): Promise<number> {
  const times: number[] = [];
  for (let index = 0; index < WARM_UP + samples; index++) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return percentile(times.slice(WARM_UP), 0.5);
}

/** Does `work` over and over, 16 at once, for as long as `more` says. */
export async function inParallel(more: () => boolean, work: () => Promise<unknown>): Promise<void> {
  const lane = async () => {
    while (more()) await work();
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}

export async function speedOf(work: () => Promise<unknown>): Promise<Speed> {
  const median_ms = await medianMs(work);
  const started = performance.now();
  let count = 0;
  await inParallel(
    () => performance.now() - started < LOAD_MS,
    () => work().then(() => count++),
  );
  return { median_ms, per_second_at_16: Number(((count * 1000) / (performance.now() - started)).toFixed(1)) };
}

export async function until(condition: () => boolean | Promise<boolean>, everyMs = 100): Promise<void> {
  const deadline = performance.now() + 300_000;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`This did not come true within five minutes: ${condition}`);
    await sleep(everyMs);
  }
}

/** Asked every 20 ms until `done`, from a process of its own, so that the load's own work is not counted. */
export async function slowestHealthMs(url: string, done: AbortSignal): Promise<number> {
  const code = `
    const ask = () => new Promise((end) => http.get(process.argv[1], (reply) => reply.resume().on("end", end)));
    ask().then(async () => {
      for (let most = 0; ; await timers.promises.setTimeout(20)) {
        const started = performance.now();
        await ask();
        console.log((most = Math.max(most, Math.round(performance.now() - started))));
      }
    });`;
  const probe = spawn(process.execPath, ["--eval", code, `${url}/api/health`], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  done.addEventListener("abort", () => probe.kill());
  return Number((await text(probe.stdout)).trim().split("\n").at(-1) || Number.NaN);
}
