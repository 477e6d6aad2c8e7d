import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import explainer from "../../../../e2e/fixtures/apps/explainer.json" with { type: "json" };
import type { ApiOperation } from "../../../../shared/api-document.ts";
import { listProcedures } from "../features.ts";
import type { RestReply } from "../testing/api-client.ts";
import { startTestServer } from "../testing/test-server.ts";

const server = await startTestServer({}, { worker: false });
const user = await server.addUser("Admin", "admin");
const app = (await user.rest("POST", "/api/apps", explainer)).body;
afterAll(server.close);

async function send(method: string, path: string, body?: string, headers?: Record<string, string>): Promise<RestReply> {
  const response = await user.fetch(path, { method, body, headers });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

describe("a refusal is { code, message, issues }", () => {
  const deep = `{"name":"x","stages":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;

  test.each([
    ["an unknown route", "GET", "/api/nothing", undefined, 404, /no GET \/api\/nothing/],
    ["an unknown method", "PATCH", "/api/apps", "{}", 405, /no PATCH.*takes GET, POST/],
    ["a broken escape in the path", "GET", "/api/apps/%zz", undefined, 400, /not a valid url/],
    ["NUL in an id", "GET", "/api/apps/a%00b", undefined, 404, /no such App/],
    ["NUL in an id that reaches the database", "DELETE", "/api/models/providers/a%00b", undefined, 400, /NUL/],
    ["NUL in a cursor", "GET", "/api/apps?cursor=%00", undefined, 400, /./],
    ["a number past any column", "GET", `/api/apps/${app.id}/versions/99999999999`, undefined, 404, /version/],
    ["text for a number", "GET", "/api/apps?limit=many", undefined, 422, /limit: .*number/],
    ["malformed JSON", "POST", "/api/apps", '{"name":', 400, /not valid JSON/],
    ["a list for a body", "POST", `/api/apps/${app.id}/rollback`, "[]", 400, /JSON object/],
    ["a missing key", "POST", `/api/apps/${app.id}/rollback`, undefined, 422, /version/],
    ["JSON nested without end", "POST", "/api/apps", deep, 422, /./],
    ["a body over the limit", "POST", "/api/apps", JSON.stringify("x".repeat(20_000_000)), 413, /6 MB/],
  ])("for %s", async (_title, method, path, body, status, message) => {
    const reply = await send(method, path, body);
    expect(reply.body).toEqual({
      code: expect.any(String),
      message: expect.stringMatching(message),
      issues: expect.any(Array),
    });
    expect(reply.status).toBe(status);
  });

  test("for a tRPC call over the limit, in tRPC's envelope", async () => {
    const call = user.trpc.tokens.create.mutate({ name: "x".repeat(7_000_000) });
    await expect(call).rejects.toMatchObject({ data: { httpStatus: 413, refusal: { code: "too_large" } } });
  });
});

test.each(["application/json", "application/x-www-form-urlencoded"])(
  "a body sent as %s may be empty, or JSON",
  async (type) => {
    const headers = { "content-type": type };
    expect((await send("POST", `/api/apps/${app.id}/fork`, undefined, headers)).status).toBe(201);
    expect((await send("POST", "/api/apps", JSON.stringify(explainer), headers)).status).toBe(201);
  },
);

test("the path's id wins over the body's and the query's", async () => {
  const reply = await user.rest("PUT", `/api/apps/${app.id}/access?id=other`, { id: "other", visibility: "private" });
  expect(reply.body.id).toBe(app.id);
});

test("Link headers lead through every page and keep the other parameters", async () => {
  const owner = await server.addUser();
  const made: string[] = [];
  for (let count = 0; count < 5; count++) made.push((await owner.rest("POST", "/api/apps", explainer)).body.id);

  const pages: string[][] = [];
  for (let next: string | undefined = "/api/apps?limit=2&archived=false"; next; ) {
    const { body, headers }: RestReply = await owner.rest("GET", next);
    pages.push(body.map(({ id }: { id: string }) => id));
    next = /^<(.+)>; rel="next"$/.exec(headers.get("link") ?? "")?.[1];
  }

  expect(pages.map((page) => page.length)).toEqual([2, 2, 1]);
  expect(pages.flat().sort()).toEqual(made.sort());
});

test("a token over its rate limit gets 429 with Retry-After, and other tokens go on", async () => {
  const limited = await startTestServer({ STAGECRAFT_RATE_LIMIT: "2" }, { worker: false });
  onTestFinished(limited.close);
  const [busy, other] = [await limited.addUser(), await limited.addUser()];
  await busy.rest("GET", "/api/apps");
  await busy.trpc.tokens.list.query();

  const reply = await busy.rest("GET", "/api/apps");

  expect(reply).toMatchObject({ status: 429, body: { code: "rate_limited" } });
  expect(Number(reply.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await other.rest("GET", "/api/apps")).status).toBe(200);
});

test("a member's browser can sign in while a stranger at its address is over the rate limit", async () => {
  const limited = await startTestServer({ STAGECRAFT_RATE_LIMIT: "2" }, { worker: false });
  onTestFinished(limited.close);
  const account = { email: "ada@example.com", password: "correct horse battery" };
  const signIn = (cookie: string) => limited.anonymous.rest("POST", "/trpc/accounts.signIn", account, { cookie });
  const { headers } = await limited.anonymous.rest("POST", "/trpc/accounts.setUp", { ...account, name: "Ada" });
  const [device = ""] = headers.getSetCookie().flatMap((cookie) => /^stagecraft-device[^;]*/.exec(cookie) ?? []);
  await limited.anonymous.rest("GET", "/api/session");

  const forged = device.replace(/=.*/, `=${"a".repeat(43)}`);

  expect([(await signIn("")).status, (await signIn(forged)).status, (await signIn(device)).status]).toEqual([
    429, 429, 200,
  ]);
});

test("a public link over its limit says how long to wait, by REST and by tRPC", async () => {
  const { id } = (await user.rest("POST", "/api/apps", explainer)).body;
  await user.rest("PUT", `/api/apps/${id}/access`, { visibility: "public" });
  const { url } = (await user.rest("PUT", `/api/apps/${id}/public-link`, { runs_per_day: 1 })).body;
  const visit = { token: url.split("/").at(-1), input: { term: "DNS" } };
  await server.anonymous.trpc.visits.start.mutate(visit);

  for (const path of [`/api/public/${visit.token}/runs`, "/trpc/visits.start"]) {
    const { status, headers } = await server.anonymous.rest("POST", path, visit);
    expect([status, headers.get("retry-after")]).toEqual([429, expect.stringMatching(/^[1-9]\d*$/)]);
  }
});

// Each of these reads or sets a browser's cookie, or serves a page that comes before one. A script has a token instead.
const BROWSER_ONLY = [
  "accounts.setUp",
  "accounts.signIn",
  "accounts.signOut",
  "accounts.readPasswordLink",
  "accounts.setPassword",
  "accounts.hasPassword",
  "accounts.changePassword",
  "invitations.read",
  "invitations.accept",
  "oidc.offer",
];

test("every procedure has a route and a schema for its reply, except those that sign a browser in", () => {
  const procedures = listProcedures();
  expect({
    withoutRoute: procedures.flatMap(({ name, meta }) => (meta.rest ? [] : name)).sort(),
    withoutOutput: procedures.flatMap(({ name, meta, output }) => (meta.rest && !output ? name : [])),
  }).toEqual({ withoutRoute: BROWSER_ONLY.toSorted(), withoutOutput: [] });
});

test("the OpenAPI document describes each route, and every reference in it resolves", async () => {
  const { body: document } = await server.anonymous.rest("GET", "/api/openapi.json");
  expect(document.paths["/api/apps/{id}/rollback"].post).toMatchObject({
    parameters: [{ in: "path", name: "id", required: true }],
    requestBody: { content: { "application/json": { schema: { required: ["version"] } } } },
  });
  for (const methods of Object.values<Record<string, ApiOperation>>(document.paths)) {
    for (const { summary, responses } of Object.values(methods)) {
      expect(summary).toBeDefined();
      expect.soft(Object.keys(responses), `the replies of “${summary}”`).not.toEqual(["default"]);
    }
  }
  expect(JSON.stringify(document)).not.toContain("\\p{");
  for (const [, pointer = ""] of JSON.stringify(document).matchAll(/"\$ref":"#\/?([^"]*)"/g)) {
    expect(document).toHaveProperty(pointer.split("/"));
  }
});

test("pages may load scripts from this server alone", async () => {
  const { headers } = await server.anonymous.rest("GET", "/apps/any/design");
  expect(headers.get("content-security-policy")).toContain("default-src 'self';");
  expect(headers.get("content-security-policy")).not.toContain("script-src");
});

test("the web app's script is sent compressed to those who accept that", async () => {
  const page = await (await server.anonymous.fetch("/")).text();
  const path = /src="(\/assets\/[^"]+\.js)"/.exec(page)?.[1] ?? "";
  const get = (encoding: string) => server.anonymous.fetch(path, { headers: { "accept-encoding": encoding } });
  const [packed, plain] = await Promise.all([get("gzip"), get("identity")]);
  expect([packed, plain].map(({ headers }) => headers.get("content-encoding"))).toEqual(["gzip", null]);
  expect(await packed.text()).toBe(await plain.text());
});

test("a missing part of a request is named in plain words", async () => {
  const { body } = await (await server.addUser()).rest("POST", "/api/tokens", {});
  expect(JSON.stringify(body)).toContain("name: This is required.");
});
