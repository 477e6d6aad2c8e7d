import { expect, test } from "vitest";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { agent, post } from "../../server/kernel/testing/stages.ts";
import { Hold } from "../scripted-model/hold.ts";
import { startWorker } from "./start-worker.ts";

const { runner, server, service, model } = await startRig({}, { worker: false });

test("kill -9 during an agent's call of an App, and after it, leaves one child run for each call", async () => {
  const sent = service.route();
  const slow = service.route((_request, count) => (count === 1 ? "hang" : undefined));
  const child = await runner.save(
    [post("send", sent.url), post("look", "", { arguments: { url: slow.url }, after: ["send"] })],
    { name: "Helper", input_schema: [{ id: "n", type: "number" }] },
  );
  const hold = new Hold();
  const calls = [1, 2].map((n) => ({ name: "run_helper", arguments: { n } }));
  model.script([{ calls }, { text: ["Half ", hold] }, "All done."]);
  const first = await startWorker(server.env);
  const run = await runner.start(await runner.save([agent("work", { apps: [child] })]));
  await expect.poll(() => slow.received.length).toBe(1);
  await first.stop("SIGKILL");
  const second = await startWorker(server.env);
  await hold.reached;
  await second.stop("SIGKILL");
  await startWorker(server.env);

  expect(await runner.output(await runner.wait(run), "work")).toBe("All done.");
  const children = await runner.call("GET", `/api/app-executions?app_id=${child}`);
  expect([children.length, sent.received.length, model.requests.map(({ turn }) => turn)]).toEqual([2, 2, [0, 1, 1]]);
});
