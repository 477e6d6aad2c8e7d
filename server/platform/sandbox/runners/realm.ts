import { readFileSync } from "node:fs";
import { formatWithOptions } from "node:util";
import { setFlagsFromString } from "node:v8";
import { constants, createContext, runInNewContext, Script } from "node:vm";
import { bufferBase64 } from "./buffer-base64.ts";
import type { RealmBridge } from "./guest.ts";
import { type JavaScriptRunner, SCRIPT_NAME } from "./javascript-runner.ts";

/**
 * The parts of the language that a realm lacks. With the first four, code could run after its run has ended. With the
 * last, it could get hold of one of Node's objects while Node prints one of its own.
 */
const WITHHELD = ["Atomics", "SharedArrayBuffer", "FinalizationRegistry", "WebAssembly", "Proxy"];

const LANGUAGE: string[] = runInNewContext("Object.getOwnPropertyNames(globalThis)");
const NODE_ONLY = Object.getOwnPropertyNames(globalThis).filter((name) => !LANGUAGE.includes(name));
const NAMES = [...NODE_ONLY, ...WITHHELD, "import", "globalThis", "eval", "Function"];

/** It also matches in comments and strings, which costs only speed. What it misses is absent, and so throws. */
const NEEDS_NODE = new RegExp(
  [
    `(?<![^.]\\.)\\b(?:${NAMES.join("|")})\\b`,
    "\\bconsole\\b(?!\\.(?:log|info|warn|error|debug)\\b)",
    "\\.constructor\\b|prepareStackTrace|nodejs\\.",
  ].join("|"),
);

const ENTRY = "$default$";
const EXPORTED_FUNCTION = /\bexport +default +((?:async +)?function *)(?:([\w$]+) *)?\(/;
const EXPORTED_VALUE = /\bexport +default(?= +(?!class\b|function\b|async\s*(?:function\b|\/))[\w$(])/;

const SET_UP = new Script(`"use strict"; ((Proxy) => {
  ${readFileSync(new URL("guest.bundle.js", import.meta.url), "utf8")}
  for (const name of ${JSON.stringify(WITHHELD)}) delete globalThis[name];
  // Node would call this hook with objects of its own.
  Object.defineProperty(Error, "prepareStackTrace", { value: undefined });
  Object.defineProperty(globalThis, "Error", { writable: false, configurable: false });
  Error.stackTraceLimit = 50;
  return guest.startInRealm;
})(Proxy)`);

const MOST_COMPILED = 200;
const compiled = new Map<string, Script | undefined>();

/**
 * A script that needs only the language, compiled for any realm. It becomes a function because Node 20 never frees a
 * realm in which a module was evaluated. Lines keep their numbers.
 */
export function compileForRealm(code: string): Script | undefined {
  if (compiled.size >= MOST_COMPILED) compiled.clear();
  if (!compiled.has(code)) compiled.set(code, compile(code));
  return compiled.get(code);
}

function compile(code: string): Script | undefined {
  if (NEEDS_NODE.test(code)) return undefined;
  const declaration = EXPORTED_FUNCTION.exec(code);
  const name = declaration?.[2] ?? ENTRY;
  const body = declaration
    ? code.replace(EXPORTED_FUNCTION, () => `${declaration[1]} ${name}(`)
    : code.replace(EXPORTED_VALUE, () => `const ${name} =`);
  // With a second one, the first may be inside a string.
  if (body === code || /\bexport\s+default\b/.test(body)) return undefined;
  try {
    const source = `"use strict"; (async () => {${body}\n;return { default: typeof ${name} === "function" && ${name} }; })`;
    return new Script(source, { filename: SCRIPT_NAME });
  } catch {
    // It has other exports, or a syntax error, which Node describes better in a module.
    return undefined;
  }
}

/** A new set of the language's globals, which holds no object of Node's. Dropping it drops all that scripts did. */
export function openRealm(sendLine: (line: string) => void, script: () => Script | undefined): JavaScriptRunner {
  collectOldRealms();
  const realm = createContext(constants.DONT_CONTEXTIFY, { codeGeneration: { strings: false, wasm: false } });
  const bridge: RealmBridge = {
    sendLine,
    format: (...values) => formatWithOptions({ customInspect: false }, ...values),
    toBase64: bufferBase64.encode,
    fromBase64: (text, into) =>
      into ? Buffer.from(into.buffer).write(text, "base64") : Buffer.byteLength(text, "base64"),
    script: () => script()?.runInContext(realm),
  };
  return SET_UP.runInContext(realm)(bridge);
}

const REALMS_A_COLLECTION = 25;
let opened = 0;
let collect: (() => void) | undefined;

/** Left to itself, V8 lets up to 100 MB of them gather in each jail. */
function collectOldRealms(): void {
  if (++opened % REALMS_A_COLLECTION !== 0) return;
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("gc");
    setFlagsFromString("--no-expose-gc");
  }
  collect?.();
}
