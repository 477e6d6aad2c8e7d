import { expect, test } from "vitest";
import { startRig } from "../../../kernel/testing/rig.ts";
import { type RssItem, rss, story } from "../../../tools/feeds/testing/rss.ts";
import { startStandIn } from "../../../tools/testing/stand-in.ts";
import { watch } from "./testing/watch.ts";

const outside = await startStandIn();
const { server, runner } = await startRig({ STAGECRAFT_ALLOW_HOSTS: outside.host });
const url = `${outside.url}/feed`;
const publish = (items: RssItem[]) => outside.on("/feed", () => ({ body: rss(items) }));

test("each new item starts one run, oldest first, however many look at once", async () => {
  publish([story(1)]);
  const { look, news, path } = await watch(server.db, runner, "feed", { url });
  expect(await look()).toMatchObject({ marked_seen: 1, started: 0 });
  publish([3, 1, 2].map(story));
  expect(await news()).toEqual(["Story 2", "Story 3"]);

  publish([{ ...story(1), title: "Edited" }, story(2), { ...story(4), description: "&lt;p&gt;Hi&lt;/p&gt;" }]);
  const looks = await Promise.all([look(), look(), look()]);
  expect(looks.flatMap(({ execution_ids }) => execution_ids)).toHaveLength(1);
  const { last_event } = await runner.call("GET", path);
  expect((await runner.call("GET", `${path}/events/${last_event.id}`)).event).toMatchObject({
    id: "4",
    title: "Story 4",
    link: "https://post.example/4",
    published: "2027-03-04T09:30:00.000Z",
    summary: "Hi",
    content: "<p>Hi</p>",
    feed: "Harbour Post",
  });
});

test("a backfill starts what is there, and an item keeps its identity once another shares its link", async () => {
  const notice = (title: string, description: string) => ({ title, description, link: "https://post.example/status" });
  publish([notice("Down", "Since noon")]);
  const { news } = await watch(server.db, runner, "feed", { url, backfill: true });
  expect(await news()).toEqual(["Down"]);
  publish([notice("Down", "Since noon"), notice("Up", "All is well")]);
  expect(await news()).toEqual(["Up"]);
  publish([notice("Up again", "All is well"), notice("Down", "Since 11:50")]);
  expect(await news()).toEqual([]);
});

test("a feed is asked whether it has changed", async () => {
  const headers = { etag: '"v1"', "last-modified": "Mon, 01 Jun 2026 10:00:00 GMT" };
  const asked = outside.on("/feed", (request) =>
    request.headers["if-none-match"] === headers.etag ? { status: 304 } : { headers, body: rss([story(1)]) },
  );
  const { news } = await watch(server.db, runner, "feed", { url });
  expect([await news(), await news(), await news()]).toEqual([[], [], []]);
  expect(asked.at(-1)?.headers).toMatchObject({
    "if-none-match": '"v1"',
    "if-modified-since": headers["last-modified"],
  });
  publish([story(2), story(1)]);
  expect(await news()).toEqual(["Story 2"]);
});

test("a first look that fails says why, and the one that succeeds is still the first", async () => {
  outside.on("/feed", () => ({
    body: '<!doctype html><link rel="alternate" type="application/atom+xml" href="/atom">',
  }));
  const { news } = await watch(server.db, runner, "feed", { url });
  expect(await news()).toContain(`is not a feed, but a web page. Use the feed that it names: ${outside.url}/atom`);
  publish([story(1)]);
  expect(await news()).toEqual([]);
});

test("a feed that asks for a pause gets it", async () => {
  outside.on("/feed", () => ({ status: 429, headers: { "retry-after": "7200" } }));
  const { news, path } = await watch(server.db, runner, "feed", { url });
  const before = Date.now();
  expect(await news()).toContain("answered 429");
  expect(Date.parse((await runner.call("GET", path)).next_look_at)).toBeGreaterThanOrEqual(before + 7_200_000);
});

test("a new key in the address catches up on what the old one missed, and another feed does not", async () => {
  let key = "old";
  let items = [story(1)];
  outside.on("/feed", ({ url }) => (String(url).includes(`api_key=${key}`) ? { body: rss(items) } : { status: 401 }));
  const { news, path } = await watch(server.db, runner, "feed", { url: `${url}?keyword=a&api_key=old` });
  async function edit(change: object) {
    // Paused, it makes no look of its own.
    await runner.call("PUT", path, { ...change, enabled: false });
    await server.db.updateTable("triggers").set({ enabled: true }).where("id", "=", path.slice(14)).execute();
  }
  expect(await news()).toEqual([]);
  [key, items] = ["new", [story(1), story(2)]];
  await edit({ config: { url: `${url}?keyword=a&api_key=new` } });
  await edit({ config: { every_minutes: 10 } });
  expect(await news()).toEqual(["Story 2"]);

  [key, items] = ["third", [story(3)]];
  await edit({ config: { url: `${url}?keyword=b&api_key=third` } });
  expect(await news()).toEqual([]);
});
