import { sql } from "kysely";
import { afterEach, expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { runStagecraft } from "../../../e2e/support/stagecraft-process.ts";
import { up } from "../../../migrations/024-check-results.ts";
import type { CheckRun } from "../../../shared/checks/check-run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent } from "../../kernel/testing/stages.ts";

const { runner, model, server, user } = await startRig();
await user.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 1000 });

afterEach(() => server.db.deleteFrom("budgets").execute());

const check = (app: string): Promise<CheckRun> =>
  runner.call("POST", `/api/apps/${app}/checks/run?wait=50`, { reuse: false });
const contains = (value: string) => ({ artifact: "write.note", kind: "contains", value });
const examples = [{ id: "two", checks: [contains("snow"), contains("sn")] }, { id: "none" }];
const refusal = (status: number, message: string, headers = {}): Reply => ({ status, headers, error: { message } });

async function appOverBudget(): Promise<string> {
  model.script(() => ({ text: "snow", usage: { input: 1000, output: 1000 } }));
  const app = await runner.save([agent("write")], { examples });
  expect(await check(app)).toMatchObject({ passed: 3, could_not_run: 0, obstacles: [] });
  await runner.call("PUT", "/api/budgets", { scope: "app", subject_id: app, limit_usd: 0.5 });
  return app;
}

function appWithUngradedRubric(): Promise<string> {
  model.script(({ system }) => (system.includes("rubric") ? "Hmm" : "snow"));
  const checks = [contains("snow"), contains("sun"), { artifact: "write.note", kind: "rubric", value: "It is cold." }];
  return runner.save([agent("write")], { examples: [{ id: "one", checks }] });
}

test("past a budget, checks could not run: in the reply, on the version and at the command line", async () => {
  const app = await appOverBudget();
  const counts = { passed: 0, failed: 0, could_not_run: 3, obstacles: ["budget"] };
  const result = { status: "could_not_run", error: expect.stringContaining("budget") };
  const checks = [{ could_not_run: true }, { could_not_run: true }];
  expect(await check(app)).toMatchObject({ ...counts, results: [{ ...result, checks }, result] });
  expect(await runner.call("GET", `/api/apps/${app}/checks`)).toMatchObject([counts, { version: 1, ...counts }]);

  const { token } = await runner.call("POST", "/api/tokens", { name: "CI", scope: "run", app_id: app });
  await runner.update(app, [agent("write", { goal: "Say it again." })], { examples });
  const ended = await runStagecraft(["check", app], { STAGECRAFT_URL: server.url, STAGECRAFT_TOKEN: token });
  expect(ended).toMatchObject({ code: 1, stdout: expect.stringMatching(/could not run: Two\n.*budget/) });
  expect(ended.stdout).toContain("0 passed, 0 failed, 3 could not run (a budget was spent).");
});

test.each<[string, Reply, number]>([
  ["refuses its key", refusal(401, "Bad key"), 0],
  ["is rate limited", refusal(429, "Slow down", { "retry-after": "3600" }), 0],
  ["finds the input too long", refusal(413, "Too large"), 3],
  ["cannot write as much as is asked", refusal(400, "max_tokens is too large"), 3],
  ["cuts its reply off", { text: "snow", cutOff: true }, 3],
])("a model that %s fails checks only if the App is the cause", async (_title, reply, failed) => {
  model.script(() => reply);
  const run = await check(await runner.save([agent("write")], { examples }));
  expect(run).toMatchObject({ passed: 0, failed, could_not_run: 3 - failed, obstacles: failed ? [] : ["model"] });
});

test("a run that skipped a stage for want of a model neither passes nor fails", async () => {
  model.script(() => refusal(401, "Bad key"));
  const run = await check(await runner.save([agent("write", { on_error: "skip" })], { examples }));
  expect(run).toMatchObject({ passed: 0, failed: 0, could_not_run: 3, obstacles: ["model"] });
});

test("a rubric that could not be graded leaves the example's other checks as they came out", async () => {
  expect(await check(await appWithUngradedRubric())).toMatchObject({
    passed: 1,
    failed: 1,
    could_not_run: 1,
    obstacles: ["grading"],
    results: [{ status: "failed", checks: [{ passed: true }, { passed: false }, { could_not_run: true }] }],
  });
});

test("an example whose run somebody cancels has not failed", async () => {
  const hold = new Hold();
  model.script([{ text: ["Wait", hold] }]);
  const app = await runner.save([agent("write")], { examples: [{ id: "one" }] });
  const { id } = await runner.call("POST", `/api/apps/${app}/checks/run`);
  await hold.reached;
  const { results }: CheckRun = await runner.call("GET", `/api/check-runs/${id}`);
  await runner.call("POST", `/api/app-executions/${results[0]?.execution_id}/cancel`);
  expect(await runner.call("GET", `/api/check-runs/${id}?wait=50`)).toMatchObject({
    failed: 0,
    obstacles: ["cancelled"],
  });
});

test("results that were stored as failures are told apart by the upgrade", async () => {
  const runs = [await check(await appOverBudget()), await check(await appWithUngradedRubric())];
  for (const reply of [refusal(401, "Bad key"), refusal(413, "Too \0 large")]) {
    model.script(() => reply);
    runs.push(await check(await runner.save([agent("write")], { examples })));
  }
  await sql`
    update check_runs set failed = failed + could_not_run;
    alter table check_runs drop column could_not_run, drop column obstacles;
    update check_cases set status = 'failed' where status = 'could_not_run';
    update check_cases set verdicts = replace(verdicts::text, ',"could_not_run":true', '')::json;
  `.execute(server.db);
  await server.db.transaction().execute(up);
  for (const run of runs) expect(await runner.call("GET", `/api/check-runs/${run.id}`)).toEqual(run);
});
