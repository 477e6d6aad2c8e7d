import type { HostMessage, RunMessage, RunnerMessage, ToolAnswer } from "../protocol.ts";
import { markBigInt, readMessage, teachJsonBigInts, writeMessage } from "./exact-numbers.ts";
import { type Base64, type Packed, pack, unpack } from "./packed.ts";
import { type TablePart, TableReader, takePieces } from "./pieces.ts";
import { type Reading, Recording } from "./recording.ts";

/** The name under which the author's code appears in a stack. */
export const SCRIPT_NAME = "author-script.js";

/** What differs between Node, a realm and QuickJS. This file runs in all, so it uses nothing but the language. */
export interface Engine {
  base64: Base64;
  sendLine(line: string): void;
  /** Evaluates the script that the host sent last. */
  load(): Promise<{ default?: unknown }>;
  /** Whether the script left nothing running that could act during the next one. */
  isQuiet(): boolean;
  /** Takes over the random sources that it has beyond the language's. */
  recordRandom?(recording: Recording): void;
  /** Whether it calls `fail` for a rejected promise that nothing awaits. */
  reportsRejections: boolean;
}

const { parse } = JSON;
const NO_ENTRY = "It has no function to run. Begin it with: export default async function (ctx) { … }";
const STALLED = "It is waiting for a promise that nothing can settle.";
const AUTHOR_FRAME = /author-script\.js:(\d+)/;
const ALLOCATION_FAILED = /^Array buffer allocation failed|^Failed to allocate memory/;

/** Runs one script at a time for the host. */
export class JavaScriptRunner {
  readonly #engine: Engine;
  readonly #calls = new Map<number, (answer: ToolAnswer) => void>();
  readonly #tables = new Map<string, TableReader>();
  #lastCallId = 0;
  #printBudget = 0;
  #running = false;
  #recording: Recording | undefined;
  /** The result of a script that has returned while calls of its own are under way. */
  #result: Packed | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    teachJsonBigInts();
  }

  /** False while only the script's own work can move it on. */
  get waitsForHost(): boolean {
    return !this.#running || this.#calls.size > 0;
  }

  /** True while it only waits for the calls that the script left under way. */
  get hasReturned(): boolean {
    return this.#result !== undefined;
  }

  receive(line: string): void {
    // A table's numbers are inside its text, so it is spared the search for long ones.
    if (line.startsWith('{"type":"table"')) {
      const part: TablePart = parse(line);
      const table = this.#tables.get(part.key) ?? new TableReader();
      this.#tables.set(part.key, table);
      table.add(part);
      return;
    }
    const message = readMessage<Exclude<HostMessage, { type: "script" | "table" }>>(line);
    if (message.type === "run") {
      this.#run(message).catch((error: unknown) => this.fail(error));
      return;
    }
    this.#calls.get(message.id)?.(message.answer);
    this.#calls.delete(message.id);
  }

  print(text: string): void {
    if (this.#printBudget <= 0) return;
    this.#send({ type: "print", text: text.slice(0, this.#printBudget) });
    this.#printBudget -= text.length;
  }

  /** The engine has done all that the last message set off. */
  settled(): void {
    if (!this.#result || this.#calls.size > 0) return;
    this.#finish(this.#result, false);
  }

  /** The engine has run out of things to do. */
  drained(): void {
    this.settled();
    if (!this.waitsForHost) this.fail(STALLED);
  }

  fail(thrown: unknown): void {
    if (thrown instanceof RangeError && ALLOCATION_FAILED.test(thrown.message)) {
      this.#send({ type: "out_of_memory" });
      return;
    }
    const line = thrown instanceof Error ? AUTHOR_FRAME.exec(thrown.stack ?? "")?.[1] : undefined;
    this.#send({ type: "failed", message: describe(thrown), line: line ? Number(line) : null });
  }

  async #run({ context, declared, printLimit, readings }: RunMessage): Promise<void> {
    const { base64 } = this.#engine;
    this.#running = true;
    this.#printBudget = printLimit;
    if (readings) this.#record(readings);
    const { default: main } = await this.#engine.load();
    if (typeof main !== "function") return this.fail(NO_ENTRY);
    const ctx = Object.assign({ call: this.#call.bind(this) }, unpack(context, base64));
    for (const [key, { rows }] of this.#tables) Reflect.set(Reflect.get(ctx, "artifacts"), key, rows);
    this.#tables.clear();
    if (declared) {
      refuseUndeclared(Reflect.get(ctx, "input"), declared.input, "The form has no field");
      refuseUndeclared(Reflect.get(ctx, "artifacts"), declared.artifacts, "The stage has no port");
      refuseUndeclared(Reflect.get(ctx, "vars") ?? {}, [], "The workspace has no variable");
    }
    const result = pack("result", await main(ctx), base64, markBigInt);
    // What it did not await, as in `rows.forEach(async …)`, may lead to more calls, or fail.
    if (this.#calls.size > 0) this.#result = result;
    else this.#finish(result, this.#engine.isQuiet());
  }

  #finish(result: Packed, reusable: boolean): void {
    for (const piece of takePieces(result.json)) this.#send({ type: "piece", piece });
    this.#running = false;
    this.#result = undefined;
    this.#send({ type: "returned", result, reusable });
  }

  #record(earlier: Reading[]): void {
    if (!this.#recording) {
      this.#recording = new Recording();
      this.#engine.recordRandom?.(this.#recording);
      this.#recording.install();
    }
    this.#recording.start(earlier);
  }

  async #call(tool: unknown, args: unknown = {}): Promise<unknown> {
    // Made now, while the author's line is on the stack.
    const failure = new Error();
    const json = withFiles(pack("arguments", args, this.#engine.base64, markBigInt));
    const id = ++this.#lastCallId;
    const answer = await new Promise<ToolAnswer>((resolve) => {
      this.#calls.set(id, resolve);
      this.#send({ type: "call", id, tool: String(tool), arguments: json, readings: this.#recording?.take() });
    });
    if ("value" in answer) return answer.value;
    Object.assign(failure, { name: "ToolError", message: answer.error });
    if (this.#result && !this.#engine.reportsRejections) this.fail(failure);
    throw failure;
  }

  #send(message: RunnerMessage): void {
    this.#engine.sendLine(writeMessage(message));
  }
}

/** What `await`, `Array.from` and Node's printing look for in any object. */
const PROBED = ["then", "length", "href", "inspect"];

/**
 * Makes reading an id that is not declared throw, where it would give `undefined`. The trap is in the prototype, so the
 * object itself stays one that can be cloned, and `in` still asks without harm.
 */
function refuseUndeclared(values: object, declared: string[], refusal: string): void {
  const get = (plain: object, key: string | symbol, receiver: unknown): unknown => {
    const isId = typeof key === "string" && /^[a-z][a-z0-9_]*$/.test(key) && !(key in plain);
    if (isId && !declared.includes(key) && !PROBED.includes(key)) throw new ReferenceError(`${refusal} "${key}".`);
    return Reflect.get(plain, key, receiver);
  };
  Object.setPrototypeOf(values, new Proxy({}, { get }));
}

/** A script holds a file as `{ name, mime, bytes }`, and a tool takes it as `{ name, mime, base64 }`. */
function withFiles({ json, bytes }: Packed): Packed["json"] {
  for (const { path, base64 } of bytes) {
    const file = Object(path.slice(0, -1).reduce<unknown>((holder, key) => Reflect.get(Object(holder), key), json));
    if (path.at(-1) !== "bytes" || typeof file.name !== "string")
      throw new TypeError("A tool's arguments can hold bytes only in a file: { name, mime, bytes }.");
    delete file.bytes;
    Object.assign(file, { mime: file.mime ?? "application/octet-stream", base64 });
  }
  return json;
}

/** Any value as one piece of text, for an error message or a print. */
export function describe(value: unknown): string {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}
