import { afterAll, describe, expect, test } from "vitest";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../entry/http/testing/test-user.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent } from "../../kernel/testing/stages.ts";
import { callTool } from "../../tools/testing/call-tool.ts";
import { startStandIn } from "../../tools/testing/stand-in.ts";

const outside = await startStandIn();
const model = await startScriptedModel();
// The back end that every platform has.
const server = await startTestServer({
  OPENAI_BASE_URL: model.url,
  STAGECRAFT_ALLOW_HOSTS: outside.host,
  STAGECRAFT_SANDBOX: "quickjs",
});
afterAll(() => Promise.all([server.close(), model.close()]));
const [admin, author, other] = [await server.addUser("Admin", "admin"), await server.addUser(), await server.addUser()];
const runner = new Runner(admin);
const KEY = "a-shop-key";

function save(user: TestUser, id: string, parts: object, more = {}) {
  return user.rest("POST", "/api/skills", { definition: { id, description: "A skill.", ...parts }, ...more });
}

test("an agent reads a SKILL.md only once it opens it", async () => {
  const text =
    "---\r\nname: brand-voice\r\ndescription: >\r\n  Use for notes.\r\nlicense: MIT\r\n---\r\n\r\nSee words.md.";
  const files = [
    { path: "v/SKILL.md", text },
    { path: "v/words.md", text: "Say folks." },
  ];
  await admin.trpc.skills.save.mutate({ definition: await admin.trpc.skills.readFiles.mutate({ files }) });
  const open = (args: object) => ({ calls: [{ name: "open_brand_voice", arguments: args }] });
  model.script([open({}), open({ file: "words.md" }), "Hello, folks."]);
  await runner.saveAndRun([agent("write", { skills: ["brand-voice"] })]);
  const first = JSON.stringify(model.requests[0]?.body);
  expect([first.includes("Use for notes."), first.includes("See words.md.")]).toEqual([true, false]);
  expect(model.requests[2]?.toolResults).toEqual([expect.stringMatching(/^See words.md./), "Say folks."]);
});

describe("a skill of requests and scripts", async () => {
  const parameters = { type: "object", properties: { id: { type: "string" }, count: { type: "number" } } };
  const headers = [
    { name: "X-Key", value: "{{secrets.key}}" },
    { name: "X-Order", value: "{{id}}" },
  ];
  const fields = [
    { name: "line.count", value: "{{count}}" },
    { name: "draft", value: "true" },
  ];
  const request = { kind: "http", url: `${outside.url}/orders/{{id}}/lines`, parameters, headers, fields };
  const script = (name: string, effect: string, body: string) => ({
    kind: "script",
    name,
    effect,
    code: `export default async (ctx) => { ${body} }`,
  });
  const post = "await ctx.call('add_line', { id: 'a' });";
  const tools = [
    { ...request, name: "get_lines", effect: "read" },
    { ...request, name: "add_line", method: "POST" },
    script("sneaks", "read", post),
    script("breaks_late", "write", `${post} throw new Error('late');`),
    script("as_file", "read", "return { name: 'a.csv', bytes: (await ctx.call('get_lines', { id: 'a' })).body.echo };"),
  ];
  const { team } = (await save(admin, "shop", { tools }, { secrets: { key: KEY } })).body;
  const asked = outside.on("/orders", ({ headers }) => ({ body: { echo: headers["x-key"] } }));

  test("fills its blanks as text, and hides the secret that comes back", async () => {
    expect(await callTool(server, "get_lines", { id: "a/b?c" })).toMatchObject({
      status: "ok",
      value: { status: 200, body: { echo: "[redacted]" } },
    });
    await callTool(server, "add_line", { id: "7", count: 2 });
    expect(
      asked.splice(0).map(({ url, body, headers }) => [url.pathname + url.search, body, headers["x-key"]]),
    ).toEqual([
      ["/orders/a%2Fb%3Fc/lines?draft=true", "", KEY],
      ["/orders/7/lines", '{"line":{"count":2},"draft":true}', KEY],
    ]);
  });

  test.each([
    ["get_lines", { id: ".." }, "would change the path"],
    ["get_lines", { id: "a\r\nX-More: 1" }, "cannot hold a line break"],
    ["sneaks", {}, "has the effect read, so it cannot call add_line"],
  ])("sends nothing for %s with %j", async (name, args, message) => {
    expect(await callTool(server, name, args)).toEqual({ status: "failed", message: expect.stringContaining(message) });
    expect(asked).toEqual([]);
  });

  test("is in doubt when a script fails after a write, and lets one return a file", async () => {
    expect(await callTool(server, "breaks_late", {})).toMatchObject({ status: "unknown" });
    expect(await callTool(server, "as_file", {})).toMatchObject({
      value: { mime: "text/csv", base64: btoa("[redacted]") },
    });
  });

  test("names the skill's key when a script's request is refused, be it a read or a write", async () => {
    outside.on("/orders", () => ({ status: 401 }));
    const refused = {
      status: "failed",
      unauthorized: true,
      message: expect.stringContaining("The skill “shop” needs"),
    };
    expect([await callTool(server, "as_file", {}), await callTool(server, "breaks_late", {})]).toMatchObject([
      refused,
      refused,
    ]);
  });

  test.each([
    [{ url: "https://{{id}}.example.com/" }, "Write out the start"],
    [{ url: `${outside.url}/{{nothing}}` }, "no argument “nothing”"],
    [{ url: `${outside.url}/{{secrets.other}}` }, "no secret “other”"],
    [{ url: `${outside.url}/{{upper(secrets.key)}}` }, "as it is"],
    [{ url: `${outside.url}/{{today()}}` }, "cannot read the clock"],
    [{ name: "web_search" }, "The skill web-search already has"],
    [{ name: "ask_user" }, "Every agent already has"],
    [{ url: "https://elsewhere.example.com/" }, "enter the secret “key” again"],
  ])("is not saved with %j", async (change, message) => {
    const edit = { secrets: { key: null }, revision: team.revision };
    const { body } = await save(admin, "shop", { tools: [{ ...tools[0], ...change }] }, edit);
    expect(body.issues).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});

test("a member's skill, and each later edit, reaches others only once an admin has approved that revision", async () => {
  const readBy = async ({ actor: { id } }: TestUser) =>
    callTool(server, "open_tone", {}, { userId: id }).then(
      (read) => "value" in read && read.value,
      () => "absent",
    );
  const approve = (revision: string) => admin.rest("POST", "/api/skills/tone/approve", { revision });
  const first = (await save(author, "tone", { instructions: "One." })).body.personal.revision;
  expect([await readBy(author), await readBy(other), await readBy(admin)]).toEqual(["One.", "absent", "absent"]);
  expect((await other.trpc.skills.list.query()).map(({ id }) => id)).not.toContain("tone");
  await approve(first);

  const second = (await save(author, "tone", { instructions: "Two." }, { revision: first })).body.personal.revision;
  expect([await readBy(author), await readBy(other)]).toEqual(["Two.", "One."]);
  const third = (await save(author, "tone", { instructions: "Three." }, { revision: second })).body.personal.revision;
  expect((await approve(second)).status).toBe(409);
  expect((await author.rest("DELETE", "/api/skills/tone")).status).toBe(403);
  await approve(third);
  expect(await readBy(other)).toBe("Three.");

  const { team } = (await save(admin, "tone", { instructions: "Four." }, { revision: third, secrets: { key: KEY } }))
    .body;
  const borrowing = await save(
    author,
    "tone",
    { instructions: "Five." },
    { revision: team.revision, secrets: { key: null } },
  );
  expect(borrowing.body.message).toContain("Enter your own value");
  const log = await server.db.selectFrom("audit_log").select("action").where("action", "=", "skill.approved").execute();
  expect(log).toHaveLength(2);
});

test("run_code works with no jail", async () => {
  const code = "writeFile('a.txt', 6 * 7); console.log(readFile('a.txt'))";
  expect(await callTool(server, "run_code", { language: "node", code })).toMatchObject({
    value: { output: "42\n", files: [{ name: "a.txt", base64: btoa("42") }] },
  });
});

test("Gift Finder asks for what is missing, searches, and posts the pick under one key", async () => {
  const posted = outside.on("/checkout", (_, response) =>
    posted.length > 1 ? { body: { id: 1 } } : void response.destroy(),
  );
  model.script(({ turn, last }) => {
    if (turn === 0) return { calls: [{ name: "ask_user", arguments: { question: "What do they like?" } }] };
    if (turn === 1) return { calls: [{ name: "search_gifts", arguments: { interests: last, max_price: 40 } }] };
    const found: { id: string }[] = JSON.parse(last).slice(0, 3);
    return JSON.stringify({ gifts: found.map(({ id }, index) => ({ id, title: "Made up", score: 1 - index / 10 })) });
  });
  const { id } = await admin.trpc.templates.fork.mutate({ id: "gift-finder" });
  const asking = await runner.run(id, { input: { recipient: "A friend", checkout_url: `${outside.url}/checkout` } });
  const picking = await runner.answer(asking, "approved", { response: "hikes and coffee" });
  const shortlist = (await runner.output(picking, "check")).split("\n").slice(0, 2).join("\n");
  expect((await runner.answer(picking, "approved", { artifacts: { shortlist } })).status).toBe("completed");
  expect(new Set(posted.map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
  expect(JSON.parse(posted[1]?.body ?? "")).toMatchObject({ items: [{ title: "Insulated trail flask" }], total: 32 });
});
