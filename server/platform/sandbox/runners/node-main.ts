import { spawnSync } from "node:child_process";
import { bufferBase64 } from "./buffer-base64.ts";
import { receiveLines, sendLine } from "./channel.ts";
import { JavaScriptRunner, SCRIPT_NAME } from "./javascript-runner.ts";
import { recordNodeRandom } from "./node-random.ts";

let loads = 0;

async function load(code: string): Promise<{ default?: unknown }> {
  // The count defeats the module cache, so that top-level variables start afresh for each item.
  const source = `${code}\n// ${++loads}\n//# sourceURL=${SCRIPT_NAME}`;
  try {
    return await import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`);
  } catch (error) {
    throw error instanceof Error ? explainLoadError(error, code) : error;
  }
}

function explainLoadError(error: Error, code: string): Error {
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

function isQuiet(): boolean {
  return process.getActiveResourcesInfo().every((resource) => resource === "PipeWrap");
}

/** The channel keeps this process alive only while an answer is due, so `beforeExit` reveals a stalled script. */
function holdChannel(): void {
  if (runner.waitsForHost) channel.ref();
  else channel.unref();
}

const runner = new JavaScriptRunner({
  base64: bufferBase64,
  load,
  isQuiet,
  reportsRejections: true,
  recordRandom: recordNodeRandom,
  sendLine(line) {
    sendLine(line);
    holdChannel();
  },
});
const channel = receiveLines((line) => {
  runner.receive(line);
  holdChannel();
  if (runner.hasReturned) setImmediate(() => runner.settled());
});

// Prints share the channel with the result, so none of them can arrive after it.
for (const stream of [process.stdout, process.stderr]) {
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    runner.print(typeof chunk === "string" ? chunk : Buffer.from(chunk).toString());
    const callback = rest.at(-1);
    if (typeof callback === "function") queueMicrotask(() => callback());
    return true;
  };
}

Error.stackTraceLimit = 50;
process.on("beforeExit", () => runner.drained());
process.on("uncaughtException", (error) => runner.fail(error));
process.on("unhandledRejection", (reason) => runner.fail(reason));
runner.start();
