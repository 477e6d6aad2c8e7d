/** How long work keeps its place while others wait for it. */
export const TURN_MS = 2000;

/**
 * A worker's room: one slot for each stage or chat turn under way. A queue is one person's runs, one person's chats, or
 * one public link's runs. A queue that holds no slot gets one even in a full worker, so nobody waits out another's work.
 */
export class Slots {
  readonly size: number;
  /** How many one run may hold. */
  readonly shareOfRun: number;
  /** Whether due work was left waiting when it was last looked for. */
  hasBacklog = false;
  readonly #held = new Map<string, number>();
  readonly #listeners = new Set<() => void>();
  #used = 0;

  constructor(size: number) {
    this.size = size;
    this.shareOfRun = Math.max(2, Math.floor(size / 2));
  }

  get used(): number {
    return this.#used;
  }

  get free(): number {
    return Math.max(0, this.size - this.#used);
  }

  get isContended(): boolean {
    return this.hasBacklog && this.free === 0;
  }

  heldBy(queue: string): number {
    return this.#held.get(queue) ?? 0;
  }

  /** For a run or a turn to begin in. */
  take(queue: string): boolean {
    const isOwed = this.heldBy(queue) === 0 && this.#used < 2 * this.size;
    return (isOwed || this.free > 0) && this.#add(queue, 1);
  }

  /** For a further stage of a run. */
  takeFree(queue: string): boolean {
    return this.free > 0 && this.#add(queue, 1);
  }

  give(queue: string): void {
    const wasFull = this.free === 0;
    this.#add(queue, -1);
    if (wasFull) for (const listener of [...this.#listeners]) listener();
  }

  /** Calls `listener` when a full worker gets room. Returns the function that stops this. */
  onFree(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #add(queue: string, count: number): true {
    const held = this.heldBy(queue) + count;
    if (held > 0) this.#held.set(queue, held);
    else this.#held.delete(queue);
    this.#used += count;
    return true;
  }
}
