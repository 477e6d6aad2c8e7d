import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { sql } from "kysely";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { runStagecraft } from "../../../e2e/support/stagecraft-process.ts";
import { up as countStoredRuns } from "../../../migrations/020-left-out.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startMailbox } from "../../features/mail/testing/mailbox.ts";
import { startRig } from "../testing/rig.ts";
import { pendingGatePath, Runner } from "../testing/runner.ts";
import { numbers, post, review, script, takes } from "../testing/stages.ts";

const mailbox = await startMailbox();
const { server, service, user, runner } = await startRig({ STAGECRAFT_SMTP_URL: mailbox.url });
afterAll(mailbox.close);

const PATIENT = { timeout: 30_000, interval: 20 };
const LAST = script("last", "1");

/** Of five rows, the even ones fail. */
function lossy(keys: object = {}) {
  const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows", on_error: "skip" }, ...keys };
  return [numbers("load", 5), script("send", "ctx.item.n % 2 ? ctx.item.n : ctx.item.no.such", each)];
}

function calls(app_id: string, keys: object = {}) {
  return { id: "call", stage_type: "app", app_id, artifact_defs: [], ...keys };
}

const lossyApp = await runner.save(lossy(), { name: "Lossy" });

test("a run counts what it left out, in its reply, its last event, lists and its version's figures", async () => {
  const app = await runner.save(lossy());
  const run = await runner.run(app);
  expect(run).toMatchObject({ status: "completed", left_out: 2 });
  expect((await runner.events(run)).at(-1)).toMatchObject({ type: "done", status: "completed", left_out: 2 });
  expect((await user.trpc.runs.list.query({ app_id: app })).items).toMatchObject([{ left_out: 2 }]);
  expect(await runner.call("GET", `/api/apps/${app}/stats`)).toMatchObject([{ completed: 1, incomplete: 1 }]);
  expect((await runner.saveAndRun([numbers("load", 5)])).left_out).toBe(0);
});

test("a loop that fails as a whole and is skipped leaves out all that it did not finish", async () => {
  const run = await runner.saveAndRun(lossy({ on_error: "skip", for_each: { over: "rows", concurrency: 1 } }));
  expect(run).toMatchObject({ status: "completed", left_out: 4 });
});

test("the items that child runs left out count for each run above them", async () => {
  const middle = await runner.save([numbers("three", 3), calls(lossyApp, { for_each: { over: "out" } })]);
  expect((await runner.saveAndRun([calls(middle), ...lossy()])).left_out).toBe(3 * 2 + 2);
});

test("a review is told what a child run left out of what it shows", async () => {
  const call = calls(lossyApp, { artifact_defs: [{ id: "out", format: "json" }] });
  const run = await runner.saveAndRun([call, review("check")]);
  expect((await runner.call("GET", pendingGatePath(run))).failures).toMatchObject([{ stage_name: "Call", count: 2 }]);
});

test("a visitor gets the count, and no reason", async () => {
  const app = await runner.save(lossy());
  await user.trpc.apps.setAccess.mutate({ id: app, visibility: "public" });
  const runs = `/api/public/${(await runner.call("GET", `/api/apps/${app}/public-link`)).token}/runs`;
  const { id } = (await server.anonymous.rest("POST", runs, { input: {} })).body;
  const read = async () => (await server.anonymous.rest("GET", `${runs}/${id}`)).body;
  await expect.poll(read, PATIENT).toMatchObject({ status: "completed", left_out: 2 });
  expect(JSON.stringify(await read())).not.toContain("such");
});

async function rerunTwice(stages: Record<string, unknown>[]): Promise<Run[]> {
  const first = await runner.saveAndRun([...stages, LAST]);
  const second = await runner.rerun(first, { start_from_stage: "last" });
  return [first, second, await runner.rerun(second, { start_from_stage: "last" })];
}

test.each([
  ["a loop", lossy()],
  ["a child run", [calls(lossyApp)]],
])("re-runs that reuse %s reuse its gaps too", async (_, stages) => {
  expect((await rerunTwice(stages)).map(({ left_out }) => left_out)).toEqual([2, 2, 2]);
});

test("a re-run that makes up for the failed items has left none out", async () => {
  const route = service.route((_request, count) => (count === 1 ? { status: 400 } : undefined));
  const each = { for_each: { over: "out", on_error: "skip" } };
  const child = await runner.save([numbers("load", 2), post("send", route.url, each)]);
  const first = await runner.saveAndRun([calls(child)]);
  expect([first.left_out, (await runner.rerun(first, { start_from_stage: "call" })).left_out]).toEqual([1, 0]);
});

test("a schedule says so in its history, its results' email, its webhook and a notice", async () => {
  const owner = await server.addUser();
  const receiver = service.route();
  const app_id = await new Runner(owner).save(lossy(), { name: "Report" });
  const settings = { name: "Weekly", every_minutes: 10_080, email_to: ["team@example.com"], webhook_url: receiver.url };
  const { id } = await owner.trpc.schedules.create.mutate({ app_id, ...settings });
  await owner.trpc.schedules.run.mutate({ id, wait: 50 });

  expect((await owner.trpc.schedules.history.query({ id })).items).toMatchObject([{ left_out: 2 }]);
  const title = "Report left items out, started by a schedule: Weekly";
  expect(await owner.trpc.notices.list.query()).toMatchObject([{ kind: "left_out", title }]);
  await expect.poll(() => mailbox.to(owner.actor.email), PATIENT).toMatchObject([{ subject: title }]);
  await expect
    .poll(() => mailbox.to("team@example.com"), PATIENT)
    .toMatchObject([
      {
        subject: "Report: Weekly (2 items were left out)",
        text: expect.stringMatching(/^These results are incomplete/),
      },
    ]);
  await expect
    .poll(() => receiver.received.map(({ body }) => JSON.parse(body)), PATIENT)
    .toMatchObject([{ type: "run.completed", data: { left_out: 2 } }]);
});

test("an incoming webhook's reply says so, and so can an outgoing one's own body", async () => {
  const receiver = service.route();
  const app_id = await runner.save(lossy());
  await user.trpc.webhooks.create.mutate({ app_id, url: receiver.url, body: { lost: "{{run.left_out}}" } });
  const { url } = await user.trpc.incoming.save.mutate({ app_id });
  const reply = await fetch(`${url}?wait=50`, { method: "POST", body: "{}" });
  expect(await reply.json()).toMatchObject({ status: "completed", left_out: 2 });
  await expect.poll(() => receiver.received.map(({ body }) => body), PATIENT).toEqual(['{"lost":2}']);
});

test("an MCP client is told", async () => {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${user.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }));
  onTestFinished(() => client.close());
  const { id } = await runner.run(lossyApp);
  const { content } = await client.callTool({ name: "get_run", arguments: { run_id: id } });
  expect(JSON.parse(Object(content)[0].text)).toMatchObject({
    status: "completed",
    left_out: 2,
    next: expect.stringContaining("2 items were left out"),
  });
});

test("the command line says so", async () => {
  const folder = await mkdtemp(join(tmpdir(), "stagecraft-left-out-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const env = { STAGECRAFT_URL: server.url, STAGECRAFT_TOKEN: user.token };
  expect(await runStagecraft(["run", lossyApp], env, folder)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Completed in .*, but 2 items were left out\./),
  });
});

test("the migration gives stored runs the counts that they would get today", async () => {
  await rerunTwice(lossy());
  await rerunTwice([calls(await runner.save([calls(lossyApp), ...lossy()]))]);
  const counts = sql<{ left_out: number }>`
    select id, left_out, coalesce((body ->> 'left_out')::int, 0) as in_event
    from runs join run_events on (run_id, seq) = (id, (select last_seq from leases where leases.id = runs.id)) order by id`;
  const trx = await server.db.startTransaction().execute();
  onTestFinished(() => trx.rollback().execute());
  // Temporary tables hide those of the same name, so the worker's own are left alone.
  for (const name of ["runs", "run_stages", "run_events"]) {
    await sql`create temporary table ${sql.id(name)} as table ${sql.id("public", name)}`.execute(trx);
  }
  const today = (await counts.execute(trx)).rows;
  await sql`
    alter table runs drop column left_out, add column last_seq integer;
    update runs set last_seq = leases.last_seq from leases where leases.id = runs.id;
    update run_stages set items = null where status = 'reused';
    update run_events set body = regexp_replace(body::text, ',"left_out":\\d+', '')::json;
  `.execute(trx);
  await countStoredRuns(trx);
  expect(today.map(({ left_out }) => left_out)).toEqual(expect.arrayContaining([2, 4]));
  expect((await counts.execute(trx)).rows).toEqual(today);
});
