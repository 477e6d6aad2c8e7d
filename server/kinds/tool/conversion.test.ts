import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { learnReplySchema } from "../../../shared/app/learn-schema.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { callTool } from "../../tools/testing/call-tool.ts";

const { runner, service, server, user } = await startRig();

function stage(id: string, tool: string, args: object, artifact: object = {}, keys: object = {}) {
  const format = tool.startsWith("table") ? "csv" : "json";
  return { id, stage_type: "tool", tool, arguments: args, artifact_defs: [{ id, format, ...artifact }], ...keys };
}

/** Each request gets the next of the bodies. */
function get(bodies: string[], { type = "application/json", method = "GET", artifact = {} } = {}) {
  const { url } = service.route((_, count) => ({
    body: Buffer.from(bodies[count - 1] ?? ""),
    headers: { "content-type": type },
  }));
  return stage("reply", "http_request", { url, method }, artifact);
}

const ROWS = { rows: "{{reply.body.items}}" };
const lines = (csv: string): string[] =>
  csv
    .replace(/^\uFEFF/, "")
    .trim()
    .split(/\r?\n/);

async function tableOf(body: string, args: object = ROWS, artifact: object = {}) {
  const run = await runner.saveAndRun([get([body]), stage("table", "table_from_json", args, artifact)]);
  return run.error?.message ?? lines(await runner.output(run, "table"));
}

const ITEMS = '{"items":[{"id":1234567890123456789,"user":null,"n":1.5},{"id":2,"user":{"name":"Ada"},"tags":["a"]}]}';

test("a list becomes a table, with its nested objects and every digit", async () => {
  expect(await tableOf(ITEMS)).toEqual(["id,user.name,n,tags", "1234567890123456789,,1.5,", '2,Ada,,"[""a""]"']);
  const columns = [{ path: "user.name", as: "Who" }, { path: "tags[0]", as: "Tag" }, { path: "id" }];
  expect(await tableOf(ITEMS, { ...ROWS, columns })).toEqual(["Who,Tag,id", ",,1234567890123456789", "Ada,a,2"]);
});

test("declared columns are checked, and head an empty table", async () => {
  const columns = ["user", { name: "N", type: "number" }];
  expect(await tableOf('{"items":[{"n":"1,200.50","user":{"a":1}}]}', ROWS, { columns })).toEqual([
    "N,user",
    '1200.5,"{""a"":1}"',
  ]);
  expect(await tableOf('{"items":[]}', ROWS, { columns })).toEqual(["user,N"]);
  expect(await tableOf(ITEMS, ROWS, { columns: [{ name: "id", type: "number" }] })).toContain("Make the column text");
});

test.each([
  ["{}", ROWS, "{{reply.body.items}} is missing"],
  ['{"items":null}', ROWS, "is null, not a list"],
  ['{"items":{"data":[]}}', ROWS, 'The lists in it are: "data"'],
  ['{"items":[{"a":1},2]}', ROWS, "Element 2 of {{reply.body.items}} is a number"],
  [ITEMS, { ...ROWS, columns: [{ path: "nme" }] }, 'has "nme". The first has: "id"'],
])("%s fails with its cause", async (body, args, message) => {
  expect(await tableOf(body, args)).toContain(message);
});

const LEARNED = {
  schema: learnReplySchema([
    { status: 200, headers: { etag: "1" }, body: { next: null, tags: [], items: [{ n: 1, user: { name: "Ada" } }] } },
  ]),
};

test("a learned shape takes other valid replies, and refuses another type", async () => {
  const bodies = [
    '{"next":"b","tags":[1],"items":[{"n":1.5,"user":null},{"n":null,"new":1}]}',
    '{"items":[]}',
    "",
    '{"items":"none"}',
  ];
  const table = stage("table", "table_from_json", ROWS, {}, { run_if: "reply.body" });
  const app = await runner.save([get(bodies, { artifact: LEARNED }), table]);
  expect(lines(await runner.output(await runner.run(app), "table"))).toEqual(["n,user.name,new", "1.5,,", ",,1"]);
  expect(lines(await runner.output(await runner.run(app), "table"))).toEqual(["n,user.name"]);
  expect(await runner.output(await runner.run(app), "reply")).toMatchObject({ body: null });
  expect((await runner.run(app)).error?.message).toContain("body.items must be array");
});

test("a dry run goes on past a write that it held back", async () => {
  const run = await runner.saveAndRun(
    [
      get([], { method: "POST", artifact: LEARNED }),
      stage("table", "table_from_json", ROWS),
      stage("sum", "json_object", { values: { code: "{{reply.status}}", count: "{{table.length}}" } }),
    ],
    { dry_run: true },
  );
  expect(await runner.output(run, "sum")).toEqual({ count: 0 });
});

test("a page that a dry run held back has no rows", async () => {
  const page = get([], { method: "POST", artifact: { format: "html" } });
  const run = await runner.saveAndRun([page, stage("table", "table_from_page", { selector: "li" })], { dry_run: true });
  expect(lines(await runner.output(run, "table"))).toEqual(["text"]);
});

test.each([
  [false, ["n,user.name", "1,", "2,"]],
  [true, ["n,user.name"]],
])("under for_each a learned shape describes each reply (dry run: %s)", async (dry_run, table) => {
  const replies = get(['{"items":[{"n":1}]}', '{"items":[{"n":2}]}'], { method: "POST", artifact: LEARNED });
  const run = await runner.saveAndRun(
    [
      stage("pages", "table_from_json", { rows: [{ page: 1 }, { page: 2 }] }),
      { ...replies, for_each: { over: "pages", concurrency: 1 } },
      stage("table", "table_from_json", { rows: "{{item.body.items}}" }, {}, { for_each: { over: "reply" } }),
    ],
    { dry_run },
  );
  expect(lines(await runner.output(run, "table"))).toEqual(table);
});

test("a feed of one item becomes a table, and that an object", async () => {
  const feed = '<?xml version="1.0"?><rss><channel><item><title>Thé</title><n>7</n></item></channel></rss>';
  const run = await runner.saveAndRun([
    get([feed], { type: "application/rss+xml" }),
    stage("feed", "xml_to_json", { lists: ["channel/item"] }),
    stage("table", "table_from_json", {
      rows: "{{feed.rss.channel.item}}",
      columns: [{ path: "title" }, { path: "n", type: "number" }],
    }),
    stage("pack", "json_object", { values: { news: "{{table}}", from: { line: "{{table.length}} new" } } }),
  ]);
  expect(await runner.output(run, "pack")).toEqual({ news: [{ title: "Thé", n: 7 }], from: { line: "1 new" } });
});

test("each of many pages gives its rows", async () => {
  const stages = [
    stage(
      "table",
      "table_from_page",
      { selector: "li" },
      {},
      { for_each: { over: "pages", keep_columns: ["source_file"] } },
    ),
  ];
  const app = await runner.save(stages, {
    input_schema: [{ id: "pages", type: "file", multiple: true, required: true }],
  });
  const pages = [
    await uploadFile(user, "a.html", iconv.encode('<meta charset="windows-1251"><li>Чай<li>Кофе', "win1251")),
    await uploadFile(user, "b.html", "<li>Tea"),
  ];
  const run = await runner.run(app, { input: { pages } });
  expect(lines(await runner.output(run, "table"))).toEqual([
    "source_file,text",
    "a.html,Чай",
    "a.html,Кофе",
    "b.html,Tea",
  ]);
});

test.each([
  ["utf-8", "ISO-8859-1"],
  ["windows-1252", "UTF-8"],
  ["windows-1252", "windows-1252"],
  ["utf-16", "UTF-8"],
  ["utf-16le", "UTF-16"],
  ["utf-8", "UTF-16"],
])("an agent's file saved as %s that declares %s is read right", async (saved, declared) => {
  const text = "Crème brûlée, café et thé à emporter";
  const base64 = iconv.encode(`<?xml version="1.0" encoding="${declared}"?><a>${text}</a>`, saved).toString("base64");
  expect(await callTool(server, "xml_to_json", { xml: { name: "a.xml", mime: "text/xml", base64 } })).toEqual({
    status: "ok",
    value: { value: { a: text } },
  });
});

test("a preview shows the draft's result on the last reply, and the paths in it", async () => {
  const app_id = await runner.save([get([ITEMS]), stage("table", "table_from_json", ROWS)]);
  const stage_uid = (await user.trpc.drafts.get.query({ app_id })).definition.stages[1]?.uid ?? "";
  const preview = () => user.trpc.trials.conversion.query({ app_id, stage_uid });
  expect((await preview()).result).toEqual({ kind: "untried" });
  await runner.run(app_id, { is_test: true, only_stage: "reply" });
  expect(await preview()).toMatchObject({
    shapes: { reply: { properties: { body: { properties: { items: { examples: ["2 in the list"] } } } } } },
    result: { kind: "table", row_count: 2, rows: [["1234567890123456789", "", "1.5", ""], expect.anything()] },
  });
});
