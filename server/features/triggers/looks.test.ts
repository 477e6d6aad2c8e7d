import { expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";
import { LOST } from "../../platform/config/index.ts";
import { triggersFeature } from "./index.ts";
import { dueLooks } from "./looks.ts";

let now = new Date("2027-03-15T06:00:00Z");
const { server, service, user, runner } = await startRig({}, { worker: false, now: () => now });
const { triggers, notices } = user.trpc;

const listing = (ids: string[]) => ({
  body: {
    version: "https://jsonfeed.org/version/1.1",
    title: "News",
    items: ids.map((id) => ({ id, content_text: id })),
  },
});

async function watch(handler: Parameters<typeof service.route>[0], config = {}, keys = {}) {
  const app_id = await runner.save([script("one", "1")], { input_schema: [{ id: "id", type: "text" }] });
  const { url, received } = service.route(handler);
  const { id } = await triggers.create.mutate({
    app_id,
    kind: "feed",
    config: { url, every_minutes: 1, ...config },
    ...keys,
  });
  const runs = () =>
    server.db.selectFrom("runs").selectAll().where("app_id", "=", app_id).orderBy("created_at").execute();
  return {
    ...{ id, app_id, received, runs },
    poll: () => triggers.poll.mutate({ id }),
    started: async () => (await runs()).map(({ input }) => input.id),
  };
}

async function sweepAfter(minutes: number) {
  now = new Date(now.getTime() + minutes * 60_000);
  const workers = [dueLooks(server.services), dueLooks(server.services)];
  await Promise.all(workers.map((worker) => worker.run(new AbortController().signal).then(worker.drain)));
}

test("of two workers, one looks when it is due, and none while it is paused. Resuming catches up", async () => {
  const ids = ["old"];
  const feed = await watch(() => listing(ids));
  await sweepAfter(0);
  ids.unshift("new");
  await sweepAfter(0.5);
  expect([feed.received.length, await feed.started()]).toEqual([1, []]);
  await sweepAfter(0.5);
  expect([feed.received.length, await feed.started()]).toEqual([2, ["new"]]);

  await triggers.update.mutate({ id: feed.id, enabled: false });
  ids.unshift("later");
  await sweepAfter(60);
  expect(feed.received).toHaveLength(2);
  await triggers.update.mutate({ id: feed.id, enabled: true });
  await sweepAfter(0);
  expect(await feed.started()).toEqual(["new", "later"]);
});

test("a slow first look does not mark as seen what came after a quicker one", async () => {
  const ids = ["old"];
  const hold = new Hold();
  const feed = await watch(async (_request, count) => {
    if (count === 1) await hold.wait();
    return listing(ids);
  });
  const slow = feed.poll();
  await hold.reached;
  expect(await feed.poll()).toMatchObject({ marked_seen: 1, started: 0 });
  ids.unshift("new");
  hold.release();
  expect(await slow).toMatchObject({ started: 1 });
  expect(await feed.started()).toEqual(["new"]);
});

test("a source that keeps failing is asked less often, its owner is told once, and nothing is lost", async () => {
  let isDown = false;
  const feed = await watch((_request, count) => (isDown ? { status: 500 } : listing(count > 1 ? ["new"] : [])));
  const told = async () => (await notices.list.query()).filter(({ app_id }) => app_id === feed.app_id);
  await feed.poll();
  isDown = true;
  const pauses = [];
  for (let look = 0; look < 10; look++) {
    expect((await feed.poll()).error).toContain("500");
    pauses.push(
      (Date.parse(String((await triggers.get.query({ id: feed.id })).next_look_at)) - now.getTime()) / 60_000,
    );
  }
  expect(pauses).toEqual([2, 4, 8, 16, 32, 64, 128, 256, 360, 360]);
  expect(await told()).toMatchObject([{ times: 1, title: "The trigger “Feed” of Test App keeps failing" }]);
  isDown = false;
  expect(await feed.poll()).toMatchObject({ started: 1, error: null });
  expect([await told(), (await triggers.get.query({ id: feed.id })).failures]).toEqual([[], 0]);
});

test("moving to another source takes the old one's last items, and does not backfill again", async () => {
  const ids = ["a"];
  const feed = await watch(() => listing(ids), { backfill: true });
  await feed.poll();
  ids.unshift("b");
  await triggers.update.mutate({ id: feed.id, config: { url: service.route(() => listing(ids)).url } });
  expect(await feed.poll()).toMatchObject({ marked_seen: 2 });
  expect(await feed.started()).toEqual(["a", "b"]);
});

test("listening fetches the newest item, which is neither started nor seen", async () => {
  const feed = await watch(() => listing(["b", "a"]), { backfill: true }, { enabled: false });
  const { sample_id } = await triggers.listen.mutate({ id: feed.id });
  expect(await triggers.event.query({ id: feed.id, event_id: String(sample_id) })).toMatchObject({
    event: { id: "b" },
  });
  await triggers.update.mutate({ id: feed.id, enabled: true });
  await feed.poll();
  expect(await feed.started()).toEqual(["a", "b"]);
});

test("after a restore, the runs of the first look ask before they write, and later ones do not", async () => {
  const ids: string[] = [];
  const feed = await watch(() => listing(ids));
  now = new Date(Date.now() - 60_000);
  await feed.poll();
  await triggersFeature.onRestored(server.db);
  now = new Date(Date.now() + 60_000);
  for (const id of ["since the backup", "since the restore"]) {
    ids.unshift(id);
    await feed.poll();
  }
  expect((await feed.runs()).map(({ is_restored }) => is_restored)).toEqual([true, false]);
});

test("a key in a feed's address is stored encrypted, and is asked for again when a restore has lost it", async () => {
  const feed = await watch(() => listing([]));
  const { config } = await triggers.get.query({ id: feed.id });
  const url = `${Object(config).url}?token=hunter2`;
  await triggers.update.mutate({ id: feed.id, config: { url } });
  await triggers.update.mutate({ id: feed.id, config: { every_minutes: 9 } });
  await feed.poll();
  expect([feed.received.at(-1)?.path, (await triggers.get.query({ id: feed.id })).config]).toMatchObject([
    expect.stringContaining("hunter2"),
    { url },
  ]);
  expect(JSON.stringify(await server.db.selectFrom("triggers").selectAll().execute())).not.toContain("hunter2");

  await server.db.updateTable("triggers").set({ sealed_secret: LOST }).where("id", "=", feed.id).execute();
  expect((await feed.poll()).error).toContain("not restored");
  await triggers.update.mutate({ id: feed.id, config: { url } });
  expect(await feed.poll()).toMatchObject({ error: null, marked_seen: 0 });
});

test("with no mapping, a required field that no feed's item has is a problem before any event comes", async () => {
  const { id, app_id } = await watch(() => listing([]));
  const form = (field: string) => ({ input_schema: [{ id: field, type: "text", required: true }] });
  await runner.update(app_id, [script("one", "1")], form("title"));
  expect((await triggers.get.query({ id })).problem).toBeNull();
  await runner.update(app_id, [script("one", "1")], form("subject"));
  expect((await triggers.get.query({ id })).problem).toBe("Subject is required, and is not mapped.");
});
