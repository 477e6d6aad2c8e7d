import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type JSONRPCMessage, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { markText, unmarkText } from "../../../shared/json.ts";
import type { Fetch } from "../../platform/outbound/index.ts";
import { readLines } from "../../platform/sandbox/index.ts";

// The SDK's transports read and write JSON themselves, and so round a long number. Above these two, an exact number is
// marked: see `markValue` and `unmarkValue`.

const GRACE_MS = 2000;
/** The fields of a server-sent event that hold no JSON. */
const NOT_DATA = /^(id|retry|event):/;

export function withExactNumbers(fetch: Fetch): Fetch {
  return async (url, init) => {
    const response = await fetch(url, typeof init?.body === "string" ? { ...init, body: unmarkText(init.body) } : init);
    if (!response.ok || !response.body) return response;
    const text = response.body.pipeThrough(new TextDecoderStream());
    return new Response(text.pipeThrough(markLines()).pipeThrough(new TextEncoderStream()), response);
  };
}

/** No JSON string holds a line break, so this serves a JSON reply and a stream of events alike. */
function markLines(): TransformStream<string, string> {
  const mark = (lines: string): string =>
    lines.replace(/[^\r\n]+/g, (line) => (NOT_DATA.test(line) ? line : markText(line)));
  let rest = "";
  return new TransformStream({
    transform(text, stream): void {
      const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
      if (end > 0) stream.enqueue(mark(rest + text.slice(0, end)));
      rest = (end > 0 ? "" : rest) + text.slice(end);
    },
    flush: (stream) => stream.enqueue(mark(rest)),
  });
}

export interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** MCP's stdio transport: a program that reads and writes one message a line. */
export class ProgramTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #program: Program;
  readonly #onStderr: (text: string) => void;
  #child: ChildProcessWithoutNullStreams | undefined;

  constructor(program: Program, onStderr: (text: string) => void) {
    this.#program = program;
    this.#onStderr = onStderr;
  }

  async start(): Promise<void> {
    const { command, args, env } = this.#program;
    // The default is only HOME, LOGNAME, PATH, SHELL, TERM and USER.
    const child = spawn(command, args, { cwd: tmpdir(), env: { ...getDefaultEnvironment(), ...env } });
    this.#child = child;
    for (const source of [child, child.stdin, child.stdout])
      source.on("error", (error: Error) => this.onerror?.(error));
    child.on("close", () => {
      this.#child = undefined;
      this.onclose?.();
    });
    child.stderr.setEncoding("utf8").on("data", this.#onStderr);
    const limit = { bytes: STDIO_DEFAULT_MAX_BUFFER_SIZE, onExceeded: () => void this.close() };
    readLines(child.stdout, (line) => this.#receive(line), limit);
    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const stdin = this.#child?.stdin;
    if (!stdin) throw new Error("Not connected");
    await new Promise((resolve) => stdin.write(`${unmarkText(JSON.stringify(message))}\n`, resolve));
  }

  /** In the order that the protocol asks for: the end of its input, then SIGTERM, then SIGKILL. */
  async close(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    this.#child = undefined;
    child.stdin.end();
    for (const next of ["SIGTERM", "SIGKILL"] as const) {
      const closed = once(child, "close", { signal: AbortSignal.timeout(GRACE_MS) });
      if (await closed.catch(() => undefined)) return;
      child.kill(next);
    }
  }

  #receive(line: string): void {
    try {
      this.onmessage?.(JSONRPCMessageSchema.parse(JSON.parse(markText(line))));
    } catch {
      // Many servers log to their output as well.
    }
  }
}
