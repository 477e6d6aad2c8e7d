import { availableParallelism } from "node:os";
import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { type MemoryReservation, memory } from "../memory/index.ts";
import type { Backend } from "./backends.ts";
import { Interpreter, type ScriptRequest } from "./interpreter.ts";
import type { Launch } from "./launch.ts";
import { couldNotStart, MB, SCRIPT_LIMITS } from "./limits.ts";
import { MemoryMeter } from "./memory-meter.ts";

/** What a jail reserves at first: about what an interpreter holds that has run a small script. */
const FIRST_BYTES = 12 * MB;
/** Up to this, starting again would cost more than it frees. */
const TOLERATED_BYTES = 20 * MB;
/** A jail that holds more is not worth keeping for another script. QuickJS takes about 50 MB as it starts. */
const KEPT_BYTES = 64 * MB;
const SPARES = 1;
/** While others wait for memory, a jail lasts this long, so that a run of small scripts does not start one for each. */
const TURN_MS = 1000;
const WATCH_MS = { running: 10, idle: 250 };

/** A run's session. */
interface Holder {
  readonly sharing: string | undefined;
  readonly languages: Set<ScriptLanguage>;
  isClosed: boolean;
}

/** An interpreter with whatever confines it, and the memory that it holds. */
interface Jail {
  readonly interpreter: Interpreter;
  readonly language: ScriptLanguage;
  readonly reservation: MemoryReservation;
  readonly startedAt: number;
  reserved: number;
  /** When it was last measured. */
  used: number;
  /** Whom it may serve. A spare has none yet. */
  key?: string;
  /** The run whose scripts have been in it since it was last clean. */
  holder?: Holder;
  /** Whether the reset after its last run succeeded. */
  isClean?: Promise<boolean>;
  /** Absent while it is taken. */
  idleSince?: number;
}

/**
 * Starts jails as the memory budget allows, keeps them for the runs that may share them, and watches what they use.
 *
 * Memory is enforced by measuring and not by a lower `prlimit`, since a script could catch the failed allocation and go
 * on to a wrong result. One that outgrows what can be reserved for it is ended, and waits again while holding nothing.
 */
export class JailPool {
  readonly #backend: Backend;
  readonly #jails = new Set<Jail>();
  readonly #starting = new Set<Promise<unknown>>();
  readonly #meter = new MemoryMeter();
  #watch: { timer: NodeJS.Timeout; ms: number } | undefined;
  #closed = false;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /** Gives a jail with at least `wanted` bytes reserved, or as many as a script may have. */
  async take(holder: Holder, rights: string, wanted: number, request: ScriptRequest): Promise<Jail> {
    const { language } = request;
    const launch = this.#launchFor(language);
    holder.languages.add(language);
    const bytes = Math.min(Math.max(wanted, FIRST_BYTES), mostBytes(launch));
    const key = JSON.stringify([language, holder.sharing, rights]);
    for (;;) {
      const idle = this.#idle().filter((jail) => jail.language === language && hasRoom(bytes - jail.reserved));
      const jail =
        idle.findLast((jail) => jail.key === key && jail.holder === holder) ??
        idle.find((jail) => jail.key === key && !jail.holder) ??
        idle.find((jail) => !jail.key) ??
        (await this.#admit(launch, bytes, request));
      const { isClean } = jail;
      Object.assign(jail, { key, holder, isClean: undefined, idleSince: undefined });
      if (bytes > jail.reserved) resize(jail, bytes);
      if (isClean && !(await isClean)) continue;
      this.#watchEvery(WATCH_MS.running);
      return jail;
    }
  }

  putBack(jail: Jail): void {
    jail.idleSince = performance.now();
    if (jail.reserved > FIRST_BYTES && memory.waiting > 0) resize(jail, Math.max(jail.used, FIRST_BYTES));
    if (mustGiveWay(jail)) jail.interpreter.process.kill();
    if (jail.holder?.isClosed) this.#keep(jail);
  }

  letGo(holder: Holder): void {
    holder.isClosed = true;
    for (const jail of this.#idle()) if (jail.holder === holder) this.#keep(jail);
    // Starting a process blocks for milliseconds and takes a core, so it is left until a run is over.
    for (const language of holder.languages) {
      if (this.#lacksSpare(language)) setImmediate(() => void this.#replenish(language).catch(() => {}));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#watch?.timer);
    const processes = [...this.#jails].map(({ interpreter }) => interpreter.process);
    for (const process of processes) process.kill();
    await Promise.all(processes.map(({ ended }) => ended));
  }

  #idle(): Jail[] {
    return [...this.#jails].filter((jail) => jail.idleSince !== undefined && jail.interpreter.process.alive);
  }

  /** For the next run of the same App version and runner, if there can be one. */
  #keep(jail: Jail): void {
    if (jail.holder?.sharing === undefined) {
      jail.interpreter.process.kill();
      return;
    }
    jail.holder = undefined;
    jail.isClean = jail.interpreter.reset();
    resize(jail, Math.max(jail.used, FIRST_BYTES));
    const kept = this.#idle().filter(({ key, holder }) => key && !holder);
    kept.sort((a, b) => (b.idleSince ?? 0) - (a.idleSince ?? 0));
    for (const { interpreter } of kept.slice(SCRIPT_LIMITS.keptJails)) interpreter.process.kill();
  }

  async #admit(launch: Launch, bytes: number, request: ScriptRequest): Promise<Jail> {
    const { language, owner, signal, untimed, isTool } = request;
    const reservation = await memory.reserve(bytes, { owner, signal, untimed, level: isTool ? "tool" : "script" });
    try {
      // Dozens of starts in one turn would hold up the event loop, and the measuring with it.
      while (this.#starting.size >= availableParallelism()) {
        const next = (): Promise<unknown> => Promise.race(this.#starting);
        await (untimed ? untimed(next) : next());
        signal.throwIfAborted();
      }
      return this.#start(language, launch, reservation, bytes);
    } catch (error) {
      reservation.release();
      throw error;
    }
  }

  #lacksSpare(language: ScriptLanguage): boolean {
    return this.#idle().filter((jail) => !jail.key && jail.language === language).length < SPARES;
  }

  async #replenish(language: ScriptLanguage): Promise<void> {
    const isDue = (): boolean => this.#lacksSpare(language) && this.#starting.size < SPARES && !this.#closed;
    while (isDue() && memory.waiting === 0 && hasRoom(memory.limit / 2)) {
      const reservation = await memory.reserve(FIRST_BYTES, { level: "script" });
      if (!isDue()) return reservation.release();
      this.#start(language, this.#launchFor(language), reservation, FIRST_BYTES).idleSince = performance.now();
    }
  }

  #launchFor(language: ScriptLanguage): Launch {
    const { launches, notes } = this.#backend;
    const launch = launches[language];
    if (launch) return launch;
    const name = language === "python" ? "Python" : "JavaScript";
    throw new StageFailure("sandbox_unavailable", `This server cannot run ${name} scripts. ${notes.join(" ")}`);
  }

  #start(language: ScriptLanguage, launch: Launch, reservation: MemoryReservation, reserved: number): Jail {
    if (this.#closed) throw couldNotStart("the server is shutting down.");
    const interpreter = new Interpreter(launch);
    const jail: Jail = { interpreter, language, reservation, reserved, used: 0, startedAt: performance.now() };
    const { started, ended } = interpreter.process;
    this.#jails.add(jail);
    this.#starting.add(started);
    void started.then(() => this.#starting.delete(started));
    void ended.then(() => {
      this.#jails.delete(jail);
      reservation.release();
    });
    this.#watchEvery(WATCH_MS.idle);
    return jail;
  }

  #watchEvery(ms: number): void {
    if (this.#closed || (this.#watch && this.#watch.ms <= ms)) return;
    clearTimeout(this.#watch?.timer);
    this.#watch = { ms, timer: setTimeout(() => this.#inspect(), ms).unref() };
  }

  #inspect(): void {
    this.#watch = undefined;
    const live = [...this.#jails].filter(({ interpreter }) => interpreter.process.alive);
    if (live.some(({ holder }) => holder) && this.#meter.isDue()) this.#measure(live);
    for (const jail of this.#idle()) {
      const isOld = jail.key && performance.now() - (jail.idleSince ?? 0) > SCRIPT_LIMITS.idleJailMs;
      if (isOld || mustGiveWay(jail)) jail.interpreter.process.kill();
    }
    const isRunning = live.some(({ idleSince }) => idleSince === undefined);
    if (live.length > 0) this.#watchEvery(isRunning ? WATCH_MS.running : WATCH_MS.idle);
  }

  #measure(jails: Jail[]): void {
    const usedBy = this.#meter.read();
    for (const jail of jails) {
      const { interpreter } = jail;
      jail.used = usedBy(interpreter.process.pid, interpreter.launch.isJailed && interpreter.process.isReady);
      if (jail.used <= jail.reserved) continue;
      const isExcused = jail.used <= TOLERATED_BYTES || jail.reserved >= mostBytes(interpreter.launch);
      if (!isExcused && !hasRoom(jail.used - jail.reserved)) {
        interpreter.interrupt?.();
        if (jail.idleSince !== undefined) interpreter.process.kill();
      }
      resize(jail, jail.used);
    }
  }
}

function mostBytes({ memoryMb }: Launch): number {
  return memoryMb * MB;
}

function hasRoom(bytes: number): boolean {
  return bytes <= 0 || memory.reserved + bytes <= memory.limit;
}

function resize(jail: Jail, bytes: number): void {
  jail.reserved = bytes;
  jail.reservation.resize(bytes);
}

function mustGiveWay({ used, startedAt }: Jail): boolean {
  return used > KEPT_BYTES || (memory.waiting > 0 && performance.now() - startedAt > TURN_MS);
}
