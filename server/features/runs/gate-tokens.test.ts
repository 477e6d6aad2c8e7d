import { expect, test } from "vitest";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { pendingGatePath, Runner } from "../../kernel/testing/runner.ts";
import { post, review } from "../../kernel/testing/stages.ts";

const { server, runner: owner, service } = await startRig();

async function holderOf(limits: object): Promise<Runner> {
  const { token } = await owner.call("POST", "/api/tokens", { name: "Job", ...limits });
  return new Runner(createApiClient(server.url, { authorization: `Bearer ${token}` }));
}

test.each([
  ["all Apps", false],
  ["one App", true],
])("a run token for %s answers a review, and leaves a child's write to a write token", async (_, isForOne) => {
  const { url, received } = service.route();
  const child = await owner.save([post("send", url, { approve_writes: true })]);
  const app = await owner.save([review("look"), { id: "child", stage_type: "app", app_id: child }]);
  const app_id = isForOne ? app : null;
  const job = await holderOf({ scope: "run", app_id });
  const waiting = await job.answer(await job.run(app), "approved");
  const gate = waiting.gates.find(({ kind }) => kind === "approval");

  const replies = await Promise.all([
    job.client.rest("POST", pendingGatePath(waiting), { action: "approved" }),
    job.client.rest("POST", pendingGatePath(waiting), { action: "rejected" }),
    job.client.rest("POST", "/trpc/gates.answer", { id: gate?.execution_id, gate: gate?.id, action: "approved" }),
  ]);

  expect(replies.map(({ status }) => status)).toEqual([403, 403, 403]);
  expect(received).toEqual([]);
  expect((await (await holderOf({ scope: "write", app_id })).answer(waiting, "approved")).status).toBe("completed");
  expect(received).toHaveLength(1);
});

test("a run token cannot send a write of unknown outcome again, but can say that it happened", async () => {
  const job = await holderOf({ scope: "run" });
  const { url, received } = service.route(() => "drop");
  const waiting = await job.run(await owner.save([post("send", url)]));
  expect(waiting.gates).toMatchObject([{ kind: "unknown_outcome" }]);
  expect((await job.client.rest("POST", pendingGatePath(waiting), { action: "retry" })).status).toBe(403);
  expect((await job.answer(waiting, "done")).status).toBe("completed");
  expect(received).toHaveLength(1);
});

test("a run token cannot run the version from before approvals were asked for", async () => {
  const job = await holderOf({ scope: "run" });
  const { url, received } = service.route();
  const app = await owner.save([post("send", url)]);
  await owner.update(app, [post("send", url, { approve_writes: true })]);
  expect((await job.client.rest("POST", `/api/apps/${app}/run`, { version: 1 })).status).toBe(403);
  expect([(await job.run(app, { version: 1, dry_run: true })).status, received]).toEqual(["completed", []]);
  expect((await owner.run(app, { version: 1 })).status).toBe("completed");
});
