import { sql } from "kysely";
import { afterEach, expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import type { CheckRun } from "../../../shared/checks/check-run.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, post, review, takes } from "../../kernel/testing/stages.ts";
import { pruneExpired } from "../retention/index.ts";

const { runner, model, service, server, user } = await startRig();
await user.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 1000 });
const editor = await server.addUser("Editor");

afterEach(() => server.db.deleteFrom("budgets").execute());

const check = (app: string, request = {}, by = runner): Promise<CheckRun> =>
  by.call("POST", `/api/apps/${app}/checks/run?wait=50`, request);
const share = (id: string) =>
  user.trpc.apps.setAccess.mutate({ id, visibility: "team", editors: [editor.actor.email] });
const costing = (text: string) => ({ text, usage: { input: 100, output: 100 } });
const echo = () => model.script(({ prompt }) => costing(/Say (.*)\./.exec(prompt)?.[1] ?? ""));
const says = (id: string, words: string, keys = {}) => agent(id, { goal: `Say ${words}.`, ...keys });
const form = { input_schema: [{ id: "topic", type: "text", default: "rain" }] };
const example = (id: string, ...checks: [string, string, unknown][]) => ({
  id,
  input: { topic: id },
  checks: checks.map(([artifact, kind, value]) => ({ artifact, kind, value })),
});

test("examples run dry, a review is approved as it stands, and the reply counts checks", async () => {
  echo();
  const { url, received } = service.route();
  const app = await runner.save([says("write", "{{topic}}"), review("look"), post("send", url)], {
    ...form,
    examples: [example("snow", ["look.note", "equals", "snow"], ["write.note", "contains", "sun"]), example("hail")],
  });
  const { status, passed, failed, usage, results } = await check(app);
  expect([status, passed, failed, usage.cost_usd, received]).toEqual(["completed", 2, 1, 0.2, []]);
  expect(results).toMatchObject([
    { example_id: "snow", status: "failed", checks: [{ passed: true }, { reason: 'It does not contain "sun".' }] },
    { example_id: "hail", status: "passed" },
  ]);
  const run = await runner.read({ id: results[0]?.execution_id });
  expect(run).toMatchObject({ trigger: "check", is_test: true, dry_run: true, gates: [] });
  expect((await user.rest("POST", `/api/apps/${await runner.save([])}/checks/run`)).status).toBe(409);
});

test("a stage is reused only for the same definition, model, inputs and person, and never for repeats", async () => {
  const keys = { ...form, examples: [example("snow")] };
  const app = await runner.save([says("first", "{{topic}}"), says("last", "more")], keys);
  await share(app);
  async function paidFor(request = {}, by = runner): Promise<[number, string[] | undefined]> {
    echo();
    const { results } = await check(app, request, by);
    return [model.requests.length, results[0]?.reused_stages];
  }
  expect(await paidFor()).toEqual([2, []]);
  expect(await paidFor()).toEqual([0, ["first", "last"]]);
  expect(await paidFor({}, new Runner(editor))).toEqual([2, []]);
  expect(await paidFor({ reuse: false })).toEqual([2, []]);
  expect(await paidFor({ repeats: 2 })).toEqual([4, []]);
  await runner.update(app, [says("first", "{{topic}}"), says("last", "less")], keys);
  expect(await paidFor()).toEqual([1, ["first"]]);
  await runner.update(app, [says("first", "{{topic}}"), says("last", "less")], { ...form, examples: [example("fog")] });
  expect(await paidFor()).toEqual([2, []]);

  const { id } = await user.trpc.models.saveProvider.mutate({ name: "Other", base_url: model.url, model: "other" });
  await user.trpc.models.setDefault.mutate({ id });
  expect(await paidFor()).toEqual([2, []]);
  await user.trpc.models.removeProvider.mutate({ id });
});

test("a question, or a review that asks for writing, fails its example with the reason", async () => {
  model.script([{ calls: [{ name: "ask_user", arguments: { question: "Which city?" } }] }]);
  const child = await runner.save([agent("ask")]);
  const asks = await runner.save([{ id: "child", stage_type: "app", app_id: child }], { examples: [{ id: "one" }] });
  const writes = await runner.save([review("write", { artifact_defs: [{ id: "memo", format: "markdown" }] })], {
    examples: [{ id: "one" }],
  });
  expect(await Promise.all([check(asks), check(writes)])).toMatchObject([
    { failed: 1, results: [{ error: expect.stringContaining("asked “Which city?”") }] },
    { failed: 1, results: [{ error: expect.stringContaining("asks a person to write memo") }] },
  ]);
});

test("a rubric is graded once, with its reason and its cost, and not at all past a budget", async () => {
  const verdict = '```json\n{"reason": "It is curt.", "passed": false}\n```';
  model.script(({ system, turn }) => costing(!system.includes("rubric") ? "No." : turn === 0 ? "Hmm" : verdict));
  const examples = [example("snow", ["write.note", "rubric", "It is polite."])];
  const app = await runner.save([says("write", "no")], { ...form, examples });
  const graded = { passed: false, reason: "It is curt.", model_graded: true };
  expect(await check(app)).toMatchObject({ usage: { input_tokens: 300 }, results: [{ checks: [graded] }] });
  expect(await check(app)).toMatchObject({ usage: { input_tokens: 0 }, results: [{ checks: [graded] }] });

  await runner.call("PUT", "/api/budgets", { scope: "app", subject_id: app, limit_usd: 0.4 });
  const [{ checks }] = (await check(app, { reuse: false })).results;
  expect([checks[0]?.reason, model.requests.length]).toEqual([expect.stringMatching(/not be graded.*budget/), 4]);
  expect((await check(app, { reuse: false })).results[0]?.error).toContain("budget");
});

test("cancelling stops the runs under way and starts no more", async () => {
  const hold = new Hold();
  model.script([{ text: ["Wait", hold] }]);
  const app = await runner.save([agent("write")], { examples: [{ id: "one" }] });
  const { id } = await runner.call("POST", `/api/apps/${app}/checks/run`, { repeats: 6 });
  await hold.reached;
  const { status, results }: CheckRun = await runner.call("POST", `/api/check-runs/${id}/cancel`);
  await model.requests[0]?.closed;
  expect([status, ...new Set(results.map((result) => result.status))]).toEqual(["cancelled", "cancelled"]);
  expect(results.at(-1)?.execution_id).toBeNull();
  expect((await runner.read({ id: results[0]?.execution_id })).status).toBe("cancelled");
});

test("a check run whose job went down with its worker is taken up by the next", async () => {
  const web = await startTestServer({}, { worker: false });
  const owner = new Runner(await web.addUser());
  const app = await owner.save([review("look")], { examples: [{ id: "one" }] });
  const { id } = await owner.call("POST", `/api/apps/${app}/checks/run`);
  await sql`
    insert into workers (id, job_pools, beat_at) values ('dead', '{its-pool}', now() - interval '1 minute');
    update graphile_worker._private_jobs set locked_by = 'its-pool', locked_at = now()`.execute(web.db);
  const worker = await startTestServer(web.env);
  expect(await owner.call("GET", `/api/check-runs/${id}?wait=50`)).toMatchObject({ status: "completed", passed: 1 });
  await Promise.all([worker.close(), web.close()]);
});

test("an example from a run keeps its file and review past retention and renames, and takes its runs when deleted", async () => {
  echo();
  const stages = [
    review("look", takes({ rows: "input.rows" })),
    says("write", "{{stages.look.response}}", takes({ rows: "look.rows" })),
  ];
  const app = await runner.save(stages, { input_schema: [{ id: "rows", type: "file", format: "csv" }] });
  await share(app);
  const upload = new FormData();
  upload.set("file", new File(["name;city\nAcme;Oslo\nCobalt;Lima\n"], "rows.csv"));
  const waiting = await runner.run(app, { input: { rows: (await runner.call("POST", "/api/files", upload)).id } });
  const run = await runner.answer(waiting, "approved", {
    response: "fine",
    artifacts: { rows: "name,city\nAcme,Oslo" },
  });
  const { id } = await user.trpc.examples.save.mutate({ execution_id: run.id, name: "Two firms" });
  const checks = [
    { artifact: "look.rows", kind: "condition", value: 'rows.length == 1 && row.name == "Acme"' },
    { artifact: "write.note", kind: "equals", value: "fine" },
  ] as const;
  await editor.trpc.examples.update.mutate({ id, name: "Two firms", checks });

  await server.db.deleteFrom("runs").execute();
  await server.db.deleteFrom("uploads").execute();
  await sql`update blobs set put_at = now() - interval '2 days'`.execute(server.db);
  await pruneExpired(server.services, new AbortController().signal);
  const saved = JSON.stringify(await runner.call("GET", `/api/apps/${app}`));
  await runner.call("PUT", `/api/apps/${app}`, JSON.parse(saved.replace(/(?<=[".])rows"/g, 'firms"')));

  const { passed, results } = await check(app, {}, new Runner(editor));
  expect([passed, results[0]?.checks[0]?.artifact]).toEqual([2, "look.firms"]);
  const { firms } = await editor.trpc.examples.fill.mutate({ app_id: app, version: 2, uid: id });
  expect(await editor.trpc.examples.fromForm.mutate({ app_id: app, input: { firms } })).toEqual({
    firms: { name: "rows.csv", text: "name,city\r\nAcme,Oslo\r\nCobalt,Lima\r\n" },
  });
  const fork = await editor.trpc.forks.create.mutate({ id: app });
  expect([fork.examples, await editor.trpc.examples.saved.query({ app_id: fork.id })]).toEqual([[], []]);

  await user.trpc.examples.remove.mutate({ id });
  expect((await editor.rest("GET", `/api/app-executions/${results[0]?.execution_id}`)).status).toBe(404);
});

test("counts follow a definition to its versions and proposals, and say when the examples have changed", async () => {
  echo();
  const keys = { ...form, examples: [example("snow", ["write.note", "equals", "snow"])] };
  const app = await runner.save([says("write", "{{topic}}")], keys);
  await share(app);
  await check(app, { version: "draft" });
  await runner.update(app, [says("write", "sleet")], { ...form, examples: [example("fog")] });
  expect(await editor.trpc.checks.summaries.query({ id: app })).toEqual([
    { version: 1, status: "completed", passed: 1, failed: 0, could_not_run: 0, obstacles: [], outdated: true },
  ]);
  expect(await editor.trpc.checks.latest.query({ id: app, version: 1 })).toEqual({ latest: null });

  const fork = await editor.trpc.forks.create.mutate({ id: app });
  await new Runner(editor).update(fork.id, [says("write", "hail")], keys);
  const { id } = await editor.trpc.proposals.send.mutate({ id: fork.id });
  expect(await user.trpc.checks.ofProposal.query({ id })).toEqual({ summary: null });
  await check(fork.id, {}, new Runner(editor));
  expect(await user.trpc.checks.ofProposal.query({ id })).toEqual({
    summary: { status: "completed", passed: 0, failed: 1, could_not_run: 0, obstacles: [] },
  });
});
