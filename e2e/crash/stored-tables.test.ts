import { sql } from "kysely";
import { expect, test } from "vitest";
import { createLeads, find, upsert } from "../../server/features/stored-tables/testing/stages.ts";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { numbers, takes } from "../../server/kernel/testing/stages.ts";
import { startWorker } from "./start-worker.ts";

const { runner, server } = await startRig({}, { worker: false });
const { db } = server;

/** Holds back every write to one of the product's tables, so that a worker can be caught in the middle of one. */
async function holdWritesTo(table: string) {
  const trx = await db.startTransaction().execute();
  await sql`set local idle_in_transaction_session_timeout = 0`.execute(trx);
  await sql`lock table ${sql.table(table)} in share mode`.execute(trx);
  const waiting = sql`select from pg_locks where relation = ${table}::regclass and not granted
    and database = (select oid from pg_database where datname = current_database())`;
  return {
    reached: () =>
      expect.poll(async () => (await waiting.execute(db)).rows.length, { timeout: 30_000 }).toBeGreaterThan(0),
    release: () => trx.rollback().execute(),
  };
}

const writesTo = async (table: string) => (await runner.call("GET", `/api/tables/${table}`)).writes;

test.each([
  ["before its record", "run_effects"],
  ["after its commit", "steps"],
])("kill -9 in a write, %s, leaves it made once and asks nobody", async (_when, held) => {
  const table = await createLeads(runner);
  const app = await runner.save([upsert("put", table, { email: "a" }), find("look", table)]);
  const first = await startWorker(server.env);
  const hold = await holdWritesTo(held);
  const started = await runner.start(app);
  await hold.reached();
  await first.stop("SIGKILL");
  await hold.release();
  expect(await writesTo(table)).toBe(held === "steps" ? 1 : 0);
  await startWorker(server.env);

  const run = await runner.wait(started);
  expect([run.status, run.gates, await writesTo(table)]).toEqual(["completed", [], 1]);
  // A second write would have found the row there.
  expect(await runner.output(run, "put")).toMatchObject({ added: 1 });
});

test("a worker that has lost the run in the middle of a write cannot commit it", async () => {
  const table = await createLeads(runner);
  const app = await runner.save([upsert("put", table, { email: "{{run.id}}" })]);
  await startWorker(server.env);
  const hold = await holdWritesTo("stored_rows");
  const cancelled = await runner.start(app);
  await hold.reached();
  await runner.cancel(cancelled);
  await hold.release();
  const later = await runner.run(app);
  expect(await runner.output(await runner.saveAndRun([find("look", table)]), "look")).toMatchObject([
    { email: later.id },
  ]);
});

test("kill -9 after rows were claimed gives the same rows again, and to nobody else", async () => {
  const keep = {
    id: "keep",
    stage_type: "tool",
    tool: "table_keep_new",
    ...takes({ rows: "load.out" }),
    artifact_defs: [{ id: "rows", format: "csv" }],
  };
  const app = await runner.save([numbers("load", 3), keep]);
  const first = await startWorker(server.env);
  const claim = await holdWritesTo("row_claims");
  const started = await runner.start(app);
  await claim.reached();
  const result = await holdWritesTo("artifacts");
  await claim.release();
  await result.reached();
  await first.stop("SIGKILL");
  await sql`select pg_terminate_backend(pid) from pg_locks where relation = 'artifacts'::regclass and not granted
    and database = (select oid from pg_database where datname = current_database())`.execute(db);
  await result.release();
  await startWorker(server.env);

  const runs = [await runner.wait(started), await runner.run(app)];
  const kept = runs.map(({ artifacts }) => artifacts.find(({ stage_id }) => stage_id === "keep")?.rows);
  expect(kept).toEqual([3, 0]);
});
