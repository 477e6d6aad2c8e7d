import { readdirSync, readFileSync, statfsSync } from "node:fs";
import { freemem } from "node:os";
import { MB } from "./limits.ts";

/** A reading is due once the machine's free memory has fallen by this much, or else after this long. */
const DUE = { bytes: 8 * MB, ms: 250 };
/** A pid may be given to another process. */
const REMEMBER_MS = 10_000;

/** Reads from /proc what a process and all that it started hold in memory. Where there is no /proc, that is 0. */
export class MemoryMeter {
  #parents = new Map<number, number>();
  #parentsSince = 0;
  #readAt = 0;
  #mostFree = 0;

  /** Costs one small read, where `read` costs several for each jail. */
  isDue(): boolean {
    const free = freemem();
    this.#mostFree = Math.max(this.#mostFree, free);
    if (this.#mostFree - free < DUE.bytes && performance.now() - this.#readAt < DUE.ms) return false;
    this.#mostFree = free;
    this.#readAt = performance.now();
    return true;
  }

  /** Looks at which processes there are now. Files in a private /tmp are memory too. */
  read(): (root: number | undefined, hasOwnTmp?: boolean) => number {
    const children = this.#children();
    return (root, hasOwnTmp) => {
      const family = root === undefined ? [] : [root];
      for (const pid of family) family.push(...(children.get(pid) ?? []));
      const held = family.reduce((sum, pid) => sum + privateBytes(pid), 0);
      // The launcher itself may be outside the jail.
      return held + (hasOwnTmp && family.length > 1 ? tmpBytes(family.at(-1)) : 0);
    };
  }

  /** Not every kernel lists a process's children. */
  #children(): Map<number, number[]> {
    if (performance.now() - this.#parentsSince > REMEMBER_MS) {
      this.#parents.clear();
      this.#parentsSince = performance.now();
    }
    const known = this.#parents;
    const children = new Map<number, number[]>();
    this.#parents = new Map();
    for (const pid of orElse([], () => readdirSync("/proc").map(Number).filter(Number.isInteger))) {
      const parent = known.get(pid) ?? Number(/^PPid:\s+(\d+)/m.exec(statusOf(pid))?.[1]);
      this.#parents.set(pid, parent);
      const siblings = children.get(parent) ?? [];
      if (siblings.push(pid) === 1) children.set(parent, siblings);
    }
    return children;
  }
}

/** The pages of programs and libraries are left out, since all jails share them. */
function privateBytes(pid: number): number {
  const sizes = [...statusOf(pid).matchAll(/^Rss(?:Anon|Shmem):\s+(\d+) kB/gm)];
  return sizes.reduce((sum, [, kb]) => sum + Number(kb) * 1024, 0);
}

function tmpBytes(pid: number | undefined): number {
  return orElse(0, () => {
    const { blocks, bfree, bsize } = statfsSync(`/proc/${pid}/root/tmp`);
    return (blocks - bfree) * bsize;
  });
}

function statusOf(pid: number): string {
  return orElse("", () => readFileSync(`/proc/${pid}/status`, "utf8"));
}

/** A process may end at any moment. */
function orElse<Value>(fallback: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}
