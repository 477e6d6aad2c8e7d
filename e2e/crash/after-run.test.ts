import { expect, test } from "vitest";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { agent } from "../../server/kernel/testing/stages.ts";
import { Hold } from "../scripted-model/hold.ts";
import { startWorker } from "./start-worker.ts";

const { runner, user, server, service, model } = await startRig({}, { worker: false });
const { webhooks } = user.trpc;

test("after kill -9 only the grade in flight is asked for again, and a webhook is sent again under its key", async () => {
  const hold = new Hold();
  let killed = false;
  const rubricOf = ({ prompt }: { prompt: string }) => /It is (\w+)\./.exec(prompt)?.[1];
  model.script((request) => {
    const rubric = rubricOf(request);
    if (rubric === "short" && !killed) return { text: ["{", hold] };
    return rubric ? JSON.stringify({ reason: rubric, passed: true }) : "Hello.";
  });
  const receiver = service.route(() => (killed ? undefined : "hang"));
  const checks = ["It is polite.", "It is short."].map((value) => ({ artifact: "write.note", kind: "rubric", value }));
  const app_id = await runner.save([agent("write")], { examples: [{ id: "one", checks }] });
  const webhook = await webhooks.create.mutate({ app_id, url: receiver.url });

  const first = await startWorker(server.env);
  await runner.run(app_id);
  const { id } = await runner.call("POST", `/api/apps/${app_id}/checks/run`, { reuse: false });
  await hold.reached;
  await expect.poll(() => receiver.received.length).toBe(1);
  await first.stop("SIGKILL");
  killed = true;
  await startWorker(server.env);

  const { status, passed, failed } = await runner.call("GET", `/api/check-runs/${id}?wait=50`);
  expect([status, passed, failed]).toEqual(["completed", 2, 0]);
  expect(model.requests.map(rubricOf)).toEqual([undefined, undefined, "polite", "short", "short"]);
  const deliveries = async () => (await webhooks.deliveries.query({ id: webhook.id })).items;
  await expect.poll(deliveries).toMatchObject([{ status: "delivered" }]);
  const [{ id: key }] = await deliveries();
  expect(receiver.received.map((request) => request.key)).toEqual([key, key]);
});
