import { setImmediate, setTimeout as sleep } from "node:timers/promises";

interface Waiting<In, Out> {
  input: In;
  resolve(output: Out): void;
  reject(error: unknown): void;
}

const LARGEST = 200;
/** From the start of one batch to that of the next, when callers crowd. Fewer and larger ones leave time for other work. */
const GAP_MS = 12;

/**
 * Does the work of many callers at once. The first under a key begins at once, and those who come meanwhile make the next
 * batch. So a lone caller waits for no timer, nobody is answered by work that began before they asked, and batches grow with the load.
 */
export class Batches<In, Out> {
  readonly #work: (inputs: [In, ...In[]]) => Promise<PromiseSettledResult<Out>[]>;
  readonly #queues = new Map<string, Waiting<In, Out>[]>();

  constructor(work: (inputs: [In, ...In[]]) => Promise<PromiseSettledResult<Out>[]>) {
    this.#work = work;
  }

  /** For work whose answer is the same for all callers of a key. */
  static sharing<Out>(): Batches<() => Promise<Out>, Out> {
    return new Batches(async (loads) => {
      const value = await loads[0]();
      return loads.map(() => ({ status: "fulfilled", value }));
    });
  }

  add(key: string, input: In): Promise<Out> {
    return new Promise((resolve, reject) => {
      const waiting = { input, resolve, reject };
      const queue = this.#queues.get(key);
      if (queue) queue.push(waiting);
      else void this.#drain(key, [waiting]);
    });
  }

  async #drain(key: string, queue: Waiting<In, Out>[]): Promise<void> {
    this.#queues.set(key, queue);
    await setImmediate();
    for (let first = queue.shift(); first; first = queue.shift()) {
      const began = performance.now();
      const rest = queue.splice(0, LARGEST - 1);
      const batch = [first, ...rest];
      try {
        const results = await this.#work([first.input, ...rest.map(({ input }) => input)]);
        for (const [index, result] of results.entries()) {
          if (result.status === "fulfilled") batch[index]?.resolve(result.value);
          else batch[index]?.reject(result.reason);
        }
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
      const early = began + GAP_MS - performance.now();
      if (early > 0 && queue.length > 0 && queue.length < LARGEST) await sleep(early);
    }
    this.#queues.delete(key);
  }
}
