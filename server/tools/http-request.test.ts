import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../shared/json.ts";
import type { ToolOutcome } from "../kernel/tool.ts";
import { httpRequestTool } from "./http-request.ts";
import { type LoopbackServer, type Respond, startLoopbackServer as serve } from "./testing/loopback-server.ts";

const RULES = { allowHosts: [], maxBodyMb: 1, timeoutMs: 30_000 };
const TOO_LARGE = Buffer.alloc(2 * 1024 * 1024, "x");

function send(
  allowed: LoopbackServer[],
  args: JsonObject,
  { signal = new AbortController().signal, timeoutMs = RULES.timeoutMs } = {},
): Promise<ToolOutcome> {
  const tool = httpRequestTool({ ...RULES, timeoutMs, allowHosts: allowed.map((server) => server.host) });
  return tool.call({
    arguments: { url: allowed[0]?.url ?? "", ...args },
    key: "key-1",
    signal,
    principal: { userId: null, runId: null, appId: null, privateHosts: true },
    ports: () => ({}),
  });
}

function answer(status: number, headers: Record<string, string> = {}, body: string | Buffer = ""): Respond {
  return (_request, response) => response.writeHead(status, headers).end(body);
}

function saying(status: ToolOutcome["status"], message: RegExp): object {
  return { status, message: expect.stringMatching(message) };
}

describe("a request", () => {
  it("is a read unless its method writes", () => {
    const { effect } = httpRequestTool(RULES);
    expect(effect({}, { idempotent: true })).toBe("read");
    expect(effect({ method: "HEAD" }, { idempotent: false })).toBe("read");
    expect(effect({ method: "DELETE" }, { idempotent: false })).toBe("write");
    expect(effect({ method: "POST" }, { idempotent: true })).toBe("idempotent");
  });

  it("carries the key on a write only, and sends an object as JSON", async () => {
    const server = await serve(answer(200));
    await send([server], { body: {} });
    await send([server], { method: "POST", body: { name: "季" }, headers: { "X-Count": 2, "Content-Length": 1 } });
    expect(server.requests[0]).toMatchObject({ method: "GET", body: "" });
    expect(server.requests[0]?.headers).not.toHaveProperty("idempotency-key");
    expect(server.requests[1]).toMatchObject({
      body: '{"name":"季"}',
      headers: { "idempotency-key": "key-1", "content-type": "application/json", "x-count": "2" },
    });
  });

  it("sends a file as its bytes", async () => {
    const server = await serve(answer(200));
    await send([server], { method: "PUT", body: { name: "a.csv", mime: "text/csv", base64: btoa("a,b") } });
    expect(server.requests).toMatchObject([{ body: "a,b", headers: { "content-type": "text/csv" } }]);
  });

  it.each<[JsonObject, RegExp]>([
    [{ url: "orders" }, /not a web address/],
    [{ body: "text" }, /GET request has no body/],
    [{ method: "POST", headers: { note: "a\r\nx-extra: 1" } }, /not sent: invalid note header/],
  ])("is not sent with %j", async (args, message) => {
    const server = await serve(answer(200));
    expect(await send([server], args)).toMatchObject(saying("failed", message));
    expect(server.requests).toEqual([]);
  });
});

it.each<[string, Record<string, string>, string | Buffer, JsonObject]>([
  ["parses JSON", { "content-type": "application/ld+json; charset=utf-8" }, '\ufeff{"a":1}', { body: { a: 1 } }],
  ["keeps broken JSON as text", { "content-type": "application/json" }, '{"a"', { body: '{"a"' }],
  ["decodes its charset", { "content-type": "text/csv; charset=windows-1252" }, Buffer.of(0x80, 0xe9), { body: "€é" }],
  ["is decompressed", { "content-encoding": "gzip" }, gzipSync("hello"), { body: "hello" }],
  ["keeps bytes", { "content-type": "image/png" }, Buffer.of(0x89, 0xff), { body: "if8=", encoding: "base64" }],
])("a response %s", async (_title, headers, body, value) => {
  const server = await serve(answer(200, headers, body));
  expect(await send([server], {})).toMatchObject({ status: "ok", value: { status: 200, headers, ...value } });
});

describe("the guard", () => {
  it.each(["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])(
    "refuses %s and names the setting",
    async (host) => {
      const server = await serve(answer(200));
      const outcome = await send([], { method: "POST", url: `http://${host}:${server.port}` });
      expect(outcome).toMatchObject(saying("failed", new RegExp(`:${server.port} to STAGECRAFT_ALLOW_HOSTS`)));
      expect(server.requests).toEqual([]);
    },
  );

  it("refuses other schemes", async () => {
    const server = await serve(answer(200));
    expect(await send([server], { url: `ftp://${server.host}` })).toMatchObject(
      saying("failed", /only http and https/),
    );
  });

  it("checks a redirect, and still reports the write before it", async () => {
    const hidden = await serve(answer(200));
    const server = await serve(answer(303, { location: hidden.url }));
    expect(await send([server], {})).toMatchObject(saying("failed", /STAGECRAFT_ALLOW_HOSTS/));
    expect(await send([server], { method: "POST" })).toMatchObject({ status: "ok", value: { status: 303 } });
    expect(hidden.requests).toEqual([]);
  });

  it("keeps credentials within their origin", async () => {
    const other = await serve(answer(200));
    const server = await serve(({ url }, response) =>
      response.writeHead(307, { location: url === "/" ? "/b" : other.url }).end(),
    );
    await send([server, other], {
      method: "PUT",
      body: "x",
      headers: { Authorization: "secret", "X-Api-Key": "secret" },
    });
    expect(server.requests[1]?.headers.authorization).toBe("secret");
    expect(other.requests).toMatchObject([{ method: "PUT", body: "x" }]);
    expect(JSON.stringify(other.requests)).not.toContain("secret");
  });

  it("gives up on a redirect loop", async () => {
    const server = await serve(answer(302, { location: "/" }));
    expect(await send([server], {})).toMatchObject(saying("failed", /more than 5 in a row/));
  });

  it("caps a body by its decompressed size", async () => {
    const server = await serve(answer(200, { "content-encoding": "gzip" }, gzipSync(TOO_LARGE)));
    expect(await send([server], {})).toMatchObject(saying("failed", /larger than 1 MB/));
  });

  it("caps the time", async () => {
    const server = await serve(() => {});
    expect(await send([server], {}, { timeoutMs: 50 })).toMatchObject({ message: expect.stringMatching(/took over/) });
  });
});

describe("a write", () => {
  const POST = { method: "POST" };

  it("failed when nobody was listening", async () => {
    const server = await serve(answer(200));
    server.close();
    expect(await send([server], POST)).toMatchObject(saying("failed", /not sent: the connection was refused/));
  });

  it("failed when the service said no", async () => {
    const server = await serve(answer(422, {}, "No such customer"));
    expect(await send([server], POST)).toMatchObject({
      ...saying("failed", /answered 422: No such customer/),
      value: { status: 422, body: "No such customer" },
    });
  });

  it.each([
    [400, "failed"],
    [409, "failed"],
    [501, "failed"],
    [500, "unknown"],
    [502, "unknown"],
    [503, "unknown"],
    [504, "unknown"],
    [524, "unknown"],
  ] as const)("that is answered %i is %s, and a read has failed", async (status, outcome) => {
    const server = await serve(answer(status, {}, "Sorry"));
    expect(await send([server], POST)).toMatchObject(saying(outcome, new RegExp(`answered ${status}: Sorry`)));
    expect(await send([server], {})).toMatchObject({ status: "failed" });
  });

  it.each<[number, Record<string, string>, number | undefined]>([
    [429, {}, undefined],
    [429, { "retry-after": "soon" }, undefined],
    [429, { "retry-after": "7" }, 7000],
    [403, { "retry-after": "0" }, 0],
    [503, { date: "Mon, 15 Mar 2027 06:00:00 GMT", "retry-after": "Mon, 15 Mar 2027 06:00:30 GMT" }, 30_000],
  ])("is wanted later after %i with %o", async (status, headers, waitMs) => {
    const outcome = await send([await serve(answer(status, headers))], POST);
    expect(outcome).toMatchObject({ status: "failed", rateLimit: { waitMs } });
  });

  it("stays a write when it is only sent to another spelling of its address", async () => {
    const server = await serve(({ url }, response) =>
      response.writeHead(url?.endsWith("/") ? 201 : 301, { location: "/orders/" }).end(),
    );
    await send([server], { ...POST, url: `${server.url}/orders`, body: "x" });
    expect(server.requests[1]).toMatchObject({ method: "POST", body: "x" });
  });

  it("is unknown, and not sent there, when a 302 names another spelling of its address", async () => {
    const server = await serve(answer(302, { location: "/orders/" }));
    expect(await send([server], { ...POST, url: `${server.url}/orders` })).toMatchObject(saying("unknown", /orders\//));
    expect(server.requests).toHaveLength(1);
  });

  it("failed when the address that it was to be sent to instead cannot be reached", async () => {
    const hidden = await serve(answer(200));
    const server = await serve(answer(307, { location: hidden.url }));
    expect(await send([server], POST)).toMatchObject(saying("failed", /could not be followed/));
  });

  it("is unknown, and not repeated, when the connection drops", async () => {
    const server = await serve((_request, response) => response.destroy());
    expect(await send([server], POST)).toMatchObject(saying("unknown", /got no answer/));
    expect(server.requests).toHaveLength(1);
  });

  it("is unknown when it is stopped after it arrived", async () => {
    const stop = new AbortController();
    const server = await serve(() => stop.abort());
    expect(await send([server], POST, { signal: stop.signal })).toMatchObject({ status: "unknown" });
  });

  it("failed when it was stopped before it began", async () => {
    const server = await serve(answer(200));
    expect(await send([server], POST, { signal: AbortSignal.abort() })).toMatchObject({ status: "failed" });
  });

  it.each<[string, Respond]>([
    ["is too large", answer(201, {}, TOO_LARGE)],
    ["breaks off", (_request, response) => response.writeHead(201).write("part", () => response.destroy())],
    [
      "points to a missing page",
      ({ method }, response) => response.writeHead(method === "GET" ? 404 : 303, { location: "/b" }).end(),
    ],
  ])("happened although its answer %s", async (_title, respond) => {
    const outcome = await send([await serve(respond)], POST);
    expect(outcome).toMatchObject({ status: "ok", value: { body: null, note: expect.stringMatching(/answered/) } });
  });

  it("never travels on a connection that may have gone stale", async () => {
    const used = new Set<unknown>();
    const server = await serve((_request, response) => {
      if (used.has(response.socket)) return response.destroy();
      used.add(response.socket);
      return response.end();
    });
    expect([await send([server], POST), await send([server], POST)]).toMatchObject([
      { status: "ok" },
      { status: "ok" },
    ]);
  });
});
