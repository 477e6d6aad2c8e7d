import { io } from "socket.io-client";
import { request } from "undici";
import { afterAll, describe, expect, test } from "vitest";
import { listProcedures } from "./features.ts";
import { foreignRefusal } from "./guard.ts";
import { startTestServer } from "./testing/test-server.ts";

const server = await startTestServer({}, { worker: false });
const authorization = `Bearer ${(await server.addUser("Admin", "admin")).token}`;
afterAll(server.close);

const ANONYMOUS: Record<string, string>[] = [{}, { authorization: "Bearer sc_wrong" }];
const FOREIGN: Record<string, string>[] = [
  { authorization, origin: "https://elsewhere.example" },
  { authorization, origin: "http://127.0.0.1:1" },
  { authorization, origin: "null" },
  { authorization, host: "elsewhere.example" },
  { authorization, host: "elsewhere.example", origin: "http://elsewhere.example" },
];

const paths: Record<string, object> = (await server.anonymous.rest("GET", "/api/openapi.json")).body.paths;
const doors = [
  ...listProcedures().map(({ name, type }) => `${type === "query" ? "GET" : "POST"} /trpc/${name}`),
  ...Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  ),
];

async function knock(door: string, headers: Record<string, string>): Promise<number> {
  const [method, path = ""] = door.split(" ");
  const reply = await request(server.url + path.replace(/\{\w+\}/g, "1"), {
    method,
    headers: { "content-type": "application/json", ...headers },
    body: method === "GET" ? undefined : "{}",
  });
  await reply.body.dump();
  return reply.statusCode;
}

function connects(namespace: string, extraHeaders: Record<string, string>): Promise<boolean> {
  const socket = io(server.url + namespace, { extraHeaders, transports: ["websocket"], forceNew: true });
  return new Promise<boolean>((resolve) => {
    socket.on("connect", () => resolve(true)).on("connect_error", () => resolve(false));
  }).finally(() => socket.close());
}

test("the list of doors holds procedures, generated routes and plain routes", () => {
  expect(doors).toEqual(expect.arrayContaining(["GET /trpc/apps.list", "GET /api/apps", "POST /api/files"]));
});

test.each(doors)("%s refuses other sites, and takes a wrong token for none", async (door) => {
  for (const headers of FOREIGN) expect(await knock(door, headers)).toBe(403);
  expect(await knock(door, { authorization: "Bearer sc_wrong" })).toBe(await knock(door, {}));
});

test.each([...(server.http?.io._nsps.keys() ?? [])])(
  "the socket namespace %s admits only members on our own pages",
  async (namespace) => {
    for (const headers of [...ANONYMOUS, ...FOREIGN]) expect(await connects(namespace, headers)).toBe(false);
    expect(await connects(namespace, { authorization, origin: server.url })).toBe(true);
  },
);

test("the web app is not served under a foreign name", async () => {
  expect(await knock("GET /", { host: "elsewhere.example" })).toBe(403);
});

describe("the names that a server answers to", () => {
  const local = { host: "127.0.0.1", publicUrl: undefined };
  const open = { host: "0.0.0.0", publicUrl: undefined };
  const proxied = { host: "127.0.0.1", publicUrl: "https://apps.example.com" };

  test.each([
    [local, { host: "localhost:9000", origin: "http://localhost:9000" }, true],
    [local, { host: "[::1]:4400" }, true],
    [local, { host: "127.0.0.1.example.com:4400" }, false],
    [local, { host: "192.0.2.7:4400" }, false],
    [local, {}, false],
    [open, { host: "192.0.2.7:4400", origin: "http://192.0.2.7:4400" }, true],
    [open, { host: "apps.example.com" }, false],
    [proxied, { host: "apps.example.com", origin: "https://apps.example.com" }, true],
    [proxied, { host: "127.0.0.1:4400", origin: "https://apps.example.com" }, true],
    [proxied, { host: "apps.example.com", origin: "https://other.example.com" }, false],
  ])("%o takes %o: %s", (settings, headers, taken) => {
    expect(foreignRefusal(headers, settings) === undefined).toBe(taken);
  });
});
