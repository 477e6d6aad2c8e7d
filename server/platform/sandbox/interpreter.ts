import { setImmediate } from "node:timers/promises";
import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { asJsonInSteps, isExactNumber, type Json } from "../../../shared/json.ts";
import { inTurns } from "../json/index.ts";
import type { Requester } from "../memory/index.ts";
import type { Launch } from "./launch.ts";
import { MB, outOfMemory, resultTooLarge, SCRIPT_LIMITS, scriptError } from "./limits.ts";
import type { DeclaredKeys, HostMessage, RunMessage, ScriptValue, ToolAnswer } from "./protocol.ts";
import { RunnerProcess } from "./runner-process.ts";
import { bufferBase64 } from "./runners/buffer-base64.ts";
import { MAX_DEPTH, pack, unpack } from "./runners/packed.ts";
import { Lists, type TablePart } from "./runners/pieces.ts";
import type { Reading } from "./runners/recording.ts";

export interface ScriptRequest extends Requester {
  language: ScriptLanguage;
  code: string;
  input: Record<string, ScriptValue>;
  artifacts: Record<string, ScriptValue>;
  /** The rows of the lists in `artifacts` that were left empty there. */
  tables?: ScriptTable[];
  item?: ScriptValue;
  flow?: Record<"run" | "callbacks" | "vars" | "round" | "previous", ScriptValue>;
  /** The keys that may be read although they have no value. With it, reading any other fails the script. */
  declared?: DeclaredKeys;
  /** Aborting ends the interpreter's process, and `run` rejects with the signal's reason. */
  signal: AbortSignal;
  /**
   * Answers `ctx.call`. An `error` is thrown inside the script, which may catch it. A rejection ends the
   * interpreter at once, and `run` rejects with the same value.
   */
  call(tool: string, args: Json): Promise<ToolAnswer>;
  print(text: string): void;
  /** With it, the script's clock and random sources give `earlier` first. What they give after that comes with its calls. */
  recording?: { earlier: Reading[]; add(readings: Reading[]): void };
  /**
   * Called before the script starts again with more memory. From then on, `call` must answer the calls that it made
   * without making them again. Without it, a script that has made a call is let go on past the budget.
   */
  rewind?(): void;
  /** It is a tool, so another script may be holding memory while it waits for this one. */
  isTool?: boolean;
}

export interface ScriptTable extends Omit<TablePart, "csv"> {
  /** Of its text, where that is known to be large. */
  bytes?: number;
  /** Its stored text, cut between rows. Each part is made only when it can be sent. */
  parts(): Iterable<string> | AsyncIterable<string>;
}

/** What `run` gives for a script that was interrupted. */
export const INTERRUPTED = Symbol("interrupted");

/** A started Node, Python or QuickJS. It runs one script at a time, and any failure ends it. */
export class Interpreter {
  readonly process: RunnerProcess;
  readonly launch: Launch;
  /** While a script runs that can start again: ends it, and lets `run` resolve once its calls under way have. */
  interrupt: (() => void) | undefined;
  #scriptsRun = 0;

  constructor(launch: Launch) {
    this.process = new RunnerProcess(launch);
    this.launch = launch;
  }

  reset(): Promise<boolean> {
    this.#scriptsRun = 0;
    return this.process.reset();
  }

  async run(request: ScriptRequest): Promise<ScriptValue | typeof INTERRUPTED> {
    const { signal } = request;
    let fail: (reason: unknown) => void;
    const abort = (): void => fail(signal.reason);
    const calls = new CallQueue((reason) => fail(reason));
    try {
      signal.throwIfAborted();
      return await new Promise((resolve, reject) => {
        fail = reject;
        signal.addEventListener("abort", abort);
        this.#converse(request, calls, resolve, reject);
      });
    } catch (error) {
      this.process.kill();
      throw error;
    } finally {
      signal.removeEventListener("abort", abort);
      calls.dropWaiting();
      this.#stopListening();
    }
  }

  #converse(
    request: ScriptRequest,
    calls: CallQueue,
    resolve: (value: ScriptValue | typeof INTERRUPTED) => void,
    reject: (reason: unknown) => void,
  ): void {
    const lists = new Lists();
    let room = SCRIPT_LIMITS.messageMb * MB;
    this.interrupt = () => {
      this.#stopListening();
      this.process.kill();
      calls.dropWaiting();
      calls.whenIdle(() => resolve(INTERRUPTED));
    };
    this.process.listener = {
      broke: reject,
      message: (message, length) => {
        switch (message.type) {
          case "print":
            return request.print(message.text);
          case "call":
            if (!request.rewind) this.interrupt = undefined;
            request.recording?.add(message.readings ?? []);
            return calls.add(async () => {
              const answer = await request.call(message.tool, message.arguments);
              if (this.process.alive) void this.process.send({ type: "answer", id: message.id, answer });
            });
          case "piece":
            room -= length;
            return room < 0 ? reject(resultTooLarge()) : lists.add(message.piece);
          case "returned": {
            lists.moveInto(message.result.json);
            const value = unpack(message.result, bufferBase64);
            this.#stopListening();
            const worn = ++this.#scriptsRun >= SCRIPT_LIMITS.scriptsPerInterpreter;
            if (worn || !message.reusable || !calls.idle) this.process.kill();
            // A call that the script did not await was still asked for.
            return calls.whenIdle(() => resolve(value));
          }
          case "failed":
            return reject(scriptError(message.message, message.line));
          case "out_of_memory":
            return reject(outOfMemory(this.launch.memoryMb));
        }
      },
    };
    this.#start(request).catch(reject);
  }

  #stopListening(): void {
    this.process.listener = undefined;
    this.interrupt = undefined;
  }

  async #start(request: ScriptRequest): Promise<void> {
    const unsent: HostMessage[] = [{ type: "script", code: request.code }];
    for (const { key, declared, parts } of request.tables ?? []) {
      for await (const csv of parts()) {
        await Promise.all([
          this.process.send(...unsent.splice(0), { type: "table", key, declared, csv }),
          setImmediate(),
        ]);
        if (!this.process.alive) return;
      }
    }
    await this.process.send(...unsent, await runMessage(request));
  }
}

async function runMessage({ input, artifacts, item, flow, declared, recording }: ScriptRequest): Promise<RunMessage> {
  // Packing takes one step, so it is spared the values that need none of it, which may be large.
  const ready = new Map<unknown, Json | undefined>();
  for (const value of [item, ...Object.values(artifacts)])
    ready.set(value, await inTurns(asJsonInSteps(value, MAX_DEPTH)));
  const context = pack("ctx", { input, artifacts, item, ...flow }, bufferBase64, (value) =>
    isExactNumber(value) ? value : ready.get(value),
  );
  // One over the limit, so that whoever shows the prints can tell that some were left out.
  return {
    type: "run",
    context,
    declared,
    printLimit: SCRIPT_LIMITS.printedChars + 1,
    readings: recording?.earlier,
  };
}

/** Starts a script's tool calls in the order made, a few at a time. */
class CallQueue {
  readonly #waiting: (() => Promise<void>)[] = [];
  readonly #onFailure: (reason: unknown) => void;
  #active = 0;
  #onIdle: (() => void) | undefined;

  constructor(onFailure: (reason: unknown) => void) {
    this.#onFailure = onFailure;
  }

  add(call: () => Promise<void>): void {
    const { callsWaiting } = SCRIPT_LIMITS;
    if (this.#waiting.push(call) > callsWaiting) {
      this.#onFailure(scriptError(`It started over ${callsWaiting} tool calls at once. Await them in batches.`));
    }
    this.#advance();
  }

  whenIdle(onIdle: () => void): void {
    this.#onIdle = onIdle;
    this.#advance();
  }

  get idle(): boolean {
    return this.#active === 0;
  }

  /** Calls that have not started never will. */
  dropWaiting(): void {
    this.#waiting.length = 0;
  }

  #advance(): void {
    const next = this.#active < SCRIPT_LIMITS.callsAtOnce ? this.#waiting.shift() : undefined;
    if (!next) {
      if (this.idle) this.#onIdle?.();
      return;
    }
    this.#active++;
    next()
      .catch(this.#onFailure)
      .finally(() => {
        this.#active--;
        this.#advance();
      });
  }
}
