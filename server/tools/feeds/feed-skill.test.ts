import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import type { JsonObject } from "../../../shared/json.ts";
import { FEED_READ } from "../../../shared/kinds/tool/feed-read.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { callTool } from "../testing/call-tool.ts";
import { startStandIn } from "../testing/stand-in.ts";
import { rss, story } from "./testing/rss.ts";

const [outside, unlisted] = [await startStandIn(), await startStandIn()];
const { server, runner } = await startRig({ STAGECRAFT_ALLOW_HOSTS: outside.host });
const read = (args: JsonObject) => callTool(server, "feed_read", args);
const titled = (...titles: string[]) => ({ value: { body: titles.map((title) => ({ title })) } });

function serve(path: string, body: string | Buffer, headers: Record<string, string> = {}): string {
  outside.on(path, () => ({ body, headers }));
  return `${outside.url}${path}`;
}

test("a stage makes one typed table of several feeds, in which only the same article shares an id", async () => {
  const shared = { ...story(3), guid: "https://post.example/3" };
  const first = serve("/first", rss([shared, story(1)]));
  const asked = outside.on("/second", () => ({ body: rss([shared, { ...story(2), guid: "1" }], "Lab Notes") }));
  const args = { url: [first, `${outside.url}/second?q={{topic}}`] };
  const stage = { id: "read", stage_type: "tool", tool: "feed_read", arguments: args };
  const input_schema = [{ id: "topic", type: "text", default: "a&b" }];
  const run = await runner.run(
    await runner.save([{ ...stage, artifact_defs: [FEED_READ.produces] }], { input_schema }),
  );
  expect((await runner.output(run, "read")).trim().split(/\r?\n/)).toEqual([
    expect.stringContaining("id,feed,title,link,published,summary,author,categories,text"),
    expect.stringMatching(/^\w{20},Harbour Post,Story 3,https:\/\/post.example\/3,2027-03-03 09:30Z,/),
    expect.stringContaining("Lab Notes,Story 2"),
    expect.stringContaining("Harbour Post,Story 1"),
  ]);
  expect(asked[0]?.url.searchParams.get("q")).toBe("a&b");
});

test("days_back and limit keep the newest, and full_text adds the text", async () => {
  const ago = (days: number) => ({
    title: `${days} days`,
    description: "x".repeat(2000),
    pubDate: new Date(Date.now() - days * 86_400_000).toUTCString(),
  });
  const url = serve("/ages", rss([ago(9), ago(1), ago(3)]));
  expect(await read({ url, days_back: 5 })).toMatchObject(titled("1 days", "3 days"));
  expect(await read({ url, limit: 1, full_text: true })).toMatchObject({
    value: { body: [{ title: "1 days", summary: `${"x".repeat(1000)}…`, text: "x".repeat(2000) }] },
  });
});

const declaring = (encoding: string, title: string) => rss([{ title }]).replace("UTF-8", encoding);
const [french, russian] = ["Café crème à l’été", "Новости дня"];
test.each([
  ["a declared encoding", iconv.encode(declaring("windows-1251", russian), "win1251"), "text/xml", russian],
  ["a wrong header", iconv.encode(declaring("windows-1251", russian), "win1251"), "text/xml; charset=utf-8", russian],
  ["a wrong declaration", Buffer.from(declaring("ISO-8859-1", french)), "text/xml; charset=latin1", french],
  ["both wrong", iconv.encode(declaring("UTF-8", french), "win1252"), "text/xml; charset=utf-8", french],
  ["UTF-16", iconv.encode(declaring("UTF-16", russian), "utf16"), "application/octet-stream", russian],
  ["a BOM, sent as a page", Buffer.from(`\uFEFF\r\n${declaring("UTF-8", french)}`), "text/html", french],
])("reads %s", async (_, bytes, type, title) => {
  expect(await read({ url: serve("/coded", bytes, { "content-type": type }) })).toMatchObject(titled(title));
});

test("a large feed is read, and one past the limit is refused", async () => {
  const items = Array.from({ length: 3000 }, (_, at) => story(at + 1));
  expect(await read({ url: serve("/large", rss(items)), limit: 1 })).toMatchObject(titled("Story 3000"));
  const url = serve("/huge", gzipSync(Buffer.alloc(26 * 1024 * 1024, " ")), { "content-encoding": "gzip" });
  expect(await read({ url })).toMatchObject({ message: expect.stringContaining("larger than 25 MB") });
});

test("a password in the address is sent, and shows in no link", async () => {
  const asked = outside.on("/private", () => ({ body: rss([{ title: "One", link: "/1" }]) }));
  const outcome = await read({ url: `http://ines:secret@${outside.host}/private` });
  expect(outcome).toMatchObject({ value: { body: [{ link: `${outside.url}/1` }] } });
  expect(asked[0]?.headers.authorization).toBe(`Basic ${btoa("ines:secret")}`);
});

test("one feed that cannot be read fails the call, by name", async () => {
  const good = serve("/good", rss([story(1)]));
  expect(await read({ url: `${good}, ${outside.url}/missing?key=secret` })).toMatchObject({
    status: "failed",
    message: `${outside.url}/missing answered 404.`,
  });
  expect(await read({ url: unlisted.url })).toMatchObject({ message: expect.stringContaining("private or local") });
  expect(await read({ url: "my feed" })).toMatchObject({ message: "“my feed” is not a web address." });
  outside.on("/busy", () => ({ status: 503, headers: { "retry-after": "90" } }));
  expect(await read({ url: [good, `${outside.url}/busy`] })).toMatchObject({ rateLimit: { waitMs: 90_000 } });
});
