import { spawnSync } from "node:child_process";
import type { Script } from "node:vm";
import { bufferBase64 } from "./buffer-base64.ts";
import { send, sendLine, serve } from "./channel.ts";
import { JavaScriptRunner, SCRIPT_NAME } from "./javascript-runner.ts";
import { compileForRealm, openRealm } from "./realm.ts";
import type { Recording } from "./recording.ts";

// A script that needs only the language runs in a realm, which the next run gets anew. Any other runs among Node's own
// globals. What it did to those, to Node's modules or to the jail cannot be undone, so the process is then spent.

let code = "";
let compiled: Script | undefined;
let loads = 0;
let inRealm = openRealm(sendAndHold, () => compiled);
let inNode: JavaScriptRunner | undefined;
let runner = inRealm;

const { messages, resets } = serve({
  script(next): void {
    code = next;
    compiled = compileForRealm(code);
    if (!compiled) inNode ??= openNode();
    runner = compiled || !inNode ? inRealm : inNode;
  },
  line(line): void {
    runner.receive(line);
    holdChannel();
    if (runner.hasReturned) setImmediate(() => runner.settled());
  },
  reset(): void {
    inRealm = openRealm(sendAndHold, () => compiled);
    runner = inRealm;
  },
});

process.on("beforeExit", () => runner.drained());
process.on("uncaughtException", fail);
process.on("unhandledRejection", fail);

function fail(thrown: unknown): void {
  spend();
  runner.fail(thrown);
}

function spend(): void {
  resets.destroy();
  send({ type: "spent" });
}

function sendAndHold(line: string): void {
  sendLine(line);
  holdChannel();
}

/** The channel keeps this process alive only while an answer is due, so `beforeExit` reveals a stalled script. */
function holdChannel(): void {
  if (runner.waitsForHost) messages.ref();
  else messages.unref();
}

function openNode(): JavaScriptRunner {
  spend();
  Error.stackTraceLimit = 50;
  // Prints share the channel with the result, so none of them can arrive after it.
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      runner.print(typeof chunk === "string" ? chunk : Buffer.from(chunk).toString());
      const callback = rest.at(-1);
      if (typeof callback === "function") queueMicrotask(() => callback());
      return true;
    };
  }
  return new JavaScriptRunner({
    base64: bufferBase64,
    load: loadModule,
    isQuiet: () => process.getActiveResourcesInfo().every((resource) => resource === "PipeWrap"),
    reportsRejections: true,
    recordRandom: recordNodeRandom,
    sendLine: sendAndHold,
  });
}

async function loadModule(): Promise<{ default?: unknown }> {
  // The count defeats the module cache, so that top-level variables start afresh for each item.
  const source = `${code}\n// ${++loads}\n//# sourceURL=${SCRIPT_NAME}`;
  try {
    return await import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`);
  } catch (error) {
    throw error instanceof Error ? explainLoadError(error) : error;
  }
}

function explainLoadError(error: Error): Error {
  if (error.message.includes("data:text/javascript")) {
    const name = /["']([^"']+)["']/.exec(error.message)?.[1] ?? "a package";
    return new Error(`"${name}" cannot be imported. Only Node's built-in modules are available.`);
  }
  if (error instanceof SyntaxError) {
    // A module's syntax error carries no position that code can read; Node only prints it.
    const check = spawnSync(process.execPath, ["--input-type=module", "--check"], { input: code, encoding: "utf8" });
    const line = /^\[stdin\]:(\d+)/.exec(check.stderr ?? "")?.[1];
    if (line) error.stack = `${SCRIPT_NAME}:${line}`;
  }
  return error;
}

/** Enough for any id, token or key. */
const MOST_BYTES = 512;

/** Takes over Node's random sources. What they give is still the system's randomness, only kept. */
function recordNodeRandom(recording: Recording): void {
  // Loaded only for a script that has tools, since it slows the start.
  const crypto = process.getBuiltinModule("node:crypto");
  const { randomBytes, randomInt, randomFillSync, randomUUID, webcrypto } = crypto;
  const getRandomValues = webcrypto.getRandomValues.bind(webcrypto);

  function recorded<T>(filled: T): T {
    if (!ArrayBuffer.isView(filled) || filled.byteLength > MOST_BYTES) return filled;
    const bytes = Buffer.from(filled.buffer, filled.byteOffset, filled.byteLength);
    bytes.write(String(recording.read(`bytes:${bytes.length}`, () => bytes.toString("base64"))), "base64");
    return filled;
  }

  /** A call with a callback returns nothing, and is left as it is. */
  function wrap(native: (...args: never[]) => unknown, name: string): (...args: unknown[]) => unknown {
    return (...args) => {
      const live: unknown = Reflect.apply(native, crypto, args);
      if (typeof live === "number") return recording.read(`${name}:${args}`, () => live);
      return typeof live === "string" ? recording.read(name, () => live) : recorded(live);
    };
  }

  Object.assign(crypto, {
    randomBytes: wrap(randomBytes, "bytes"),
    randomFillSync: wrap(randomFillSync, "bytes"),
    randomInt: wrap(randomInt, "int"),
    randomUUID: wrap(randomUUID, "uuid"),
  });
  Object.assign(webcrypto, { getRandomValues: wrap(getRandomValues, "bytes"), randomUUID: wrap(randomUUID, "uuid") });
  process.getBuiltinModule("node:module").syncBuiltinESMExports();
}
