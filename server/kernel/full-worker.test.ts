import { sql } from "kysely";
import { expect, test } from "vitest";
import { Hold } from "../../e2e/scripted-model/hold.ts";
import { startRig } from "./testing/rig.ts";
import { agent, script } from "./testing/stages.ts";

const { runner, server, model } = await startRig({ STAGECRAFT_CONCURRENCY: "1" });

test("a full worker gives back the job that it fetched ahead, so that another can take it", async () => {
  const hold = new Hold();
  model.script([{ text: ["On and ", hold, "on."] }]);
  const busy = await runner.start(await runner.save([agent("work")]));
  await hold.reached;
  const next = await runner.start(await runner.save([script("next", "1")]));
  // The run and its job were written by one transaction, so a different `xmin` shows that a worker has touched the job.
  const firstJob = sql`
    select jobs.xmin <> runs.xmin as was_fetched, locked_by
    from graphile_worker._private_jobs jobs join runs on runs.id = payload ->> 'run_id'
    where runs.id = ${next.id} order by jobs.id limit 1`;
  await expect
    .poll(async () => (await firstJob.execute(server.db)).rows)
    .toEqual([{ was_fetched: true, locked_by: null }]);

  hold.release();
  expect([(await runner.wait(busy)).status, (await runner.wait(next)).status]).toEqual(["completed", "completed"]);
});
