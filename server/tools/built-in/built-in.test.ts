import { afterAll, describe, expect, test } from "vitest";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, numbers, takes } from "../../kernel/testing/stages.ts";
import { toToolFile } from "../../platform/content/named-file.ts";
import { pdf, workbook } from "../../platform/content/testing/office-files.ts";
import { callTool } from "../testing/call-tool.ts";
import { startStandIn } from "../testing/stand-in.ts";

const outside = await startStandIn();
const model = await startScriptedModel();
const server = await startTestServer({ OPENAI_BASE_URL: model.url, STAGECRAFT_ALLOW_HOSTS: outside.host });
afterAll(() => Promise.all([server.close(), model.close()]));
const admin = await server.addUser("Admin", "admin");
const runner = new Runner(admin);
const KEY = "a-search-key";
const gateway = { name: "Gateway", base_url: `${outside.url}/v1`, api_key: KEY };
const { id: provider } = await admin.trpc.models.saveProvider.mutate(gateway);
const failing = (text: string) => ({ status: "failed", message: expect.stringContaining(text) });

describe("web_search", () => {
  const search = () => callTool(server, "web_search", { query: "a&b ü", count: 1, within: "week" });
  const choose = (setting: object, api_key?: string) =>
    runner.call("PUT", "/api/skill-settings/search", { setting, api_key });
  const page = { title: "News", url: "https://example.com/news" };
  const found = { status: "ok", value: { results: [{ ...page, snippet: "It grew.", published: "2027-01-02" }] } };
  const searxng = { results: [{ ...page, content: "It grew.", publishedDate: "2027-01-02" }, page] };

  test("says that it is not set up", async () => {
    expect(await search()).toEqual(failing("Settings → Skills"));
  });

  test.each([
    ["searxng", "/search", searxng, { query: "?q=a%26b+%C3%BC&format=json&time_range=week" }],
    [
      "brave",
      "/res/v1/web/search",
      { type: "search", web: { results: [{ ...page, description: "It grew.", page_age: "2027-01-02" }] } },
      {
        query: "?q=a%26b+%C3%BC&count=1&freshness=pw&text_decorations=false",
        headers: { "x-subscription-token": KEY },
      },
    ],
    [
      "tavily",
      "/search",
      { results: [{ ...page, content: "It grew.", published_date: "2027-01-02", score: 0.9 }] },
      { body: '{"query":"a&b ü","max_results":1,"time_range":"week"}', headers: { authorization: `Bearer ${KEY}` } },
    ],
  ])("speaks to %s", async (engine, path, body, request) => {
    const asked = outside.on(path, () => ({ body }));
    await choose({ engine, base_url: outside.url }, KEY);
    expect(await search()).toEqual(found);
    expect(asked.map((one) => ({ ...one, query: one.url.search }))).toMatchObject([request]);
  });

  test("keeps its key out of an error, and from another address", async () => {
    outside.on("/search", () => ({ status: 401, body: { detail: { error: `${"x".repeat(272)}${KEY}` } } }));
    expect(await search()).toMatchObject({ ...failing("key for “Tavily” was refused"), unauthorized: true });
    expect(JSON.stringify(await search())).not.toContain(KEY.slice(0, 5));
    await expect(choose({ engine: "tavily", base_url: `${outside.url}/other` })).rejects.toThrow("Enter your key");
  });

  test("takes OpenAI's citations as results", async () => {
    const annotations = [{ type: "url_citation", ...page, start_index: 16, end_index: 22 }];
    const content = [{ type: "output_text", text: "Found:\nIt grew. (news)", annotations }];
    const output = [{ type: "web_search_call" }, { type: "message", content }];
    const asked = outside.on("/v1/responses", () => ({ body: { object: "response", output } }));
    await choose({ engine: "openai", provider });
    expect(await search()).toMatchObject({ value: { results: [{ ...page, snippet: "It grew." }] } });
    expect(JSON.parse(asked[0]?.body ?? "")).toMatchObject({ tools: [{ type: "web_search" }], input: "a&b ü" });
  });

  test("lets Outreach Pipeline research row by row", async () => {
    const asked = outside.on("/search", () => ({ body: searxng }));
    await choose({ engine: "searxng", base_url: outside.url });
    model.script(({ prompt, turn }) => {
      const company = /news about (\w+)/.exec(prompt)?.[1];
      if (!company) return "company,website\nNorth,north.example\nSouth,south.example";
      if (turn === 0) return { calls: [{ name: "web_search", arguments: { query: company } }] };
      return `company,news,source,fit\n${company},It grew.,${page.url},7`;
    });
    const { id } = await admin.trpc.templates.fork.mutate({ id: "outreach-pipeline" });
    const run = await runner.run(id, { input: { icp: "Wholesalers" } });
    expect(await runner.output(run, "enrich")).toMatch(/North,It grew.*South,It grew/s);
    expect(asked.map(({ url }) => url.searchParams.get("q")).sort()).toEqual(["North", "South"]);
  });
});

describe("fetch_page", () => {
  const fetchPage = (path: string, who = {}) => callTool(server, "fetch_page", { url: `${outside.url}${path}` }, who);

  test("gives the article, in its own charset, with links from where the redirect led", async () => {
    const article = `<h2>Café</h2><p>${"A long sentence, with a comma in it. ".repeat(20)}<a href="more">More</a></p>`;
    const html = `<html><head><meta charset="latin1"><title>News</title></head><body><nav>Menu</nav><article>${article}</article><script>hidden()</script></body></html>`;
    outside.on("/old", () => ({ status: 302, headers: { location: "/news/today" } }));
    outside.on("/news", () => ({ headers: { "content-type": "text/html" }, body: Buffer.from(html, "latin1") }));
    const body = expect.stringMatching(
      new RegExp(`^## Café\n\nA long.*\\[More\\]\\(${outside.url}/news/more\\)$`, "s"),
    );
    expect(await fetchPage("/old")).toEqual({
      status: "ok",
      value: { url: `${outside.url}/news/today`, title: "News", body },
    });
  });

  test("reads a PDF, and names what it cannot reach", async () => {
    outside.on("/report", () => ({ headers: { "content-type": "application/pdf" }, body: pdf(["Sales rose."]) }));
    expect(await fetchPage("/report")).toMatchObject({ value: { body: "Sales rose." } });
    expect(await fetchPage("/missing")).toEqual(failing("answered 404"));
    expect(await fetchPage("/report", { privateHosts: false })).toEqual(failing("private or local"));
  });
});

test("read_table asks for a sheet where several have the same columns", async () => {
  const bytes = workbook({ May: [["sold"], [1]], June: [["sold"], [2]] });
  const file = { name: "a.xlsx", mime: "application/octet-stream", base64: Buffer.from(bytes).toString("base64") };
  expect(await callTool(server, "read_table", { file })).toMatchObject({
    status: "failed",
    message: expect.stringContaining('The sheets "May", "June" have the same columns'),
  });
});

test("read_table reads a chosen sheet, and a tool stage hands it any port as a file", async () => {
  const file = toToolFile({ name: "a.xlsx", mime: "", bytes: workbook({ A: [["n"], [1]], B: [["id"], ["007"]] }) });
  expect(await callTool(server, "read_table", { file, sheet: "B" })).toMatchObject({
    value: { sheets: ["A", "B"], body: [{ id: "007" }] },
  });
  const read = { id: "read", stage_type: "tool", tool: "read_table", arguments: { file: "{{out}}" } };
  const run = await runner.saveAndRun([
    numbers("load", 2),
    { ...read, artifact_defs: [{ id: "rows", format: "json" }] },
  ]);
  expect(await runner.output(run, "read")).toMatchObject({ body: [{ n: "1" }, { n: "2" }] });
});

describe.skipIf(!server.services.capabilities.script_langs.includes("python"))("run_code", () => {
  test("has the ports as files, passes a file on by its handle, and delivers one", async () => {
    const first =
      "import csv\nopen('sum.txt', 'w').write(str(sum(int(r['n']) for r in csv.DictReader(open('rows.csv')))))";
    const second =
      "const fs = require('fs'); setTimeout(() => fs.writeFileSync('t.csv', 'sum\\n' + fs.readFileSync('sum.txt')), 1)";
    model.script(({ turn, last }) => {
      const handle = /file:\w+/.exec(last)?.[0];
      const calls = [
        { name: "run_code", arguments: { language: "python", code: first } },
        { name: "run_code", arguments: { language: "node", code: second, files: [handle] } },
        { name: "write_artifact", arguments: { id: "total", content: handle } },
      ].slice(turn, turn + 1);
      return { calls, text: "Done." };
    });
    const work = agent("work", {
      ...takes({ rows: "load.out" }),
      skills: ["code"],
      artifact_defs: [{ id: "total", format: "csv" }],
    });
    const run = await runner.saveAndRun([numbers("load", 4), work]);
    expect(await runner.output(run, "work")).toMatch(/^sum\r?\n10/);
    expect(model.requests[0]?.prompt).toContain("rows.csv to a program");
    expect(model.requests[0]?.tools).not.toContain("web_search");
    expect(JSON.stringify([model.requests.map(({ body }) => body), await runner.trace(run)])).not.toContain("base64");
  });

  test("gives back what a failed program printed, and its line", async () => {
    const outcome = await callTool(server, "run_code", { language: "python", code: "print('so far')\n1 / 0" });
    expect(outcome).toEqual({
      status: "failed",
      message: expect.stringMatching(/so far.*"main.py", line 2.*ZeroDivision/s),
    });
  });
});

test("generate_image makes a tool stage's image", async () => {
  const png = Buffer.from("\x89PNG and more", "latin1");
  const asked = outside.on("/v1/images/generations", () => ({
    body: { data: [{ b64_json: png.toString("base64") }] },
  }));
  await admin.trpc.skillSettings.setImage.mutate({ setting: { provider } });
  const draw = { id: "draw", stage_type: "tool", tool: "generate_image", arguments: { prompt: "A fox" } };
  const run = await runner.saveAndRun([{ ...draw, artifact_defs: [{ id: "fox", format: "image" }] }]);
  expect(run.artifacts).toMatchObject([{ name: "image.png", size: png.length }]);
  expect(JSON.parse(asked[0]?.body ?? "")).toEqual({ model: "gpt-image-2", prompt: "A fox" });
});
