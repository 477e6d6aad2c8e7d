import { expect, onTestFinished, test } from "vitest";
import { ExactNumber, stringifyJson } from "../../../shared/json.ts";
import { startStandIn } from "../testing/stand-in.ts";
import { McpConnection } from "./connection.ts";

const ID = "8412630095517730451";

/** A server in a language that has long integers: it copies a call's arguments as text. */
function answer(line: string): string | undefined {
  const { id, method, params } = JSON.parse(line);
  const schema = '{"type":"object","properties":{"parcel":{"maximum":9223372036854775807}}}';
  const results = {
    initialize: `{"protocolVersion":"${params?.protocolVersion}","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}`,
    "tools/list": `{"tools":[{"name":"echo","inputSchema":${schema},"outputSchema":${schema}}]}`,
    "tools/call": `{"content":[],"structuredContent":${/"arguments":(\{.*?\})/.exec(line)?.[1]}}`,
  };
  return id === undefined ? undefined : `{"jsonrpc":"2.0","id":${id},"result":${results[method]}}`;
}

const outside = await startStandIn();
for (const [path, type, frame] of [
  ["/json", "application/json", (text) => text],
  ["/events", "text/event-stream", (text) => `id: ${ID}\r\ndata: ${text}\r\n\r\n`],
]) {
  outside.on(path, ({ body }) => {
    const text = answer(body);
    return text ? { headers: { "content-type": type }, body: frame(text) } : { status: 202 };
  });
}
const program = `require("readline").createInterface(process.stdin).on("line", (line) => console.log((${answer})(line) ?? ""))`;

test.each([
  ["a program", { transport: "stdio", command: process.execPath, args: ["-e", program], env: {} }],
  ["JSON replies", { transport: "http", url: `${outside.url}/json`, fetch }],
  ["a stream of events", { transport: "http", url: `${outside.url}/events`, fetch }],
])("a long number goes out and comes back whole over %s", async (_name, route) => {
  const connection = new McpConnection(route);
  onTestFinished(() => connection.close());
  await connection.open();
  const { signal } = new AbortController();
  expect(stringifyJson(await connection.listTools(signal))).toContain('"maximum":9223372036854775807');
  const body = { parcel: new ExactNumber(ID), text: ID };
  expect(await connection.call("echo", body, signal)).toStrictEqual({ status: "ok", value: { body } });
});
