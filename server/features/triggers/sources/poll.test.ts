import { expect, test } from "vitest";
import type { Json, JsonObject } from "../../../../shared/json.ts";
import type { PollConfig } from "../../../../shared/triggers/poll.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { startStandIn } from "../../../tools/testing/stand-in.ts";
import type { Handler } from "../../../tools/testing/stand-in-server.ts";
import { pollSource } from "./poll.ts";
import type { Item } from "./source.ts";
import { watch } from "./testing/watch.ts";

const [outside, elsewhere] = [await startStandIn(), await startStandIn()];
const { server, user, runner } = await startRig({ STAGECRAFT_ALLOW_HOSTS: `${outside.host},${elsewhere.host}` });
const REQUEST = { tool: "http_request", arguments: { url: `${outside.url}/list` } };
const poll = (config: object = {}, label = "{{event.id}}") =>
  watch(server.db, runner, "poll", { ...REQUEST, ...config }, label);
const answer = (body: unknown, status = 200) => outside.on("/list", () => ({ status, body }));

/** From `first` to `last`, up or down. */
const range = (first: number, last: number): number[] =>
  Array.from({ length: Math.abs(last - first) + 1 }, (_, at) => first + (last < first ? -at : at));
const labels = (first: number, last: number): string[] => range(first, last).map(String);

type Reply = (items: JsonObject[], next: number | undefined) => Awaited<ReturnType<Handler>>;
const withLink: Reply = (body, next) => ({
  body,
  headers: { link: `</list>; rel="first"${next ? `, </list?page=${next}>; rel="next"` : ""}` },
});

/** A list of ids in pages of `size`, which a test changes as it goes. */
function serveList(ids: number[], size: number, reply = withLink, parameter = "page") {
  const list = { ids, onPage: (_page: number): void => {} };
  const asked = outside.on("/list", ({ url }) => {
    const page = Number(url.searchParams.get(parameter) ?? 1);
    list.onPage(page);
    const items = list.ids.slice((page - 1) * size, page * size).map((id) => ({ id }));
    return reply(items, page * size < list.ids.length ? page + 1 : undefined);
  });
  return Object.assign(list, { asked });
}

test.each<[string, Reply, string, object]>([
  ["a Link header", withLink, "page", {}],
  ["an address in the body", (data, n) => ({ body: { data, links: { next: n && `?page=${n}` } } }), "page", {}],
  [
    "a token",
    (items, n) => ({ body: { items, nextPageToken: n?.toString() } }),
    "pageToken",
    { items: "{{body.items}}" },
  ],
  ["a named token", (rows, n) => ({ body: { rows, on: n } }), "from", { next: "body.on", page_argument: "from" }],
  ["bare numbers", (body) => ({ body }), "p", { page_argument: "p" }],
])("a burst is followed over pages by %s, and starts oldest first", async (_, reply, parameter, config) => {
  const list = serveList(range(5, 1), 2, reply, parameter);
  const { look, news } = await poll(config);
  expect(await look()).toMatchObject({ marked_seen: 5, error: null });
  list.ids = range(10, 1);
  expect([await news(), await news()]).toEqual([labels(6, 10), []]);
});

test("a short list is read whole, so an item may join it anywhere, and looks at once start each item once", async () => {
  const list = serveList([50, 40, 30, 20, 10], 2);
  const { look } = await poll();
  await look();
  list.ids = [50, 40, 30, 25, 20, 10, 5];
  const looks = await Promise.all([look(), look(), look()]);
  expect(looks.flatMap(({ execution_ids }) => execution_ids)).toHaveLength(2);
});

test("a long list with the newest first costs one request, and old items that slide up are not new", async () => {
  const list = serveList(range(9000, 1), 2);
  const { look, news } = await poll();
  expect(await look()).toMatchObject({ marked_seen: 40 });
  list.asked.length = 0;
  expect([await news(), list.asked.length]).toEqual([[], 1]);
  list.ids = [...range(9003, 9001), ...range(8000, 1)];
  expect(await news()).toEqual(labels(9001, 9003));
});

test("a long list with the oldest first is read from near its end, unless items have slid before that", async () => {
  const list = serveList(range(1, 60), 2);
  const { look, news } = await poll();
  await look();
  list.asked.length = 0;
  expect([await news(), list.asked.length]).toEqual([[], 2]);
  list.ids = range(1, 63);
  expect(await news()).toEqual(labels(61, 63));
  list.ids = range(10, 67);
  expect(await news()).toEqual(labels(64, 67));
});

test("a page that fails starts nothing, and loses nothing", async () => {
  let isBroken = false;
  const list = serveList([1], 2, (items, next) => (isBroken && !next ? { status: 500 } : withLink(items, next)));
  const { look, news } = await poll({ order: "newest_first" });
  await look();
  [list.ids, isBroken] = [range(6, 1), true];
  expect(await news()).toContain("answered 500");
  isBroken = false;
  expect(await news()).toEqual(labels(2, 6));
});

test("an item that slips between two pages is found by the next look", async () => {
  const list = serveList([1], 2);
  const { look, news } = await poll({ order: "newest_first" });
  await look();
  list.ids = range(8, 1);
  list.onPage = (page) => {
    if (page === 3) list.ids = list.ids.filter((id) => id !== 8);
  };
  expect([await news(), await news()]).toEqual([["2", "3", "5", "6", "7", "8"], ["4"]]);
});

test("a burst of more pages than one look takes is all handed over, also when looks are cut off", async () => {
  const list = serveList([1], 1);
  const config: PollConfig = { ...REQUEST, order: "newest_first", every_minutes: 5 };
  const seen = new Set<string>();
  let cursor: Json = null;
  function look(purpose: "baseline" | "new", room = Infinity): Promise<void> {
    const limit = seen.size + room;
    async function take(items: Item[], next?: Json): Promise<void> {
      for (const { key } of items) if (seen.add(key).size >= limit) throw new Error("cut off");
      cursor = next ?? cursor;
    }
    const unseen = async (keys: string[]) => new Set(keys.filter((key) => !seen.has(key)));
    const { signal } = new AbortController();
    const who = { services: server.services, owner: user.actor, appId: "app" };
    return pollSource.look({ ...who, config, purpose, cursor, signal, unseen, take });
  }
  await look("baseline");
  list.ids = range(520, 1);
  await expect(look("new", 500)).rejects.toThrow("cut off");
  await look("new");
  expect(seen.size).toBe(520);
});

test("another origin's page gets no credentials, and a page that names itself is the last", async () => {
  const asked = elsewhere.on("/", () => ({ body: { items: [{ id: 1 }], next: `${elsewhere.url}/2` } }));
  answer({ items: [{ id: 2 }], next: `${elsewhere.url}/2` });
  const args = { url: `http://ines:secret@${outside.host}/list`, headers: { "X-Api-Key": "secret" } };
  expect(await (await poll({ arguments: args, backfill: true })).news()).toEqual(["1", "2"]);
  expect(asked.map(({ headers }) => [headers.authorization, headers["x-api-key"]])).toEqual([[undefined, undefined]]);
});

test("items with no key never merge, and neither the order of fields nor an edit beside a key is news", async () => {
  answer([
    { ref: "a", n: 1 },
    { n: 2, m: 0 },
  ]);
  const { look, news } = await poll({ key: "ref" }, "{{event.n}}");
  await look();
  answer([{ ref: "a", n: 9 }, { m: 0, n: 2 }, { n: 3 }, { ref: "", n: 4 }, { n: 3 }]);
  expect(await news()).toEqual(["3", "4", "3"]);
});

test.each<[unknown, object, string]>([
  [
    { results: [], tags: [] },
    { items: "body.items" },
    "no list at body.items. It has lists at body.results, body.tags.",
  ],
  [{ results: [], tags: [] }, {}, "Say which list"],
  [{ ok: false, error: "expired" }, { items: "body.items" }, "Its body has ok, error."],
  [{ errors: [{ message: "expired" }] }, {}, "It has one at body.errors."],
  ["<html><title>Sign in</title></html>", {}, "a web page that says “Sign in”"],
  [[{ number: 1 }], { key: "numbr" }, "No item has the key numbr. The first has number."],
  [{ data: [{ id: 1 }], has_more: true }, {}, "more pages, but not how to ask"],
  [{ data: [{ id: 1 }], next_cursor: "x" }, {}, "the same page again"],
])("%j with %j is a failure that names the cause", async (body, config, cause) => {
  answer(body);
  expect(await (await poll(config)).news()).toContain(cause);
});

test.each([[{}], [{ resultSizeEstimate: 0 }], [{ kind: "tasks", etag: "1" }], [{ items: null }]])(
  "%j is an empty list",
  async (body) => {
    answer(body);
    const { news } = await poll({ items: "body.items" });
    expect(await news()).toEqual([]);
    answer({ items: [{ id: 1 }] });
    expect(await news()).toEqual(["1"]);
  },
);

test.each([
  [{ arguments: { url: outside.url, method: "POST" } }, "config.arguments.method"],
  [{ arguments: { url: "list" } }, "config.arguments.url"],
  [{ arguments: {} }, "config.arguments"],
  [{ tool: "slack_post_message" }, "config.tool"],
  [{ tool: "http_reqest" }, "config.tool"],
  [{ key: "{{item.id}}" }, "config.key"],
])("%j is refused on saving", async (config, path) => {
  const { status, body } = (await poll(config)).saved;
  expect([status, JSON.stringify(body)]).toEqual([422, expect.stringContaining(`"path":"${path}`)]);
});

test("an item that is nested too deeply is refused, and holds up no other", async () => {
  const deep = "[".repeat(20_000) + "]".repeat(20_000);
  const body = `[{"id":1,"x":${deep}},{"x":${deep}},{"id":2}]`;
  outside.on("/list", () => ({ body, headers: { "content-type": "application/json" } }));
  const { news, path } = await poll({ backfill: true });
  expect([await news(), await news()]).toEqual([["2"], []]);
  expect(await runner.call("GET", `${path}/events?outcome=refused`)).toHaveLength(2);
});
