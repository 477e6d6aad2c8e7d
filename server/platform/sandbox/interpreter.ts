import { setImmediate } from "node:timers/promises";
import { asJsonInSteps, isExactNumber, type Json } from "../../../shared/json.ts";
import { inTurns } from "../json/index.ts";
import type { Launch } from "./backends/launch.ts";
import { CallQueue } from "./call-queue.ts";
import { outOfMemory, resultTooLarge, scriptError } from "./failures.ts";
import { MB, SCRIPT_LIMITS } from "./limits.ts";
import type { RunMessage } from "./protocol.ts";
import { RunnerProcess } from "./runner-process.ts";
import { bufferBase64 } from "./runners/buffer-base64.ts";
import { MAX_DEPTH, pack, unpack } from "./runners/packed.ts";
import { Lists } from "./runners/pieces.ts";
import type { ScriptRequest, ScriptValue } from "./sandbox.ts";

/** A started Node, Python or QuickJS. It runs one script at a time, and any failure ends it. */
export class Interpreter {
  readonly #process: RunnerProcess;
  readonly #memoryMb: number;
  #scriptsRun = 0;

  constructor(launch: Launch) {
    this.#process = new RunnerProcess(launch);
    this.#memoryMb = launch.memoryMb;
  }

  get alive(): boolean {
    return this.#process.alive;
  }

  get ended(): Promise<void> {
    return this.#process.ended;
  }

  kill(): void {
    this.#process.kill();
  }

  async run(request: ScriptRequest): Promise<ScriptValue> {
    const { signal } = request;
    const finished = new AbortController();
    try {
      signal.throwIfAborted();
      return await new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason), { signal: finished.signal });
        this.#converse(request, finished.signal, resolve, reject);
      });
    } catch (error) {
      this.kill();
      throw error;
    } finally {
      finished.abort();
      this.#process.listener = undefined;
    }
  }

  #converse(
    request: ScriptRequest,
    finished: AbortSignal,
    resolve: (value: ScriptValue) => void,
    reject: (reason: unknown) => void,
  ): void {
    const calls = new CallQueue(reject);
    const lists = new Lists();
    let room = SCRIPT_LIMITS.messageMb * MB;
    finished.addEventListener("abort", () => calls.dropWaiting());
    this.#process.listener = {
      broke: reject,
      message: (message, length) => {
        switch (message.type) {
          case "print":
            return request.print(message.text);
          case "call":
            request.recording?.add(message.readings ?? []);
            return calls.add(async () => {
              const answer = await request.call(message.tool, message.arguments);
              if (this.alive) void this.#process.send({ type: "answer", id: message.id, answer });
            });
          case "piece":
            room -= length;
            return room < 0 ? reject(resultTooLarge()) : lists.add(message.piece);
          case "returned": {
            lists.moveInto(message.result.json);
            const value = unpack(message.result, bufferBase64);
            this.#process.listener = undefined;
            const worn = ++this.#scriptsRun >= SCRIPT_LIMITS.scriptsPerInterpreter;
            if (worn || !message.reusable || !calls.idle) this.kill();
            // A call that the script did not await was still asked for.
            return calls.whenIdle(() => resolve(value));
          }
          case "failed":
            return reject(scriptError(message.message, message.line));
          case "out_of_memory":
            return reject(outOfMemory(this.#memoryMb));
        }
      },
    };
    this.#start(request).catch(reject);
  }

  async #start(request: ScriptRequest): Promise<void> {
    for (const piece of request.pieces ?? []) {
      await Promise.all([this.#process.send({ type: "piece", piece }), setImmediate()]);
      if (!this.alive) return;
    }
    await this.#process.send(await runMessage(request));
  }
}

async function runMessage({ code, input, artifacts, item, declared, recording }: ScriptRequest): Promise<RunMessage> {
  // Packing takes one step, so it is spared the values that need none of it, which may be large.
  const ready = new Map<unknown, Json | undefined>();
  for (const value of [item, ...Object.values(artifacts)])
    ready.set(value, await inTurns(asJsonInSteps(value, MAX_DEPTH)));
  const context = pack("ctx", { input, artifacts, item }, bufferBase64, (value) =>
    isExactNumber(value) ? value : ready.get(value),
  );
  // One over the limit, so that whoever shows the prints can tell that some were left out.
  return {
    type: "run",
    code,
    context,
    declared,
    printLimit: SCRIPT_LIMITS.printedChars + 1,
    readings: recording?.earlier,
  };
}
