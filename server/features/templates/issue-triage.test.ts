import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { startConnectRig } from "../connects/testing/connect-rig.ts";
import { SECRET, SIGNED_BY, send } from "../triggers/testing/senders.ts";

const { runner, user, model, outside } = await startConnectRig();
const { triggers } = user.trpc;

const VERDICT = {
  kind: "bug",
  priority: "low",
  summary: "A typo.",
  missing: ["Which line"],
  reply: "Which line is it?",
};
const examplesOf = (event: string) =>
  createRequire(import.meta.url)("@octokit/webhooks-examples").find(({ name }) => name === event).examples;
const OPENED = examplesOf("issues").find(({ action }) => action === "opened");

async function forkAndTurnOn() {
  const app = await runner.call("POST", "/api/templates/issue-triage/fork");
  const [trigger] = await runner.call("GET", `/api/triggers?app_id=${app.id}`);
  expect(trigger).toMatchObject({ enabled: false, problem: expect.stringContaining("no secret") });
  await triggers.update.mutate({
    id: trigger.id,
    enabled: true,
    config: { verify: { scheme: "github", secret: SECRET } },
  });
  async function deliver(event: string, payload: unknown) {
    const body = JSON.stringify(payload);
    return (await send(trigger.url, body, { ...SIGNED_BY.github(body), "x-github-event": event })).body;
  }
  return { trigger, deliver };
}

test("an opened issue is triaged with no GitHub account, and an opened pull request is not", async () => {
  model.script([JSON.stringify(VERDICT)]);
  const { trigger, deliver } = await forkAndTurnOn();
  expect(trigger.belongs_to).toBe("app");
  const pull = examplesOf("pull_request").find(({ action }) => action === "opened");
  expect((await deliver("pull_request", pull)).outcome).toBe("filtered");
  const run = await runner.wait({ id: (await deliver("issues", OPENED)).execution_id });
  expect(run.error).toBeNull();
  expect([run.status, model.requests[0]?.prompt]).toEqual(["completed", expect.stringContaining(OPENED.issue.title)]);
  expect(await runner.output(run, "write_up")).toContain(
    `${OPENED.repository.full_name} #${OPENED.issue.number}: bug, low`,
  );
});

test("where it is to answer, it posts what a person approved", async () => {
  model.script([JSON.stringify(VERDICT)]);
  outside.answer([{ body: { login: "octocat", html_url: "https://example.com/comment" } }]);
  await runner.call("PUT", "/api/connects/github", { key: "a-token-for-tests" });
  const { trigger, deliver } = await forkAndTurnOn();
  expect(trigger.belongs_to).toBe("me");
  await triggers.update.mutate({ id: trigger.id, input: { ...trigger.input, answers: true } });
  const waiting = await runner.wait({ id: (await deliver("issues", OPENED)).execution_id });
  const done = await runner.answer(waiting, "approved", { artifacts: { reply: "Thanks! Which line is it?" } });
  expect([done.status, outside.calls.filter(({ method }) => method === "POST")]).toMatchObject([
    "completed",
    [
      {
        path: `/repos/${OPENED.repository.full_name}/issues/${OPENED.issue.number}/comments`,
        body: { body: "Thanks! Which line is it?" },
      },
    ],
  ]);
});

test("it can be tried on its sample with no model, and its example passes", async () => {
  const app = await runner.call("POST", "/api/templates/issue-triage/fork");
  const input = await runner.call("POST", "/api/templates/issue-triage/sample");
  model.script([JSON.stringify({ ...VERDICT, priority: "high" })]);
  expect(await runner.output(await runner.run(app.id, { input, is_test: true }), "write_up")).toContain("gift card");
  expect(await runner.call("POST", `/api/apps/${app.id}/checks/run?wait=50`)).toMatchObject({ passed: 1, failed: 0 });
});
