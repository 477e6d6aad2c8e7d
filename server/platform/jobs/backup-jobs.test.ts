import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { createTestDatabase } from "../db/testing/test-database.ts";
import { copyQueue } from "./backup-jobs.ts";

const { db, close } = await createTestDatabase();
afterAll(close);

const EXACT = '{"n": 12345678901234567890}';
await sql`
  select graphile_worker.add_job(task, payload::json, job_key => task, max_attempts => 3)
  from unnest(array['waiting', 'running', 'given_up'], array[${EXACT}, '{"n": 2}', '{}']) as jobs (task, payload)
`.execute(db);
await sql`update graphile_worker._private_jobs set attempts = 3 where key <> 'waiting'`.execute(db);
await sql`update graphile_worker._private_jobs set locked_by = 'pool', locked_at = now() where key = 'running'`.execute(
  db,
);

function copy(): Promise<unknown[] | undefined> {
  return db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (snapshot) => {
      if (!(await copyQueue(db, snapshot))) return undefined;
      return (await sql`select task, payload::text, attempts_left from queued_jobs`.execute(snapshot)).rows;
    });
}

test("waiting and running jobs are copied with their payloads, and the queue stays as it was", async () => {
  const queue = sql`select * from graphile_worker.jobs order by id`;
  const before = await queue.execute(db);
  expect(await copy()).toEqual([
    { task: "waiting", payload: EXACT, attempts_left: 3 },
    { task: "running", payload: '{"n": 2}', attempts_left: 1 },
  ]);
  expect((await queue.execute(db)).rows).toEqual(before.rows);
});

test("a copy gives way to a transaction that is changing a job, and the next has its change", async () => {
  await db.transaction().execute(async (trx) => {
    await sql`select graphile_worker.add_job('waiting', '{"n": 3}', job_key => 'waiting')`.execute(trx);
    expect(await copy()).toBeUndefined();
  });
  expect(await copy()).toMatchObject([{ payload: '{"n": 3}' }, { task: "running" }]);
});
