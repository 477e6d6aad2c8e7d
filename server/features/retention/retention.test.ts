import { sql } from "kysely";
import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { review, script } from "../../kernel/testing/stages.ts";
import { createUpload } from "../files/uploads.ts";
import { pruneExpired, pruneRunBatch } from "./index.ts";

const { runner, server, user } = await startRig();
const { db } = server;

const ageAll = (days: number) =>
  sql`update runs set created_at = created_at - ${days} * interval '1 day', ended_at = ended_at - ${days} * interval '1 day'`.execute(
    db,
  );
const runIds = async () => (await db.selectFrom("runs").select("id").execute()).map(({ id }) => id).sort();

test("a week of runs a minute stores its artifact once, and is pruned in batches, all but the run that waits", async () => {
  const large = script("report", "'x'.repeat(400_000)");
  const app = await runner.save([large]);
  const [first, second] = [await runner.run(app), await runner.run(app)];
  const waiting = await runner.saveAndRun([large, review("check")]);
  expect(first.artifacts[0]?.id).not.toBe(second.artifacts[0]?.id);
  expect(await db.selectFrom("blobs").select("size").execute()).toEqual([{ size: 400_002 }]);

  await sql`
    insert into runs
    select (jsonb_populate_record(runs, jsonb_build_object('id', 'run_' || minute))).*
    from runs, generate_series(1, 7 * 24 * 60) as minute where id = ${first.id}
  `.execute(db);
  await ageAll(8);
  expect(await pruneRunBatch(server.services)).toBe(0);

  await runner.call("PUT", "/api/retention", { run_days: 7 });
  const recent = await runner.run(app);
  expect(await pruneRunBatch(server.services)).toBe(200);
  await pruneExpired(server.services, new AbortController().signal);
  expect(await runIds()).toEqual([waiting.id, recent.id].sort());
  expect((await user.rest("GET", `/api/app-executions/${first.id}`)).status).toBe(404);
  expect(await runner.output(await runner.answer(waiting, "approved"), "check")).toHaveLength(400_000);
});

test("test runs go after 30 days, even where other runs are kept for good", async () => {
  await runner.call("PUT", "/api/retention", { run_days: null });
  const kept = await runIds();
  await runner.saveAndRun([script("quick", "1")], { is_test: true });
  await ageAll(29);
  expect(await pruneRunBatch(server.services)).toBe(0);
  await ageAll(2);
  // Pruning passes over a run that is locked, as one that has just ended is while it is indexed.
  await expect.poll(async () => [await pruneRunBatch(server.services), await runIds()]).toEqual([1, kept]);
});

test("an upload goes 30 days after its last use, or sooner with the runs, and its run can still be repeated", async () => {
  const upload = (name: string) => createUpload(db, user.actor.id, { name, bytes: Buffer.from(name) });
  const leftAfter = async (days: number) => {
    await sql`update uploads set used_at = used_at - ${days} * interval '1 day'`.execute(db);
    await pruneExpired(server.services, new AbortController().signal);
    return (await db.selectFrom("uploads").select("name").orderBy("name").execute()).map(({ name }) => name);
  };
  const [used] = [await upload("used"), await upload("unused")];
  expect(await leftAfter(29)).toEqual(["unused", "used"]);

  const input_schema = [{ id: "doc", label: "Document", type: "file", format: "markdown" }];
  const app = await user.rest("POST", "/api/apps", { name: "Reader", input_schema, stages: [script("quick", "1")] });
  const start = async (body: object) => (await user.rest("POST", `/api/apps/${app.body.id}/run?wait=60`, body)).body;
  const run = await start({ input: { doc: used.id } });
  expect(await leftAfter(8)).toEqual(["used"]);

  await runner.call("PUT", "/api/retention", { run_days: 7 });
  expect(await leftAfter(0)).toEqual([]);
  expect(await start({ prior_execution_id: run.id })).toMatchObject({ status: "completed" });
});
