import { createRequire } from "node:module";
import { afterAll, describe, expect, test } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../entry/http/testing/test-user.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { callTool } from "../testing/call-tool.ts";
import { behindOAuth, notesServer, overHttp } from "../testing/mcp-stand-ins.ts";
import { startStandIn } from "../testing/stand-in.ts";

const EVERYTHING = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");

const outside = await startStandIn();
const server = await startTestServer({ STAGECRAFT_ALLOW_HOSTS: outside.host });
afterAll(() => server.close());
const [admin, member] = [await server.addUser("Admin", "admin"), await server.addUser("Member")];
const runner = new Runner(admin);

async function add(id: string, mcp: object, secrets = {}) {
  const definition = { id, description: "A server.", server: mcp };
  const tools = await runner.call("POST", "/api/skills/server-tools", { definition, secrets });
  await runner.call("POST", "/api/skills", { definition: { ...definition, tools }, secrets });
  return tools;
}

describe("the reference server", async () => {
  // Its own HTTP entry point listens on every interface.
  const { createServer } = await import(EVERYTHING.replace("index.js", "server/index.js"));
  outside.on(
    "/everything",
    overHttp(() => createServer().server),
  );

  test.each([
    ["piped", { transport: "stdio", command: process.execPath, args: [EVERYTHING, "stdio"] }],
    ["served", { transport: "http", url: `${outside.url}/everything` }],
  ])("is listed and called when %s", async (id, mcp) => {
    expect(await add(id, mcp)).toContainEqual(expect.objectContaining({ name: `${id}_echo`, effect: "write" }));
    const call = (name: string, args = {}) => callTool(server, `${id}_${name}`, args, { runId: "run" });
    expect(await call("echo", { message: "héllo" })).toEqual({ status: "ok", value: { body: "Echo: héllo" } });
    expect(await call("get_sum", { a: 2, b: 40 })).toMatchObject({ value: { body: expect.stringContaining("42") } });
    expect(await call("get_tiny_image")).toMatchObject({
      value: { files: [{ name: "image.png", mime: "image/png" }] },
    });
  });
});

test("a program gets its secrets and none of the server's environment, and no visitor starts it", async () => {
  const code = "console.error(Object.keys(process.env).sort().join(' '), process.env.API_KEY)";
  const definition = {
    id: "dies",
    description: "A server.",
    server: { transport: "stdio", command: process.execPath, args: ["-e", code] },
  };
  const { body } = await admin.rest("POST", "/api/skills/server-tools", {
    definition,
    secrets: { API_KEY: "hidden-value" },
  });
  expect(body.message).toMatch(/It last wrote: API_KEY( (HOME|LOGNAME|PATH|SHELL|TERM|USER|__CF\w+))* \[redacted\]$/);
  expect(await callTool(server, "piped_echo", { message: "" }, { privateHosts: false })).toMatchObject({
    status: "failed",
    message: expect.stringContaining("public link"),
  });
});

describe("a server with a token", () => {
  const notes = overHttp(notesServer);
  let dropsCalls = false;
  outside.on("/notes", (asked, response) => {
    if (asked.headers.authorization !== "Bearer notes-token") return { status: 401, body: "Who are you?" };
    if (!dropsCalls || !asked.body.includes("tools/call")) return notes(asked, response);
    response.destroy();
    return undefined;
  });
  const mcp = { transport: "http", url: `${outside.url}/notes`, auth: "token" };

  test("says why it refuses, and has every tool count as a write", async () => {
    await expect(add("notes", mcp, { token: "another-token" })).rejects.toThrow("it answered 401. Who are you?");
    expect((await add("notes", mcp, { token: "notes-token" })).slice(0, 2)).toMatchObject([
      { name: "notes_count", effect: "write", says_read_only: true },
      { name: "notes_add_note", remote_name: "add.note", parameters: { required: ["text"] } },
    ]);
  });

  test.each([
    [404, "<!DOCTYPE html><html><head><title>Error</title></head><body><pre>Cannot POST /sse</pre></body></html>"],
    [200, "<html><body>Welcome</body></html>"],
  ])("at a path that answers %i with a web page is said to be elsewhere", async (status, body) => {
    outside.on("/sse", () => ({ status, body, headers: { "content-type": "text/html" } }));
    const refused = add("lost", { transport: "http", url: `${outside.url}/sse` });
    await expect(refused).rejects.toThrow(/^[^<]*with a web page[^<]*Check its path/);
  });

  test("that is refused, in a session or on opening one, is named as the skill's key", async () => {
    let isRevoked = false;
    const own = overHttp(notesServer);
    outside.on("/revocable", (asked, response) => (isRevoked ? { status: 401 } : own(asked, response)));
    await add("revocable", { ...mcp, url: `${outside.url}/revocable` }, { token: "notes-token" });
    const count = (runId: string) => callTool(server, "revocable_count", {}, { runId });
    expect(await count("open")).toMatchObject({ status: "ok" });
    isRevoked = true;
    const refused = { unauthorized: true, message: expect.stringMatching(/401.*\nThe skill “revocable” needs/) };
    expect([await count("open"), await count("new")]).toMatchObject([refused, refused]);
  });

  test("keeps a session for one run, and starts another when the server forgets it", async () => {
    const count = (runId: string) => callTool(server, "notes_count", {}, { runId });
    const counts = [await count("a"), await count("a"), await count("b")];
    notes.forget();
    expect([...counts, await count("a")]).toMatchObject(["1", "2", "1", "1"].map((body) => ({ value: { body } })));
  });

  test("fails without the token that it echoes, and is not reached from a public link", async () => {
    expect(await callTool(server, "notes_complain", {})).toEqual({
      status: "failed",
      message: "Not for Bearer [redacted]",
      mayHaveHappened: true,
    });
    expect(await callTool(server, "notes_count", {}, { privateHosts: false })).toMatchObject({
      message: expect.stringContaining("private or local address"),
    });
  });

  test("fails a write with the tool's own error, and asks before a retry sends it again", async () => {
    const complain = { id: "add", stage_type: "tool", tool: "notes_complain" };
    expect((await runner.saveAndRun([complain])).error?.code).toBe("tool_error");
    const { gates } = await runner.saveAndRun([{ ...complain, retries: 2 }]);
    expect(gates).toMatchObject([{ kind: "unknown_outcome", message: expect.stringContaining("Not for Bearer") }]);
  });

  test("has a person asked about a write whose answer was lost", async () => {
    const artifact_defs = [{ id: "note", format: "json" }];
    const app = await runner.save([
      { id: "add", stage_type: "tool", tool: "notes_add_note", arguments: { text: "Hi" }, artifact_defs },
    ]);
    dropsCalls = true;
    const waiting = await runner.run(app);
    expect(waiting.gates).toMatchObject([{ kind: "unknown_outcome" }]);
    dropsCalls = false;
    expect(await runner.output(await runner.answer(waiting, "retry"), "add")).toEqual({ body: { text: "Hi" } });
  });
});

describe("a server with each person's OAuth", () => {
  const provider = behindOAuth(outside, overHttp(notesServer));
  const whoami = ({ actor: { id } }: TestUser) => callTool(server, "mine_whoami", {}, { userId: id });
  const lapsed = { unauthorized: true, message: expect.stringContaining("Authorize it in Settings") };

  async function callbackFor(user: TestUser, person: string): Promise<string> {
    const { url } = await user.trpc.skills.authorize.mutate({ id: "mine" });
    return String((await fetch(`${url}&person=${person}`, { redirect: "manual" })).headers.get("location"));
  }
  const visit = async (user: TestUser, url: string) =>
    (await user.fetch(url, { redirect: "manual" })).headers.get("location");

  test("acts as whoever runs it, and takes a sign-in only from the person who began it", async () => {
    const definition = {
      id: "mine",
      description: "Mine.",
      server: { transport: "http", url: `${outside.url}/mine`, auth: "oauth" },
    };
    const { team } = await runner.call("POST", "/api/skills", { definition });
    const callback = await callbackFor(admin, "first");
    expect(await visit(member, callback)).toContain("signed=expired");
    expect(await visit(admin, callback)).toBe("/connects/callback?skill=mine");
    const tools = await runner.call("POST", "/api/skills/server-tools", { definition });
    await runner.call("POST", "/api/skills", { definition: { ...definition, tools }, revision: team.revision });

    expect(await whoami(member)).toMatchObject(lapsed);
    await visit(member, await callbackFor(member, "second"));
    expect([await whoami(admin), await whoami(member)]).toMatchObject([
      { value: { body: "first" } },
      { value: { body: "second" } },
    ]);
    expect(await callTool(server, "mine_complain", {}, { userId: member.actor.id })).toMatchObject({
      message: "Not for Bearer [redacted]",
    });
  });

  test("is asked for before any stage starts, and the retry works", async () => {
    const user = await server.addUser();
    const newcomer = new Runner(user);
    const ask = { id: "ask", stage_type: "tool", tool: "mine_whoami", artifact_defs: [{ id: "who", format: "json" }] };
    const failed = await newcomer.saveAndRun([ask]);
    expect(failed.error).toMatchObject({ code: "connect_unauthorized", stage_id: null });
    expect(failed.error?.message).toContain("Authorize mine");
    const { sign_ins } = await newcomer.call("GET", `/api/apps/${failed.app_id}/connects`);
    expect(sign_ins).toEqual([{ skill: "mine", ready: false }]);
    await visit(user, await callbackFor(user, "third"));
    expect(await newcomer.output(await newcomer.rerun(failed), "ask")).toEqual({ body: "third" });
  });

  test("is refreshed once for five calls, and outlasts an outage", async () => {
    provider.access.clear();
    provider.isDown = true;
    expect(await whoami(member)).toMatchObject({ message: expect.stringContaining("could not be renewed") });
    provider.isDown = false;
    const answers = await Promise.all(Array.from({ length: 5 }, () => whoami(member)));
    expect(answers).toMatchObject(Array(5).fill({ value: { body: "second" } }));
    expect(provider.refreshes).toBe(1);
  });

  test("ends when revoked at either end", async () => {
    await member.trpc.skills.revoke.mutate({ id: "mine" });
    expect(provider.revoked).toHaveLength(1);
    provider.refresh.clear();
    expect([await whoami(member), await whoami(admin)]).toMatchObject([lapsed, lapsed]);
    expect(await admin.trpc.skills.authorized.query()).toEqual([]);
  });
});
