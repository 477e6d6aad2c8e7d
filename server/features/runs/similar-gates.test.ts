import { expect, test, vi } from "vitest";
import type { Gate, Run } from "../../../shared/run/run.ts";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { numbers, post, review, takes } from "../../kernel/testing/stages.ts";

const { server, runner, user, service } = await startRig();

const EACH = { ...takes({ rows: "load.out" }), for_each: { over: "rows" } };
const sendEach = (id: string, url: string, keys = {}) =>
  post(id, url, { ...EACH, arguments: { method: "POST", url, body: "Row {{item.n}}" }, ...keys });
const pathOf = (gate?: Gate) => `/api/app-executions/${gate?.execution_id}/gates/${gate?.id}/similar`;
const idsOf = (gates: Gate[]) => gates.map(({ id }) => id).sort();

function gatesOf(run: Run, count: number): Promise<Gate[]> {
  return vi.waitFor(
    async () => {
      const pending = (await runner.read(run)).gates.filter(({ status }) => status === "pending");
      expect(pending).toHaveLength(count);
      return pending.toSorted((a, b) => (a.item ?? 0) - (b.item ?? 0));
    },
    { timeout: 40_000, interval: 100 },
  );
}

test("one answer goes to the gates that it names, and each records who gave it", async () => {
  const { url, received } = service.route();
  const run = await runner.saveAndRun([numbers("load", 4), sendEach("send", url, { approve_writes: true })]);
  const gates = await gatesOf(run, 4);
  const listed = await runner.call("GET", pathOf(gates[0]));
  expect([idsOf(listed.gates), listed.total]).toEqual([idsOf(gates), 4]);

  const named = idsOf(gates.slice(0, 3));
  const first = await runner.call("POST", pathOf(gates[0]), { gates: named, action: "approved" });
  expect([first.answered.sort(), first.skipped]).toEqual([named, []]);
  await vi.waitFor(() => expect(received).toHaveLength(3), 40_000);
  expect(received.map(({ body }) => body).sort()).toEqual(["Row 1", "Row 2", "Row 3"]);
  expect(await gatesOf(run, 1)).toMatchObject([{ item: 3 }]);
  expect((await user.rest("POST", pathOf(gates[0]), { gates: named, action: "rejected" })).status).toBe(409);

  const second = await runner.call("POST", pathOf(gates[0]), { gates: idsOf(gates), action: "approved" });
  expect(second).toEqual({ answered: [gates[3]?.id], skipped: named });
  const ended = await vi.waitFor(async () => {
    const now = await runner.read(run);
    expect(now.status).toBe("completed");
    return now;
  }, 40_000);
  expect(ended.gates.map(({ decided_by }) => decided_by)).toEqual(Array(4).fill(user.actor.name));
  expect(received).toHaveLength(4);
});

test("a gate of another stage or another run is not similar, and naming one answers nothing", async () => {
  const app = await runner.save([numbers("load", 2), review("one", EACH), review("two", EACH)]);
  const [run, other] = [await runner.run(app), await runner.run(app)];
  const [own, others] = [await gatesOf(run, 4), await gatesOf(other, 4)];
  const similar = own.filter(({ stage_id }) => stage_id === "one");
  const path = pathOf(similar[0]);
  expect(idsOf((await runner.call("GET", path)).gates)).toEqual(idsOf(similar));
  for (const odd of [
    own.find(({ stage_id }) => stage_id === "two"),
    others.find(({ stage_id }) => stage_id === "one"),
  ]) {
    const reply = await user.rest("POST", path, { gates: [...idsOf(similar), odd?.id], action: "approved" });
    expect(reply).toMatchObject({ status: 422, body: { issues: [{ path: "gates" }] } });
  }
  expect([await gatesOf(run, 4), await gatesOf(other, 4)]).toEqual([own, others]);
});

test("the gates of the child runs of one stage are similar", async () => {
  const child = await runner.save([review("look")]);
  const run = await runner.saveAndRun([numbers("load", 2), { id: "child", stage_type: "app", app_id: child, ...EACH }]);
  const gates = await gatesOf(run, 2);
  const { answered } = await runner.call("POST", pathOf(gates[0]), { gates: idsOf(gates), action: "approved" });
  expect(answered).toHaveLength(2);
  await vi.waitFor(async () => expect((await runner.read(run)).status).toBe("completed"), 40_000);
});

test("a review that needs something written is answered on its own", async () => {
  const artifact_defs = [{ id: "verdict", format: "markdown" }];
  const run = await runner.saveAndRun([numbers("load", 2), review("look", { ...EACH, artifact_defs })]);
  const gates = await gatesOf(run, 2);
  expect(await runner.call("GET", pathOf(gates[0]))).toEqual({ gates: [], total: 0 });
  const reply = await user.rest("POST", pathOf(gates[0]), { gates: idsOf(gates), action: "approved" });
  expect(reply).toMatchObject({ status: 422, body: { issues: [{ path: "gate" }] } });
  expect(await gatesOf(run, 2)).toEqual(gates);
});

test("after a restore the doubts of all of an App's runs are similar, and a run token cannot send them again", async () => {
  const { url, received } = service.route();
  const app = await runner.save([review("hold"), post("send", url, { after: ["hold"] })]);
  const held = [await runner.run(app), await runner.run(app), await runner.run(app)];
  await server.db.updateTable("runs").set({ is_restored: true }).where("app_id", "=", app).execute();
  const gates: Gate[] = [];
  for (const run of held) gates.push(...(await gatesOf(await runner.answer(run, "approved"), 1)));
  expect(gates).toMatchObject(Array(3).fill({ kind: "unknown_outcome" }));

  const { token } = await runner.call("POST", "/api/tokens", { name: "Job", scope: "run", app_id: app });
  const job = new Runner(createApiClient(server.url, { authorization: `Bearer ${token}` }));
  const path = pathOf(gates[0]);
  expect(idsOf((await job.call("GET", path)).gates)).toEqual(idsOf(gates));
  expect((await job.client.rest("POST", path, { gates: idsOf(gates), action: "retry" })).status).toBe(403);
  await job.call("POST", path, { gates: idsOf(gates.slice(0, 2)), action: "done" });
  await job.call("POST", path, { gates: idsOf(gates.slice(2)), action: "rejected" });
  const statuses = await Promise.all(held.map(async (run) => (await runner.wait(run)).status));
  expect([statuses, received]).toEqual([["completed", "completed", "failed"], []]);
});
