import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { Changes, type Commit, RUN_CHANNELS, storeChanges } from "./changes.ts";
import { Lease, LeaseLost, revokeLease, Writer } from "./lease.ts";
import { loadRun, RunRecord } from "./run-record.ts";
import { startRig } from "./testing/rig.ts";
import { review } from "./testing/stages.ts";
import { runFollower } from "./watch.ts";

const { runner, server } = await startRig({ STAGECRAFT_LOG_LEVEL: "silent" }, { worker: false });
const { db } = server;
const app = await runner.save([review("look")]);

const print = (text: string) => ({ type: "trace", stage_id: "look", item: null, kind: "print", text }) as const;

function commitOf(id: string, epoch: number, revision: number, ...texts: string[]): Commit {
  const changes = new Changes();
  changes.events.push(...texts.map(print));
  return { id, epoch, revision, changes };
}

async function printed(id: string) {
  const events = await db.selectFrom("run_events").selectAll().where("run_id", "=", id).orderBy("seq").execute();
  return events.flatMap(({ seq, body }) => ("text" in body ? `${seq} ${body.text}` : []));
}

test("one statement numbers each run's events, and leaves out a stale epoch and a locked run", async () => {
  const [free, stale, locked] = [await runner.start(app), await runner.start(app), await runner.start(app)];
  await revokeLease(db, stale.id);
  const results = await db.transaction().execute(async (trx) => {
    await sql`select from leases where id = ${locked.id} for update`.execute(trx);
    const commits = [free, stale, locked].map(({ id }) => commitOf(id, 0, 1, "one", "two \0"));
    return storeChanges(db, commits, { skipLocked: true });
  });
  expect(results).toEqual(["stored", "lost", "locked"]);
  expect([await printed(free.id), await printed(stale.id), await printed(locked.id)]).toEqual([
    ["2 one", "3 two \0"],
    [],
    [],
  ]);
});

test("a commit that is sent again, since its answer was lost, is stored once", async () => {
  const { id } = await runner.start(app);
  const commit = commitOf(id, 0, 1, "once");
  expect([await storeChanges(db, [commit]), await storeChanges(db, [commit])]).toEqual([["stored"], ["repeated"]]);
  expect(await printed(id)).toEqual(["2 once"]);
});

test("a run whose changes cannot be stored loses its lease, and takes no other of its batch along", async () => {
  const writer = new Writer(server.services);
  const runs = [await runner.start(app), await runner.start(app)];
  const [sound, broken] = runs.map(({ id }) => new Lease(writer, { id, epoch: 0, queue: "", deaths: 0 }));
  for (const lease of [sound, broken]) lease.changes.events.push(print("kept"));
  broken.changes.steps.push({ path: "look", name: "step", value: "not JSON", usage: undefined });
  expect(await Promise.allSettled([sound.commit(), broken.commit()])).toMatchObject([
    { status: "fulfilled" },
    { reason: expect.any(LeaseLost) },
  ]);
  expect([await printed(sound.id), await printed(broken.id), broken.lost.aborted]).toEqual([["2 kept"], [], true]);
});

test("a commit stores the run as it was when the commit began, whatever has happened to it since", async () => {
  const { id } = await runner.start(app);
  const lease = new Lease(new Writer(server.services), { id, epoch: 0, queue: "", deaths: 0 });
  const record = new RunRecord(lease, await loadRun(db, id));
  record.updateRun({ status: "running" });
  record.updateStage("look", { status: "running" });
  const committed = lease.commit();
  const first = lease.changes;
  while (lease.changes === first) await setImmediate();
  record.updateStage("look", { status: "completed" });
  record.updateRun({ status: "completed" });
  lease.drop();
  await committed;
  expect(await runner.read({ id })).toMatchObject({ status: "running", stage_logs: [{ status: "running" }] });
});

test("an old epoch's commit does not pass with that of the new", async () => {
  const { id } = await runner.start(app);
  await revokeLease(db, id);
  const writer = new Writer(server.services);
  const leases = [0, 1].map((epoch) => new Lease(writer, { id, epoch, queue: "", deaths: 0 }));
  for (const lease of leases) lease.changes.events.push(print(`epoch ${lease.epoch}`));
  const results = await Promise.allSettled(leases.map((lease) => lease.commit()));
  expect([results.map(({ status }) => status), await printed(id)]).toEqual([["rejected", "fulfilled"], ["2 epoch 1"]]);
});

test("a viewer gets the same events, once each and in order, whether deltas are handed to it or read back", async () => {
  const { id } = await runner.start(app);
  const delta = (text: string) => ({ ...print(text), kind: "delta", reasoning: "" }) as const;
  const lease = new Lease(new Writer(server.services), { id, epoch: 0, queue: "", deaths: 0 });
  const commit = (...events) => {
    lease.changes.events.push(...events);
    lease.changes.tell(RUN_CHANNELS.events, id);
    return lease.commit();
  };
  const leave = new AbortController();
  const follow = runFollower(server.services);
  const viewer = follow(id, 0, leave.signal);
  const seen = [...(await viewer.next()).value];
  const readUpTo = async (seq: number) => {
    while (seen.length < seq) seen.push(...(await viewer.next()).value);
  };

  await commit(delta("a \0"), delta("b \ud83d"));
  await commit(delta("c"));
  await readUpTo(4);
  await commit(delta("d"));
  await commit(print("between"));
  await commit(delta("e"));
  await readUpTo(7);
  // The news of this one is lost, so the next delta does not follow on from what the viewer has.
  lease.changes.events.push(print("unannounced"));
  await lease.commit();
  await commit(delta("f"));
  await readUpTo(9);

  expect(seen).toEqual((await follow(id, 0, leave.signal).next()).value);
  expect(seen.slice(1).map(({ text }) => text)).toEqual([
    "a \0",
    "b \ud83d",
    "c",
    "d",
    "between",
    "e",
    "unannounced",
    "f",
  ]);

  // Only what is handed over can arrive once its row is gone.
  await commit(delta("g"));
  await db.deleteFrom("run_events").where("run_id", "=", id).execute();
  expect((await viewer.next()).value).toMatchObject([{ seq: 10, text: "g" }]);
  leave.abort();
});
