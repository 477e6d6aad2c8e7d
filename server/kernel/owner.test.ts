import { expect, test } from "vitest";
import { startRig } from "./testing/rig.ts";
import { numbers, post, review, script, takes } from "./testing/stages.ts";

const { runner, server, service } = await startRig();
const { db } = server;

const leaseOf = (id: string) => db.selectFrom("leases").selectAll().where("id", "=", id).executeTakeFirstOrThrow();

test("all that came before a call is committed by the time that the call arrives", async () => {
  const seen: unknown[] = [];
  const route = service.route(async () => {
    seen.push(await db.selectFrom("artifacts").select("stage_id").where("stage_id", "=", "draw").execute());
  });
  const read = post("read", "", { arguments: { url: route.url } });
  expect((await runner.saveAndRun([script("draw", "Math.random()"), read])).status).toBe("completed");
  expect(seen).toEqual([[{ stage_id: "draw" }]]);
});

test("an answer wakes its own item, and the others are not run again", async () => {
  const each = review("check", { ...takes({ rows: "load.out" }), for_each: { over: "rows" } });
  const run = await runner.saveAndRun([numbers("load", 40), each]);
  const waits = () =>
    db
      .selectFrom("waits")
      .select(["path", (eb) => eb.cast("xmin" as "path", "text").as("xmin")])
      .where("run_id", "=", run.id)
      .orderBy("path")
      .execute();
  const before = await waits();
  expect(before).toHaveLength(40);

  const gate = run.gates.find(({ item }) => item === 17);
  const after = await runner.call("POST", `/api/app-executions/${run.id}/gates/${gate?.id}?wait=30`, {
    action: "approved",
  });
  expect(after.stage_logs[1]).toMatchObject({ status: "waiting", items: { completed: 1 } });
  expect(await waits()).toEqual(before.filter(({ path }) => path !== "check#17"));
});

test("a run that waits or has ended is held by nobody, and an ended one leaves no wait or signal", async () => {
  const run = await runner.saveAndRun([review("look"), script("last", "1")]);
  await expect.poll(() => leaseOf(run.id)).toMatchObject({ worker_id: null, due_at: null });
  expect((await runner.answer(run, "approved")).status).toBe("completed");
  expect(await leaseOf(run.id)).toMatchObject({ worker_id: null, due_at: null });
  for (const table of ["waits", "signals"] as const)
    expect(await db.selectFrom(table).selectAll().where("run_id", "=", run.id).execute()).toEqual([]);
});

test("`done` is the last event of a run whose last stage fails with gates still open", async () => {
  const each = review("check", { ...takes({ rows: "load.out" }), for_each: { over: "rows" }, on_error: "skip" });
  const run = await runner.answer(await runner.saveAndRun([numbers("load", 3), each]), "rejected");
  expect([run.status, (await runner.events(run)).at(-1)?.type]).toEqual(["completed", "done"]);
});

test("the approvals of a loop are listed in the order of its items", async () => {
  const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows" }, approve_writes: true };
  const run = await runner.saveAndRun([numbers("load", 30), post("send", service.route().url, each)]);
  expect(run.gates.map(({ item }) => item)).toEqual([...Array(30).keys()]);
});
