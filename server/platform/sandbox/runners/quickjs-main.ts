import { readFileSync } from "node:fs";
import { newQuickJSWASMModule, newVariant, type QuickJSHandle, RELEASE_SYNC } from "quickjs-emscripten";
import type { RunnerMessage } from "../protocol.ts";
import { receiveLines, sendLine } from "./channel.ts";

const PAGES_PER_MB = 16;
/** The WebAssembly build asks for this much at the start. */
const INITIAL_MB = 16;
const STACK_BYTES = 1024 * 1024;
const GUEST_MODULES = [
  "quickjs-guest.js",
  "javascript-runner.js",
  "exact-numbers.js",
  "packed.js",
  "pieces.js",
  "recording.js",
];

function endWith(message: RunnerMessage): never {
  sendLine(JSON.stringify(message));
  process.exit(1);
}

/** QuickJS's own memory limit does not hold, and once memory is gone it cannot even make an error. */
class CappedMemory extends WebAssembly.Memory {
  override grow(pages: number): number {
    try {
      return super.grow(pages);
    } catch {
      return endWith({ type: "out_of_memory" });
    }
  }
}

const memoryMb = Number(process.argv[2]);
const wasmMemory = new CappedMemory({ initial: INITIAL_MB * PAGES_PER_MB, maximum: memoryMb * PAGES_PER_MB });
const runtime = (await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }))).newRuntime();
const modules = new Map(GUEST_MODULES.map((name) => [name, readFileSync(new URL(name, import.meta.url), "utf8")]));
const server = process.ppid;

runtime.setMaxStackSize(STACK_BYTES);
// A busy script never lets this process see the channel close.
runtime.setInterruptHandler(() => process.ppid !== server && process.exit());
runtime.setModuleLoader(
  (name) =>
    modules.get(name) ?? {
      error: new Error(`"${name}" cannot be imported. This server's sandbox runs plain JavaScript only.`),
    },
);

const vm = runtime.newContext();

function encodingOf(handle: QuickJSHandle): BufferEncoding {
  return vm.getString(handle) === "base64" ? "base64" : "utf8";
}

/** Text crosses as JSON, because a bare string would end at its first NUL. */
function textOf(handle: QuickJSHandle): string {
  return String(JSON.parse(vm.getString(handle)));
}

const bridgeFunctions: Record<string, (first: QuickJSHandle, second: QuickJSHandle) => QuickJSHandle | undefined> = {
  sendLine: (line) => void sendLine(vm.getString(line)),
  define: (name, code) => void modules.set(vm.getString(name), vm.getString(code)),
  toQuotedText: (bytes, encoding) => {
    const text = vm.getArrayBuffer(bytes).consume(({ value }) => Buffer.from(value).toString(encodingOf(encoding)));
    return vm.newString(JSON.stringify(text));
  },
  fromQuotedText: (text, encoding) =>
    vm.newArrayBuffer(new Uint8Array(Buffer.from(textOf(text), encodingOf(encoding))).buffer),
};

const bridge = vm.newObject();
for (const [name, implementation] of Object.entries(bridgeFunctions)) {
  vm.setProp(bridge, name, vm.newFunction(name, implementation));
}
const guest = vm.evalCode('export * from "quickjs-guest.js";', "main.js", { type: "module" }).unwrap();
const runner = vm.callMethod(guest, "startGuest", [bridge]).unwrap();

receiveLines((line) => {
  try {
    vm.newString(line).consume((text) => vm.callMethod(runner, "receive", [text]).unwrap().dispose());
    runtime.executePendingJobs().unwrap();
    vm.callMethod(runner, "drained").unwrap().dispose();
  } catch (error) {
    endWith({ type: "failed", message: String(error), line: null });
  }
});
