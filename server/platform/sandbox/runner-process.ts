import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Duplex } from "node:stream";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { JsonReader, jsonChunks } from "../json/index.ts";
import type { Launch } from "./launch.ts";
import { couldNotStart, garbledChannel, MB, resultTooLarge, SCRIPT_LIMITS, unexpectedExit } from "./limits.ts";
import { type HostMessage, type RunnerMessage, runnerMessageSchema } from "./protocol.ts";

const NEWLINE = Buffer.from("\n");
const STDERR_KEPT = 16_000;
/** A reset takes milliseconds, unless a script has left something spinning. */
const RESET_PATIENCE_MS = 5000;

export interface RunnerListener {
  message(message: Exclude<RunnerMessage, { type: "ready" | "spent" }>, length: number): void;
  broke(failure: StageFailure): void;
}

/** The operating system's side of an interpreter: its process, its pipes and its end. */
export class RunnerProcess {
  /** Settles when the process is gone. */
  readonly ended: Promise<void>;
  /** Settles when it can take a script, or is gone. */
  readonly started: Promise<unknown>;
  /** Whoever is running a script. */
  listener: RunnerListener | undefined;
  readonly #child: ChildProcess;
  #ready = false;
  #killed = false;
  #spent = false;
  #onReady: ((token?: string) => void) | undefined;
  #stderr = "";
  #sending = Promise.resolve();
  /** The message that is arriving. */
  #reader = new JsonReader();
  #length = 0;

  constructor({ command: [program, ...args], uid, memoryMb }: Launch) {
    // The environment is emptied here, not inside the jail, where the launcher's would still show as process 1's.
    // A process group of its own lets one signal end the launcher and all that it started.
    const child = spawn(program, args, {
      env: {},
      cwd: "/",
      uid,
      gid: uid,
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "pipe", "pipe", "pipe"],
    });
    this.#child = child;
    child.on("error", (error) => this.#break(couldNotStart(error.message)));
    // A broken pipe means that the process ended or never began, which `close` or `error` reports with its cause.
    for (const pipe of child.stdio ?? []) pipe?.on("error", () => {});
    child.on("exit", () => this.kill());
    this.ended = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        const exit = signal ?? code ?? 0;
        const stderr = this.#stderr.trim();
        this.#break(this.#ready ? unexpectedExit(exit, stderr, memoryMb) : couldNotStart(stderr || `exit ${exit}`));
        resolve();
      });
    });
    this.started = new Promise((resolve) => {
      this.#onReady = resolve;
    });
    if (child.pid !== undefined) this.#listen();
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get isReady(): boolean {
    return this.#ready;
  }

  get alive(): boolean {
    return !this.#killed;
  }

  /** Has the runner discard all that scripts did. Resolves to whether it has; if not, the process is ended. */
  async reset(): Promise<boolean> {
    this.#stderr = "";
    const resets = this.#child.stdio?.at(5);
    if (this.alive && !this.#spent && resets instanceof Duplex) {
      const token = randomUUID();
      const timer = setTimeout(() => this.kill(), RESET_PATIENCE_MS);
      const answer = await new Promise((resolve) => {
        this.#onReady = resolve;
        resets.write(`${token}\n`);
      });
      clearTimeout(timer);
      if (answer === token) return this.alive;
    }
    this.kill();
    return false;
  }

  /** Resolves when the pipe has taken the messages, or has broken. */
  send(...messages: HostMessage[]): Promise<void> {
    const channel = this.#child.stdio?.[3];
    if (!(channel instanceof Duplex)) return Promise.resolve();
    // A long message is written over several turns, and the next must not overtake it.
    const sent = this.#sending.then(async () => {
      const chunks: Buffer[] = [];
      for (const message of messages) chunks.push(...(await jsonChunks(message)), NEWLINE);
      channel.cork();
      for (const chunk of chunks.slice(0, -1)) channel.write(chunk);
      const taken = new Promise((resolve) => channel.write(NEWLINE, resolve));
      channel.uncork();
      await taken;
    });
    this.#sending = sent.catch(() => this.#break(garbledChannel()));
    return this.#sending;
  }

  kill(): void {
    const { pid } = this.#child;
    if (this.#killed) return;
    this.#killed = true;
    this.#onReady?.();
    try {
      if (pid !== undefined) process.kill(-pid, "SIGKILL");
    } catch {
      // The whole group had already ended.
    }
  }

  #listen(): void {
    const { stdout, stderr, stdio } = this.#child;
    stdout
      ?.setEncoding("utf8")
      .on("data", (text: string) => this.listener?.message({ type: "print", text }, text.length));
    stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
    });
    const channel = stdio[4];
    if (!(channel instanceof Duplex)) return;
    channel.setEncoding("utf8").on("data", (text: string) => {
      try {
        for (const [index, part] of text.split("\n").entries()) {
          if (index > 0) this.#receive();
          this.#length += Buffer.byteLength(part);
          if (this.#length > SCRIPT_LIMITS.messageMb * MB) throw resultTooLarge();
          this.#reader.add(part);
        }
      } catch (error) {
        channel.destroy();
        this.#break(error instanceof StageFailure ? error : garbledChannel());
      }
    });
  }

  #receive(): void {
    const [message, length] = [runnerMessageSchema.parse(this.#reader.end()), this.#length];
    [this.#reader, this.#length] = [new JsonReader(), 0];
    if (message.type === "ready") {
      this.#ready = true;
      this.#onReady?.(message.token);
    } else if (message.type === "spent") this.#spent = true;
    else if (this.listener) this.listener.message(message, length);
    // Something that the last script left behind is still at work.
    else this.kill();
  }

  #break(failure: StageFailure): void {
    this.kill();
    this.listener?.broke(failure);
  }
}
