import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { numbers, review, takes } from "../../kernel/testing/stages.ts";

const { user, runner, server } = await startRig();
const MB = 1024 * 1024;

/** Sends the start of a body, and waits for the answer with the rest unsent. */
async function begin(path: string, start: string, headers = {}) {
  const sending = request(server.url + path, {
    method: "POST",
    headers: { authorization: `Bearer ${user.token}`, "content-type": "application/json", ...headers },
  });
  sending.write(start);
  const [reply] = await once(sending, "response");
  const answer = [reply.statusCode, await text(reply)];
  sending.destroy();
  return answer;
}

test.each([
  ["/api/apps", 6],
  ["/trpc/apps.create", 6],
  ["/mcp", 16],
  ["/api/app-executions/a/gates/b", 100],
])("%s refuses a body past %i MB by its declared length", async (path, limit) => {
  expect(await begin(path, "{", { "content-length": limit * MB + 1 })).toEqual([
    413,
    expect.stringContaining(`limit of ${limit} MB. Send large data as a file`),
  ]);
});

test.each([
  ["bytes", `{"name":"${"a".repeat(6 * MB)}`, "limit of 6 MB"],
  ["values", `{"stages":[${"0,".repeat(100_000)}`, "limit of 100,000 values"],
  ["keys", `{${'"a":0,'.repeat(10_001)}`, "limit of 10,000 keys"],
  ["a key's length", `{"${"a".repeat(MB)}`, "limit of 100,000 characters"],
])("a body of no declared length is refused as soon as it passes the limit of %s", async (_limit, start, message) => {
  expect(await begin("/api/apps", start)).toEqual([413, expect.stringContaining(message)]);
});

test("a client that sends all of its body before it reads still gets the refusal", async () => {
  const sending = request(`${server.url}/trpc/apps.create`, { method: "POST", agent: false });
  const [, [reply]] = await Promise.all([
    once(sending.end(Buffer.alloc(40 * MB)), "finish"),
    once(sending, "response"),
  ]);
  expect([reply.statusCode, await text(reply)]).toEqual([413, expect.stringContaining("6 MB")]);
});

test("a fault in a body is named by its line", async () => {
  const reply = await user.fetch("/api/apps", { method: "POST", body: '{\n"name":"a",\n}' });
  expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining("Line 3")]);
});

test("a reviewer's table may be larger than any other body, and is still checked", async () => {
  const waiting = await runner.saveAndRun([numbers("load", 1), review("check", takes({ rows: "load.out" }))]);
  const rows = `n,note\r\n${`1,"é, 🙂${"x".repeat(100)}"\r\n`.repeat(70_000)}`;
  await expect(runner.answer(waiting, "approved", { artifacts: { rows: `${rows}many,x` } })).rejects.toThrow("many");
  const run = await runner.answer(waiting, "approved", { artifacts: { rows } });
  expect((await runner.output(run, "check")).trim() === rows.trim()).toBe(true);
});

test("an App with a great many faults is told only its first", async () => {
  const input_schema = [{ id: "a", type: "select", options: Array(90_000).fill(0) }];
  expect((await user.rest("POST", "/api/apps", { name: "Faulty", input_schema })).body.issues).toHaveLength(1);
});
