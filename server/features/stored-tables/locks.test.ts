import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { requireTable } from "./access.ts";
import { holdingTable } from "./locks.ts";
import { createLeads, remove, upsert } from "./testing/stages.ts";

const { server, user, runner } = await startRig();
const { db } = server;

const FORM = { input_schema: [{ id: "email", type: "text", label: "Email" }] };

test("more writers than there are connections wait for a long change, can be cancelled, and then write once", async () => {
  const table = await requireTable(db, user.actor, await createLeads(runner), "write");
  const path = `/api/tables/${table.id}/rows`;
  const put = await runner.save([upsert("write", table.id, { email: "{{email}}" })], FORM);
  const drop = await runner.save([remove("write", table.id, "score > 1")], FORM);
  const { runs, calls } = await holdingTable(db, table, "alone", async () => {
    const calls = Array.from({ length: 20 }, (_, at) => runner.call("PUT", path, { rows: [{ email: `call${at}` }] }));
    const runs = [];
    for (let at = 0; at < 20; at++) {
      const run = await runner.start(at % 5 === 4 ? drop : put, { input: { email: `run${at}` } });
      await vi.waitUntil(async () => statuses(await runner.read(run)).write === "running", { timeout: 20_000 });
      if (at === 0) await runner.cancel(run);
      runs.push(run);
    }
    expect(await runner.call("GET", path)).toEqual([]);
    return { runs, calls };
  });
  await Promise.all(calls);
  const ended = await Promise.all(runs.map(async (run) => (await runner.wait(run)).status));
  expect(ended).toEqual(["cancelled", ...Array(19).fill("completed")]);
  expect(await runner.call("GET", `/api/tables/${table.id}`)).toMatchObject({ row_count: 35, writes: 35 });
});

test("a write that computes for long keeps its transaction from idling", async () => {
  const table = await requireTable(db, user.actor, await createLeads(runner), "write");
  const statements = await holdingTable(db, table, "alone", async (trx) => {
    const { rows } = await sql<{ pid: number }>`select pg_backend_pid() as pid`.execute(trx);
    const latest = sql<{ query: string }>`select query from pg_stat_activity where pid = ${rows[0]?.pid}`;
    const isAnother = async () => (await latest.execute(db)).rows.find(({ query }) => !query.includes("pid"));
    return vi.waitUntil(isAnother, { timeout: 14_000 });
  });
  expect(statements).toEqual({ query: "select" });
});
