import { sql } from "kysely";
import { expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { DELIVER_WEBHOOK, SEND_WEBHOOKS } from "../../features/webhooks/deliveries.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";
import { addJob } from "./queue.ts";

const { runner, server, service, user } = await startRig();

test("a job that was locked for a worker but never reached it is freed, and one that it is running is not", async () => {
  const app_id = await runner.save([script("one", "1")]);
  const ended = await runner.run(app_id);
  const receiver = service.route();
  await user.trpc.webhooks.create.mutate({ app_id, url: receiver.url });

  const hold = new Hold();
  const slow = service.route(async () => void (await hold.wait()));
  const busyApp = await runner.save([script("one", "1")]);
  await user.trpc.webhooks.create.mutate({ app_id: busyApp, url: slow.url });
  await runner.run(busyApp);
  await hold.reached;
  const busyJob = sql`select id, locked_at from graphile_worker.jobs where task_identifier = ${DELIVER_WEBHOOK}`;
  const { rows: running } = await busyJob.execute(server.db);

  // What a fetch leaves behind when it commits and its answer is lost.
  await server.db.transaction().execute(async (trx) => {
    await addJob(trx, SEND_WEBHOOKS, { run_id: ended.id }, 0, "lost");
    await sql`
      update graphile_worker._private_jobs
      set attempts = 1, locked_at = now(), locked_by = (select job_pools[1] from workers) where key = 'lost'`.execute(
      trx,
    );
  });
  await expect
    .poll(async () => (await server.db.selectFrom("workers").selectAll().execute())[0]?.job_pools)
    .toHaveLength(2);
  expect([running.length, (await busyJob.execute(server.db)).rows]).toEqual([1, running]);

  hold.release();
  await expect.poll(() => receiver.received.length).toBe(1);
  expect(slow.received).toHaveLength(1);
});
