import { describe, type Engine, JavaScriptRunner } from "./javascript-runner.ts";

// The runner as it lives beside a script, in QuickJS or in a realm of Node. The build makes one plain script of it.

type Encoding = "base64" | "utf8";

/** Everything that code inside QuickJS can ask of the process around it. */
interface QuickJsBridge {
  sendLine(line: string): void;
  /** The name under which the current script can be imported. */
  scriptName(): string;
  toQuotedText(bytes: ArrayBufferLike, encoding: Encoding): string;
  fromQuotedText(quoted: string, encoding: Encoding): ArrayBuffer;
}

/** Everything that code inside a realm can ask of Node. None of them may give back an object of Node's. */
export interface RealmBridge {
  sendLine(line: string): void;
  format(...values: unknown[]): string;
  toBase64(bytes: Uint8Array): string;
  /** Gives the number of bytes. */
  fromBase64(text: string, into?: Uint8Array): number;
  /** The current script, as a function of the realm. */
  script(): Engine["load"];
}

export function startInRealm(bridge: RealmBridge): JavaScriptRunner {
  /** An error made by Node would lead to Node's own globals through its constructor, so only its words pass. */
  function guarded<Value>(call: () => Value): Value {
    try {
      return call();
    } catch (error) {
      // @ts-expect-error Any function that could narrow it is one that the script could have replaced.
      throw new RangeError(error?.message);
    }
  }

  const runner = new JavaScriptRunner({
    base64: {
      encode: (bytes) => guarded(() => bridge.toBase64(bytes)),
      decode(text): Uint8Array {
        const bytes = new Uint8Array(guarded(() => bridge.fromBase64(text)));
        guarded(() => bridge.fromBase64(text, bytes));
        return bytes;
      },
    },
    sendLine: (line) => guarded(() => bridge.sendLine(line)),
    isQuiet: () => true,
    reportsRejections: true,
    load: () => guarded(() => bridge.script())(),
  });
  installConsole((...values) => runner.print(`${guarded(() => bridge.format(...values))}\n`));
  return runner;
}

function installConsole(log: (...values: unknown[]) => void): void {
  Object.assign(globalThis, { console: { log, info: log, warn: log, error: log, debug: log } });
}

export function startInQuickJs(bridge: QuickJsBridge): JavaScriptRunner {
  function toText(bytes: Uint8Array | ArrayBuffer, encoding: Encoding): string {
    return JSON.parse(bridge.toQuotedText(new Uint8Array(bytes).buffer, encoding));
  }

  function toBytes(text: string, encoding: Encoding): Uint8Array {
    return new Uint8Array(bridge.fromQuotedText(JSON.stringify(text), encoding));
  }

  const runner = new JavaScriptRunner({
    base64: {
      encode: (bytes) => toText(bytes, "base64"),
      decode: (text) => toBytes(text, "base64"),
    },
    sendLine: bridge.sendLine,
    isQuiet: () => true,
    reportsRejections: false,
    load: () => import(bridge.scriptName()),
  });

  installConsole((...values) => runner.print(`${values.map(describe).join(" ")}\n`));
  Object.assign(globalThis, {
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
  return runner;
}
