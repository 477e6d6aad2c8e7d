import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import type { Run } from "../../shared/run/run.ts";
import { startTestServer } from "../entry/http/testing/test-server.ts";
import { runDefinition } from "../features/apps/versions/load-definition.ts";
import { pruneExpired } from "../features/retention/index.ts";
import { expireGates } from "./close-gates.ts";
import { startRig } from "./testing/rig.ts";
import { Runner } from "./testing/runner.ts";
import { failing, post, review, script } from "./testing/stages.ts";

const { runner, server, service } = await startRig({ STAGECRAFT_LOG_LEVEL: "silent" });
const { db } = server;

const prune = () => pruneExpired(server.services, new AbortController().signal);
const calls = (app_id: string, keys = {}) => ({ id: "child", stage_type: "app", app_id, ...keys });
const longAgo = new Date(0);
const expire = (id: string) => db.updateTable("apps").set({ archived_at: longAgo }).where("id", "=", id).execute();
const exists = async (table: "apps" | "runs", id: string) =>
  (await db.selectFrom(table).select("id").where("id", "=", id).execute()).length > 0;
const DELETED = { status: "failed", error: { code: "child_run_failed", message: expect.stringContaining("deleted") } };

/** Makes every change to one row fail, until the test ends. */
async function jam(table: string, id: string): Promise<void> {
  await sql`
    create or replace function jam() returns trigger language plpgsql as $$ begin raise 'jammed'; end $$;
    create trigger jam before update or delete on ${sql.id(table)}
    for each row when (old.id = ${sql.lit(id)}) execute function jam()
  `.execute(db);
  onTestFinished(async () => void (await sql`drop trigger jam on ${sql.id(table)}`.execute(db)));
}

test("pruning an archived App fails the run that waits for it, and leaves no review behind", async () => {
  const middle = await runner.save([calls(await runner.save([review("look")]))]);
  const parent = await runner.saveAndRun([calls(middle)]);
  expect(parent.gates).toMatchObject([{ status: "pending" }]);
  await expire(middle);
  await prune();
  await expect.poll(() => runner.read(parent)).toMatchObject({ ...DELETED, gates: [] });
  expect(await exists("apps", middle)).toBe(false);
});

test("a run that was stranded earlier ends when a worker starts", async () => {
  const first = await startTestServer();
  const owner = new Runner(await first.addUser());
  const child = await owner.save([review("look")]);
  const parent = await owner.saveAndRun([calls(child)]);
  await expect.poll(async () => (await owner.read(parent)).stage_logs[0]?.status).toBe("waiting");
  await first.db.deleteFrom("apps").where("id", "=", child).execute();
  const second = await startTestServer(first.env);
  onTestFinished(async () => void (await Promise.all([first.close(), second.close()])));
  await expect.poll(() => owner.read(parent)).toMatchObject(DELETED);
});

test("a run outlives its retention while a re-run may still take up its child's writes", async () => {
  const { url, received } = service.route();
  const child = await runner.save([post("send", url), failing("break", { after: ["send"] })]);
  const failed = await runner.saveAndRun([calls(child)]);
  await runner.update(child, [post("send", url)]);
  await runner.update(failed.app_id, [review("look"), calls(child, { after: ["look"] })]);
  const again = await runner.rerun(failed, { start_from_stage: "child" });
  await db.updateTable("runs").set({ ended_at: longAgo }).where("id", "=", failed.id).execute();
  await runner.call("PUT", "/api/retention", { run_days: 7 });
  await prune();
  expect([(await runner.answer(again, "approved")).status, received.length]).toEqual(["completed", 1]);
  await prune();
  expect(await exists("runs", failed.id)).toBe(false);
});

test("a run or an App that cannot be deleted keeps no other from being pruned", async () => {
  const quick = [script("quick", "1")];
  const runs = [await runner.saveAndRun(quick, { is_test: true }), await runner.saveAndRun(quick, { is_test: true })];
  const [stuckApp, app] = [await runner.save([]), await runner.save([])];
  for (const { id } of runs) await db.updateTable("runs").set({ ended_at: longAgo }).where("id", "=", id).execute();
  for (const id of [stuckApp, app]) await expire(id);
  await jam("runs", runs[0].id);
  await jam("apps", stuckApp);
  await expect(prune()).rejects.toMatchObject({ errors: [{ message: "jammed" }, { message: "jammed" }] });
  expect([await exists("runs", runs[1].id), await exists("apps", app)]).toEqual([false, false]);
});

test("a gate that cannot be expired stops neither the other gates nor crash recovery", async () => {
  const app = await runner.save([review("look")]);
  const [stuck, late, orphaned]: Run[] = [await runner.run(app), await runner.run(app), await runner.run(app)];
  await jam("leases", stuck.id);
  await db.updateTable("gates").set({ expires_at: longAgo }).where("run_id", "in", [stuck.id, late.id]).execute();
  await expect(expireGates(db, { features: [], definitionOf: runDefinition })).rejects.toThrow("jammed");
  await expect.poll(() => runner.read(late)).toMatchObject({ error: { code: "gate_timeout" } });

  const stage = db.updateTable("run_stages").where("run_id", "=", orphaned.id);
  await stage.set({ status: "running" }).execute();
  await db.updateTable("leases").set({ worker_id: "a worker that died" }).where("id", "=", orphaned.id).execute();
  const status = async () => (await runner.read(orphaned)).stage_logs[0]?.status;
  await expect.poll(status, { timeout: 50_000 }).toBe("waiting");
});
