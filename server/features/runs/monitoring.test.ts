import { expect, test } from "vitest";
import { LISTS_NAMESPACE } from "../../../shared/run/events.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { failing, numbers, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, server, user } = await startRig();
const { db } = server.services;
const colleague = await server.addUser("Colleague");
const theirs = new Runner(colleague);

const app = await runner.save([script("quick", "1")]);
await runner.call("PUT", `/api/apps/${app}/access`, { visibility: "team" });
const old = await runner.run(app);
const colleagues = await theirs.run(app);
await runner.update(app, [failing("quick")]);
const failed = await runner.run(app);
const trial = await runner.run(app, { is_test: true });
await runner.update(app, [numbers("load", 1), review("check")]);
const waiting = await runner.run(app);
const usage = JSON.stringify({ input_tokens: 1, output_tokens: 1, cost_usd: 0.5 });
await db
  .updateTable("runs")
  .set({ trigger: "manual", usage, created_at: new Date("2020-03-01T12:00Z"), ended_at: new Date("2020-03-01T12:01Z") })
  .where("id", "=", old.id)
  .execute();

test.each([
  ["nothing", "", [waiting, trial, failed, colleagues, old]],
  ["status", "include_tests=false&status=failed", [failed]],
  ["a pending gate", "status=waiting", [waiting]],
  ["running, at a gate or not", "status=running", [waiting]],
  ["running, and not at a gate", "status=running&waiting=false", []],
  ["no pending gate", "waiting=false&include_tests=false", [failed, colleagues, old]],
  ["version", `app_id=${app}&version=1`, [colleagues, old]],
  ["person", `runner_id=${colleague.actor.id}`, [colleagues]],
  ["trigger", "trigger=manual", [old]],
  ["time", "since=2020-03-01&before=2020-03-01T12:00:01Z", [old]],
  ["the start of a day", "before=2020-03-01", []],
  ["page", `limit=2&cursor=${trial.id}`, [failed, colleagues]],
])("an editor's list is narrowed by %s", async (_, query, runs) => {
  expect(await runner.call("GET", `/api/app-executions?${query}`)).toMatchObject(runs.map(({ id }) => ({ id })));
});

test("no filter shows a member the runs of others, and one that makes no sense is refused", async () => {
  expect(await theirs.call("GET", `/api/app-executions?app_id=${app}&runner_id=${user.actor.id}`)).toEqual([]);
  for (const query of ["version=1", "since=yesterday", "trigger=magic"]) {
    const { body } = await user.rest("GET", `/api/app-executions?${query}`);
    expect(body.issues).toMatchObject([{ path: query.split("=")[0] }]);
  }
});

test("the figures by version leave out tests and unfinished runs, and count others' runs only for an editor", async () => {
  expect(await runner.call("GET", `/api/apps/${app}/stats`)).toMatchObject([
    { version: 1, completed: 2, failed: 0, mean_cost_usd: 0.5 },
    { version: 2, completed: 0, failed: 1, median_ms: null, mean_cost_usd: null },
  ]);
  expect(await runner.call("GET", `/api/apps/${app}/stats?trigger=manual`)).toMatchObject([{ median_ms: 60_000 }]);
  expect(await theirs.call("GET", `/api/apps/${app}/stats`)).toMatchObject([{ completed: 1, mean_cost_usd: null }]);
});

test("a duration leaves out the time in which any gate waited for a person", async () => {
  const user = await server.addUser();
  const person = new Runner(user);
  const run = await person.saveAndRun([
    numbers("load", 1),
    review("first"),
    review("second", takes({ rows: "load.out" })),
  ]);
  const pending = () => person.call("GET", "/api/app-executions/pending-gates");
  await expect.poll(pending).toHaveLength(2);
  for (const { id } of await pending()) {
    await person.call("POST", `/api/app-executions/${run.id}/gates/${id}`, { action: "approved" });
  }
  expect((await person.wait(run)).status).toBe("completed");
  const minute = (count: number): Date => new Date(Date.UTC(2020, 0, 1, 0, count));
  await db
    .updateTable("runs")
    .set({ created_at: minute(0), ended_at: minute(60) })
    .where("id", "=", run.id)
    .execute();
  const closed = db.updateTable("gates").where("run_id", "=", run.id).where("closed_at", "is not", null);
  await closed
    .set({ created_at: minute(1), closed_at: minute(40) })
    .where("stage_id", "=", "first")
    .execute();
  await closed
    .set({ created_at: minute(30), closed_at: minute(58) })
    .where("stage_id", "=", "second")
    .execute();
  expect(await person.call("GET", `/api/apps/${run.app_id}/stats`)).toMatchObject([{ median_ms: 3 * 60_000 }]);
});

test("a process with no worker tells a reviewer of a gate and a runner of a run, and others of neither", async () => {
  const web = await startTestServer(server.env, { worker: false });
  const [reviewer, starter, stranger] = await Promise.all(
    ["Reviewer", "Starter", "Stranger"].map(async (name) => {
      const person = await web.addUser(name);
      const socket = await person.socket(LISTS_NAMESPACE);
      const heard = new Set();
      socket.onAny((event) => heard.add(event));
      return { person, socket, heard };
    }),
  );
  await new Runner(starter.person).saveAndRun([
    numbers("load", 1),
    review("check", { reviewers: [reviewer.person.actor.email] }),
  ]);
  await expect.poll(() => [...reviewer.heard], { timeout: 20_000 }).toEqual(["gates_changed"]);
  await expect.poll(() => [...starter.heard].sort(), { timeout: 20_000 }).toEqual(["gates_changed", "runs_changed"]);
  expect([...stranger.heard]).toEqual([]);
  for (const { socket } of [reviewer, starter, stranger]) socket.close();
  await web.close();
});

test("a form comes back with the person's own last answers that still fit it, and never a dynamic date", async () => {
  const fields = [
    { id: "who", uid: "who", type: "text" },
    { id: "count", type: "number", default: 10 },
    { id: "day", type: "date", dynamic_default: "today" },
    { id: "tone", type: "select", options: ["Plain", "Formal"] },
  ];
  const stages = [script("quick", "1")];
  const app_id = await runner.save(stages, { input_schema: fields });
  await runner.call("PUT", `/api/apps/${app_id}/access`, { visibility: "team" });
  const { id } = await runner.run(app_id, { input: { who: "Everyone", count: "", day: "2027-03-15", tone: "Formal" } });
  await db.updateTable("runs").set({ trigger: "manual" }).where("id", "=", id).execute();
  await runner.run(app_id, { input: { who: "A script" } });
  await runner.update(app_id, stages, {
    input_schema: [{ ...fields[0], id: "whom" }, fields[1], fields[2], { ...fields[3], options: ["Plain"] }],
  });
  expect(await user.trpc.runs.lastInput.query({ app_id, version: 2 })).toEqual({ whom: "Everyone", count: "" });
  expect(await colleague.trpc.runs.lastInput.query({ app_id, version: 2 })).toEqual({});
});
