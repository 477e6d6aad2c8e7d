import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { pendingGatePath, Runner } from "../../kernel/testing/runner.ts";
import { agent, numbers, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, server, user, model } = await startRig();

const reviewed = (keys = {}) =>
  runner.saveAndRun([numbers("load", 3), review("check", keys), script("last", "ctx.artifacts.out")]);

test("reading a gate changes nothing, and of an approval and a rejection sent together one wins", async () => {
  const run = await reviewed();
  const path = pendingGatePath(run);
  expect((await user.rest("GET", `${path}?action=approved`)).body.gate.status).toBe("pending");

  const replies = await Promise.all(["approved", "rejected"].map((action) => user.rest("POST", path, { action })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await runner.wait(run)).status).toBe(replies[0]?.status === 200 ? "completed" : "failed");
});

test("an edit that breaks the port's type is refused by place, and the gate stays open", async () => {
  const run = await reviewed();
  const refused = await user.rest("POST", pendingGatePath(run), {
    action: "approved",
    artifacts: { out: "n\nmany\n", other: "" },
  });
  expect([refused.status, refused.body.issues.map(({ path }) => path)]).toEqual([
    422,
    ["artifacts.out", "artifacts.other"],
  ]);
  expect(await runner.output(await runner.answer(run, "approved", { artifacts: { out: "n\n" } }), "last")).toEqual([]);
});

test("a rejection fails the run with who said so and why, whatever the retries", async () => {
  const run = await runner.answer(await reviewed({ retries: 2 }), "rejected", { response: "Wrong month" });
  expect(run.error).toEqual({
    code: "gate_rejected",
    stage_id: "check",
    message: expect.stringMatching(/Runner.*Wrong month/),
  });
  expect(run.gates).toMatchObject([{ status: "rejected", decided_by: "Runner", response: "Wrong month" }]);
});

test("a reviewer must write the declared artifacts, and their note reaches later stages", async () => {
  model.script(["Noted."]);
  const run = await runner.saveAndRun([
    review("brief", { artifact_defs: [{ id: "brief", format: "markdown" }] }),
    agent("write", { goal: "Follow this advice closely: {{stages.brief.response}}" }),
  ]);
  expect((await user.rest("POST", pendingGatePath(run), { action: "approved" })).status).toBe(422);
  const ended = await runner.answer(run, "approved", { response: "Be brief", artifacts: { brief: "# Plan" } });
  expect([await runner.output(ended, "brief"), ended.stage_logs[1]?.goal_expanded]).toEqual([
    "# Plan",
    "Follow this advice closely: Be brief",
  ]);
});

test("a gate that nobody answers times out, and a late answer is refused", async () => {
  const run = await runner.start(await runner.save([review("check", { gate_timeout_ms: 200 })]));
  await runner.events(run);
  const ended = await runner.read(run);
  expect([ended.error?.code, ended.gates[0]?.status]).toEqual(["gate_timeout", "expired"]);
  expect(
    (await user.rest("POST", `/api/app-executions/${run.id}/gates/${ended.gates[0]?.id}`, { action: "approved" }))
      .status,
  ).toBe(409);
});

test("an agent's question is a gate, and its answer goes on from the same step", async () => {
  model.script([{ calls: [{ name: "ask_user", arguments: { question: "Which city?" } }] }, "Sunny."]);
  const run = await runner.saveAndRun([agent("write")]);
  expect(run.gates).toMatchObject([{ kind: "question", message: "Which city?" }]);
  expect(await runner.output(await runner.answer(run, "approved", { response: "Lyon" }), "write")).toBe("Sunny.");
  expect([model.requests.length, JSON.stringify(model.requests[1]?.toolResults)]).toEqual([
    2,
    expect.stringContaining("Lyon"),
  ]);
});

test("a named reviewer sees the gate and what is wired into it, and nothing else of the run", async () => {
  const reviewer = await server.addUser("Reviewer");
  const run = await runner.saveAndRun([
    script("secret", "'private'"),
    { ...numbers("load", 1), ...takes() },
    review("check", { reviewers: [reviewer.actor.email.toUpperCase()], after: ["secret"] }),
  ]);
  const path = pendingGatePath(run);
  expect((await user.rest("POST", path, { action: "approved" })).status).toBe(403);
  expect((await reviewer.rest("GET", "/api/app-executions/pending-gates")).body).toMatchObject([
    { execution_id: run.id },
  ]);

  const [port] = (await reviewer.rest("GET", path)).body.ports;
  expect((await reviewer.rest("GET", `/api/artifacts/${port.artifact.id}/download`)).body).toBe("n\r\n1\r\n");
  for (const closed of [
    `/api/app-executions/${run.id}`,
    ...run.artifacts.map(({ id }) => `/api/artifacts/${id}/download`),
  ]) {
    expect((await reviewer.rest("GET", closed)).status).toBe(404);
  }
  expect(await new Runner(reviewer).answer(run, "approved")).toMatchObject({
    status: "completed",
    input: {},
    artifacts: [],
  });
});

test("a long Chinese trace line, a 20 MB artifact and a 2 MB edit all arrive", async () => {
  const chinese = "報告".repeat(1500);
  const text = { artifact_defs: [{ id: "out", format: "markdown" }] };
  const waiting = await runner.saveAndRun([
    script("load", `(console.log("${chinese}"), "x".repeat(20_000_000))`, text),
    review("check"),
  ]);
  const edit = "é".repeat(1_000_000);
  const run = await runner.answer(waiting, "approved", { artifacts: { out: edit } });
  expect([(await runner.output(run, "load")).length, (await runner.output(run, "check")) === edit]).toEqual([
    20_000_000,
    true,
  ]);
  expect(await runner.trace(run)).toContainEqual(
    expect.objectContaining({ kind: "print", text: expect.stringContaining(chinese) }),
  );
});
