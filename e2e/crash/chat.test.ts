import { expect, test } from "vitest";
import { EXAMPLE_APP } from "../../server/features/chat/builder/instructions.ts";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { Hold } from "../scripted-model/hold.ts";
import { startWorker } from "./start-worker.ts";

const { user, server, service, model } = await startRig({}, { worker: false });
const { chats } = user.trpc;

async function say(text: string, wait?: number) {
  return chats.send.mutate({ id: (await chats.create.mutate({})).id, text, wait });
}

test("after kill -9 a chat goes on from its last step, saves its App once, and does not repeat a write", async () => {
  const { url, received } = service.route(() => "hang");
  const hold = new Hold();
  const first = await startWorker(server.env);
  model.script([{ calls: [{ name: "http_request", arguments: { method: "POST", url } }] }]);
  const writing = await say("Post it.", 30);
  await chats.decide.mutate({ id: writing.id, proposal: writing.proposals[0]?.id ?? "", action: "approved" });
  model.script([{ calls: [{ name: "save_app", arguments: { definition: EXAMPLE_APP } }] }, { text: ["Half ", hold] }]);
  const building = await say("Build it.");
  await hold.reached;
  await expect.poll(() => received.length).toBe(1);
  await first.stop("SIGKILL");
  model.script(["All done."]);
  await startWorker(server.env);

  const built = await chats.get.query({ id: building.id, wait: 50 });
  expect(built.messages.map(({ role }) => role)).toEqual(["user", "app", "tool", "assistant"]);
  expect([built.messages.at(-1)?.text, (await user.trpc.apps.list.query({})).items.length]).toEqual(["All done.", 1]);
  const written = await chats.get.query({ id: writing.id, wait: 50 });
  expect([written.status, written.proposals[0]?.status, received.length]).toEqual(["idle", "unknown", 1]);
  expect(model.requests.map(({ turn }) => turn)).toEqual([1, 1]);
});

test("an edit made before kill -9 is kept once, even when the resumed reply then fails", async () => {
  const { id: app_id } = await user.trpc.apps.create.mutate({ definition: EXAMPLE_APP });
  const hold = new Hold();
  const first = await startWorker(server.env);
  model.script([{ calls: [{ name: "update_app", arguments: { changes: { name: "Minutes" } } }] }, { text: [hold] }]);
  const { id } = await chats.create.mutate({ app_id });
  await chats.send.mutate({ id, text: "Rename it." });
  await hold.reached;
  await first.stop("SIGKILL");
  model.script([{ status: 400, error: { message: "Out of order." } }]);
  await startWorker(server.env);

  const { messages, proposals } = await chats.get.query({ id, wait: 50 });
  expect(messages.map(({ role }) => role)).toEqual(["user", "tool", "proposal", "notice", "notice"]);
  expect(proposals).toMatchObject([{ status: "pending", summary: expect.stringContaining("Minutes") }]);
});
