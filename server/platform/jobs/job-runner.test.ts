import { sql } from "kysely";
import { expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { SEND_WEBHOOKS } from "../../features/webhooks/deliveries.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, script } from "../../kernel/testing/stages.ts";
import { addJob } from "./queue.ts";

const { runner, server, service, user, model } = await startRig();

test("a job that was locked for a worker but never reached it is freed, and one that it is running is not", async () => {
  const app_id = await runner.save([script("one", "1")]);
  const ended = await runner.run(app_id);
  const receiver = service.route();
  await user.trpc.webhooks.create.mutate({ app_id, url: receiver.url });

  const hold = new Hold();
  model.script([{ text: ["On and ", hold, "on."] }]);
  const busy = await runner.start(await runner.save([agent("work")]));
  await hold.reached;
  const busyJob = sql`
    select id, locked_at from graphile_worker._private_jobs where payload ->> 'run_id' = ${busy.id} and locked_at is not null`;
  const { rows: running } = await busyJob.execute(server.db);

  // What a fetch leaves behind when it commits and its answer is lost. It is the younger lock of the two.
  await server.db.transaction().execute(async (trx) => {
    await addJob(trx, SEND_WEBHOOKS, { run_id: ended.id }, 0, "lost");
    await sql`
      update graphile_worker._private_jobs
      set attempts = 1, locked_at = now(), locked_by = (select pool_id from workers) where key = 'lost'`.execute(trx);
  });
  await expect.poll(() => receiver.received.length).toBe(1);
  expect([running.length, (await busyJob.execute(server.db)).rows]).toEqual([1, running]);

  hold.release();
  expect((await runner.wait(busy)).status).toBe("completed");
});
