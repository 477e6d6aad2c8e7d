import { readFileSync } from "node:fs";
import { newQuickJSWASMModule, newVariant, type QuickJSHandle, RELEASE_SYNC, Scope } from "quickjs-emscripten";
import type { RunnerMessage } from "../protocol.ts";
import { send, sendLine, serve } from "./channel.ts";
import { SCRIPT_NAME } from "./javascript-runner.ts";

const PAGES_PER_MB = 16;
/** The WebAssembly build asks for this much at the start. */
const INITIAL_MB = 16;
const STACK_BYTES = 1024 * 1024;
const GUEST = `${readFileSync(new URL("guest.bundle.js", import.meta.url), "utf8")}; return guest;`;

function endWith(message: RunnerMessage): never {
  send(message);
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
const quickJs = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }));
const server = process.ppid;
let script = { name: "", code: "" };
let loads = 0;

/** A runtime shares no object, module or job with another. */
function openRuntime(): { receive(line: string): void; close(): void } {
  const scope = new Scope();
  const runtime = scope.manage(quickJs.newRuntime());
  runtime.setMaxStackSize(STACK_BYTES);
  // A busy script never lets this process see the channel close.
  runtime.setInterruptHandler(() => process.ppid !== server && process.exit());
  runtime.setModuleLoader((name) =>
    name === script.name
      ? script.code
      : { error: new Error(`"${name}" cannot be imported. This server's sandbox runs plain JavaScript only.`) },
  );
  const vm = scope.manage(runtime.newContext());

  const encodingOf = (handle: QuickJSHandle): BufferEncoding => (vm.getString(handle) === "base64" ? "base64" : "utf8");
  /** Text crosses as JSON, because a bare string would end at its first NUL. */
  const textOf = (handle: QuickJSHandle): string => String(JSON.parse(vm.getString(handle)));
  const functions: Record<string, (first: QuickJSHandle, second: QuickJSHandle) => QuickJSHandle | undefined> = {
    sendLine: (line) => void sendLine(vm.getString(line)),
    scriptName: () => vm.newString(script.name),
    toQuotedText: (bytes, encoding) => {
      const text = vm.getArrayBuffer(bytes).consume(({ value }) => Buffer.from(value).toString(encodingOf(encoding)));
      return vm.newString(JSON.stringify(text));
    },
    fromQuotedText: (text, encoding) =>
      vm.newArrayBuffer(new Uint8Array(Buffer.from(textOf(text), encodingOf(encoding))).buffer),
  };

  const bridge = scope.manage(vm.newObject());
  for (const [name, implementation] of Object.entries(functions))
    vm.setProp(bridge, name, scope.manage(vm.newFunction(name, implementation)));
  const guest = scope.manage(vm.evalCode(`(() => { "use strict"; ${GUEST} })()`, "guest.js").unwrap());
  const runner = scope.manage(vm.callMethod(guest, "startInQuickJs", [bridge]).unwrap());
  return {
    receive(line): void {
      vm.newString(line).consume((text) => vm.callMethod(runner, "receive", [text]).unwrap().dispose());
      runtime.executePendingJobs().unwrap();
      vm.callMethod(runner, "drained").unwrap().dispose();
    },
    close: () => scope.dispose(),
  };
}

let current = openRuntime();

serve({
  script(code): void {
    script = { name: `${++loads}-${SCRIPT_NAME}`, code };
  },
  line(line): void {
    try {
      current.receive(line);
    } catch (error) {
      endWith({ type: "failed", message: String(error), line: null });
    }
  },
  reset(): void {
    current.close();
    current = openRuntime();
  },
});
