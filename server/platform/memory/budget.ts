import { totalmem } from "node:os";

export const MB = 1024 * 1024;

/** So little that counting it would cost more than it could save. */
const NEGLIGIBLE = 2 * MB;
/** The rest is for the server itself, for garbage that is not yet collected, and for an embedded database. */
const SHARE_OF_MACHINE = 0.5;
/** Of the budget, kept for small requests so that they need not wait behind large ones. */
const SMALL_SHARE = 1 / 8;

/**
 * What memory is held for, from the outside in: the `list` that a group goes over, a stage's loaded `data`, the `results` of its items, its child or its
 * reviewer, a `script` that may call tools, a script that is itself a `tool`, and a `job` that waits for no other
 * reservation. Whoever holds one may ask only for a later level. That order rules out deadlock, since a request for a
 * later level than any that is held is always let through.
 */
const LEVELS = ["list", "data", "results", "script", "tool", "job"] as const;
export type Level = (typeof LEVELS)[number];

export interface MemoryPlace {
  level: Level;
  /** How many of the same level its holder has already, as with a group within a group. */
  nesting?: number;
}

/** On whose behalf work is done. A stage's context is one. */
export interface Requester {
  /** A member's id. Owners take turns, and work that names none shares one turn. */
  owner?: string;
  signal?: AbortSignal;
  /** Wraps any wait, so that it does not count as working time. */
  untimed?<T>(wait: () => Promise<T>): Promise<T>;
}

export interface MemoryReservation {
  /** Corrects the amount to what is really used, without waiting. Later requests wait for any excess. */
  resize(bytes: number): void;
  /** Calling it again does nothing. */
  release(): void;
}

interface Claim {
  bytes: number;
  owner: string;
  depth: number;
}

interface Waiter extends Claim {
  grant(reservation: MemoryReservation): void;
}

const UNCOUNTED: MemoryReservation = { resize(): void {}, release(): void {} };

/** Admits work while its memory fits, and queues the rest. A request larger than the budget runs alone. */
export class MemoryBudget {
  #limit: number;
  readonly #large = new Set<Claim>();
  readonly #small = new Set<Claim>();
  /** By owner, in the order of their turns. */
  readonly #queues = new Map<string, Waiter[]>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  get limit(): number {
    return this.#limit;
  }

  set limit(bytes: number) {
    this.#limit = bytes;
    this.#admit();
  }

  get reserved(): number {
    return total(this.#large) + total(this.#small);
  }

  get waiting(): number {
    return [...this.#queues.values()].reduce((count, queue) => count + queue.length, 0);
  }

  /** Whether work that could pause, such as a long loop, should make way. */
  keepsOthersWaiting(owner: string): boolean {
    return (
      [...this.#queues.keys()].some((other) => other !== owner) &&
      [...this.#large].some((claim) => claim.owner === owner)
    );
  }

  /** Rejects with the signal's reason if that aborts first. */
  async reserve(bytes: number, options: Requester & MemoryPlace): Promise<MemoryReservation> {
    if (bytes <= NEGLIGIBLE) return UNCOUNTED;
    const { owner = "", signal, level, nesting = 0 } = options;
    signal?.throwIfAborted();
    let isGranted = false;
    const granted = new Promise<MemoryReservation>((resolve, reject) => {
      const giveUp = (): void => {
        this.#dequeue(waiter);
        reject(signal?.reason);
        this.#admit();
      };
      const waiter: Waiter = {
        bytes,
        owner,
        depth: LEVELS.indexOf(level) + nesting / (nesting + 1),
        grant(reservation): void {
          isGranted = true;
          signal?.removeEventListener("abort", giveUp);
          resolve(reservation);
        },
      };
      signal?.addEventListener("abort", giveUp, { once: true });
      this.#queues.set(owner, [...(this.#queues.get(owner) ?? []), waiter]);
      this.#admit();
    });
    return isGranted || !options.untimed ? granted : options.untimed(() => granted);
  }

  /** Holds a reservation for as long as `work` takes. */
  async using<T>(bytes: number, options: Requester & MemoryPlace, work: () => Promise<T>): Promise<T> {
    const reservation = await this.reserve(bytes, options);
    try {
      return await work();
    } finally {
      reservation.release();
    }
  }

  #admit(): void {
    while (this.#queues.size > 0) {
      const waiters = [...this.#queues.values()].flat();
      const large = this.#nextLarge(waiters);
      const next = large ?? waiters.find((waiter) => this.#fitsAmongSmall(waiter));
      if (!next) return;
      this.#dequeue(next);
      const rest = this.#queues.get(next.owner);
      if (rest && large && this.#queues.delete(next.owner)) this.#queues.set(next.owner, rest);
      next.grant(this.#hold(next, large ? this.#large : this.#small));
    }
  }

  /** Nobody passes the one whose turn it is, lest it starve, except for a request that a holder may be waiting on. */
  #nextLarge(waiters: Waiter[]): Waiter | undefined {
    const [first] = waiters;
    if (!first) return undefined;
    if (this.#large.size === 0 || total(this.#large) + first.bytes <= this.#limit * (1 - SMALL_SHARE)) return first;
    const deepest = Math.max(...[...this.#large].map(({ depth }) => depth));
    return waiters.find(({ depth }) => depth > deepest);
  }

  /** One owner gets half of the share at most. */
  #fitsAmongSmall({ bytes, owner }: Claim): boolean {
    const share = this.#limit * SMALL_SHARE;
    const own = total([...this.#small].filter((claim) => claim.owner === owner));
    return own + bytes <= share / 2 && total(this.#small) + bytes <= share;
  }

  #dequeue(waiter: Waiter): void {
    const rest = this.#queues.get(waiter.owner)?.filter((other) => other !== waiter) ?? [];
    if (rest.length > 0) this.#queues.set(waiter.owner, rest);
    else this.#queues.delete(waiter.owner);
  }

  #hold(claim: Claim, among: Set<Claim>): MemoryReservation {
    among.add(claim);
    return {
      resize: (bytes) => {
        claim.bytes = bytes;
        this.#admit();
      },
      release: () => {
        if (among.delete(claim)) this.#admit();
      },
    };
  }
}

function total(claims: Iterable<Claim>): number {
  let sum = 0;
  for (const { bytes } of claims) sum += bytes;
  return sum;
}

/** `constrainedMemory` is the cgroup's limit. With none, it is 0 or a number beyond any machine. */
function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** Memory belongs to the process and not to any one service, so there is one budget. */
export const memory = new MemoryBudget(machineMemory() * SHARE_OF_MACHINE);
