import { once } from "node:events";
import { expect, test } from "vitest";
import { DRAFTS_NAMESPACE, IDLE } from "../../../shared/change/draft-protocol.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";

const { user, runner } = await startRig();
const app = await runner.save([script("one", "1")], { input_schema: [{ id: "note", type: "text" }] });
const DEEP = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;

test.each([
  ["/api/apps", `{"name":"Deep","stages":${DEEP}}`],
  [`/api/apps/${app}/run`, `{"input":{"note":${DEEP}}}`],
  [
    "/api/skills",
    `{"definition":{"id":"deep","description":"Deep","tools":[{"kind":"script","parameters":{"a":${DEEP}}}]}}`,
  ],
  ["/trpc/webhooks.create", `{"app_id":"${app}","url":"https://example.com","body":{"a":${DEEP}}}`],
  ["/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_run","arguments":{"id":${DEEP}}}}`],
])("%s refuses JSON that is nested without end", async (path, body) => {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const reply = await user.fetch(path, { method: "POST", body, headers });
  expect([reply.status, await reply.text()]).toEqual([
    expect.toBeOneOf([400, 422]),
    expect.stringMatching(/nested|deep/),
  ]);
});

test("brackets in a text are not nesting", async () => {
  const note = `\\"${"[{".repeat(1000)}\\`;
  expect((await runner.run(app, { input: { note } })).input).toEqual({ note });
});

test("a batch cannot slip many calls past the rate limit", async () => {
  expect((await user.fetch("/trpc/workspace.health,workspace.health?batch=1")).status).toBe(400);
});

test("a socket that floods is closed", async () => {
  const socket = await user.socket(DRAFTS_NAMESPACE);
  for (let sent = 0; sent < 5000; sent++) socket.emit("presence", IDLE);
  const [reason] = await once(socket as never, "disconnect");
  socket.close();
  expect(reason).toMatch(/transport/);
});

test("a hostile pattern fails its stage, with the cause", async () => {
  const artifact_defs = [{ id: "out", format: "json", schema: { type: "string", pattern: "^(a+)+$" } }];
  const run = await runner.saveAndRun([script("one", "'a'.repeat(64) + '!'", { artifact_defs })]);
  expect(run.error).toMatchObject({
    code: "artifact_format_mismatch",
    message: expect.stringContaining('must match pattern "^(a+)+$"'),
  });
});
