import { describe, JavaScriptRunner, SCRIPT_NAME } from "./javascript-runner.ts";

type Encoding = "base64" | "utf8";

/** Everything that code inside QuickJS can ask of the process around it. */
interface Bridge {
  sendLine(line: string): void;
  /** Makes `code` importable under `name`. */
  define(name: string, code: string): void;
  toQuotedText(bytes: ArrayBufferLike, encoding: Encoding): string;
  fromQuotedText(quoted: string, encoding: Encoding): ArrayBuffer;
}

/** Runs inside QuickJS. */
export function startGuest(bridge: Bridge): JavaScriptRunner {
  function toText(bytes: Uint8Array | ArrayBuffer, encoding: Encoding): string {
    return JSON.parse(bridge.toQuotedText(new Uint8Array(bytes).buffer, encoding));
  }

  function toBytes(text: string, encoding: Encoding): Uint8Array {
    return new Uint8Array(bridge.fromQuotedText(JSON.stringify(text), encoding));
  }

  let loads = 0;
  const runner = new JavaScriptRunner({
    base64: {
      encode: (bytes) => toText(bytes, "base64"),
      decode: (text) => toBytes(text, "base64"),
    },
    sendLine: bridge.sendLine,
    isQuiet: () => true,
    reportsRejections: false,
    load(code) {
      const name = `${++loads}-${SCRIPT_NAME}`;
      bridge.define(name, code);
      return import(name);
    },
  });

  function log(...values: unknown[]): void {
    runner.print(`${values.map(describe).join(" ")}\n`);
  }

  Object.assign(globalThis, {
    console: { log, info: log, warn: log, error: log, debug: log },
    TextEncoder: class {
      encode(text = ""): Uint8Array {
        return toBytes(text, "utf8");
      }
    },
    TextDecoder: class {
      constructor(label = "utf-8") {
        if (!/^utf-?8$/i.test(label)) throw new RangeError("This server's sandbox decodes only UTF-8.");
      }

      decode(bytes: Uint8Array | ArrayBuffer): string {
        return toText(bytes, "utf8").replace(/^\uFEFF/, "");
      }
    },
  });
  runner.start();
  return runner;
}
