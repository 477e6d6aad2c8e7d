import { afterAll, describe, expect, test } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, review, script, takes } from "../../kernel/testing/stages.ts";

const [home, away] = await Promise.all([startTestServer(), startTestServer()]);
afterAll(() => Promise.all([home.close(), away.close()]));

const [author, colleague] = [await home.addUser("Author", "admin"), await home.addUser("Colleague")];
const [admin, member] = [await away.addUser("Admin", "admin"), await away.addUser("Member")];
const [here, there] = [new Runner(author), new Runner(admin)];

const runs = (id: string, app_id: string, keys = {}) => ({
  id,
  stage_type: "app",
  app_id,
  artifact_defs: [{ id: "out", format: "json" }],
  ...takes(),
  ...keys,
});
const textOf = async (id: string, query = "", by = author) => (await by.fetch(`/api/apps/${id}/export${query}`)).text();
const fileOf = async (id: string, by = author) => JSON.parse(await textOf(id, "", by));
const countApps = async () => (await away.db.selectFrom("apps").select("id").execute()).length;

describe("an App with children", async () => {
  const leaf = await here.save([script("say", "1")], { name: "Leaf" });
  for (const version of [2, 3, 4]) await here.update(leaf, [script("say", String(version))], { name: "Leaf" });
  await here.call("PUT", `/api/apps/${leaf}/live`, { version: 2 });
  const middle = await here.save([runs("pinned", leaf, { app_version: 3 })], { name: "Middle" });
  const stages = [runs("live", leaf), runs("same", leaf, { app_version: 2 }), runs("nested", middle)];
  const top = await here.save([...stages, agent("think", { apps: [middle], run_if: "false" })], { name: "Top" });

  test("exports each version below it once, the same every time, and none where asked", async () => {
    expect((await fileOf(top)).child_apps).toMatchObject([
      { app_id: leaf, app_version: 2, unpinned: true },
      { app_id: middle, unpinned: true },
      { app_id: leaf, app_version: 3 },
    ]);
    expect(await textOf(top)).toBe(await textOf(top));
    expect((await textOf(top, "?children=false")) + (await textOf(leaf))).not.toContain("child_apps");
  });

  test("exports no child that the exporter may not open", async () => {
    for (const id of [top, leaf]) await here.call("PUT", `/api/apps/${id}/access`, { visibility: "team" });
    expect((await fileOf(top, colleague)).child_apps).toMatchObject([{ app_id: leaf }]);
    const { token } = await here.call("POST", "/api/tokens", { name: "One", scope: "read", app_id: top });
    const reply = await fetch(`${home.url}/api/apps/${top}/export`, { headers: { authorization: `Bearer ${token}` } });
    expect([reply.status, (await reply.text()).includes("child_apps")]).toEqual([200, false]);
  });

  test("is imported with them, and each stage runs the version that it ran", async () => {
    const [file, before] = [await fileOf(top), await countApps()];
    expect(await there.call("POST", "/api/apps/check", file)).toMatchObject({
      problems: [],
      needs: [
        { name: "Leaf", replacement: "copy", used_by: ["Live", "Same", "Pinned in Middle"] },
        { name: "Middle", replacement: "copy" },
      ],
    });
    expect(await countApps()).toBe(before);
    const app = await there.call("POST", "/api/apps/import", file);
    const run = await there.run(app.id);
    expect(await Promise.all(["live", "same", "nested"].map((id) => there.output(run, id)))).toEqual([2, 2, 3]);
    expect([app.stages[3].apps, await countApps()]).toEqual([[app.stages[2].app_id], before + 3]);
  });

  test("takes an App that is here in place of a copy, and by default where it is the same App", async () => {
    const own = await there.save([script("say", "9")], { name: "Own" });
    const replacements = { [leaf]: own, [middle]: own };
    const app = await there.call("POST", "/api/apps/import", { ...(await fileOf(top)), replacements });
    expect(await there.output(await there.run(app.id), "same")).toBe(9);
    const twin = await here.call("POST", "/api/apps/import", await fileOf(top));
    expect(await textOf(twin.id)).toBe(await textOf(top));
    expect((await here.call("PUT", `/api/apps/${top}`, await fileOf(top))).version).toBe(1);
  });
});

test("an import asks for people, tables and variables, in its children too, and makes all or nothing", async () => {
  const columns = [{ name: "email" }];
  const newTable = async (by: Runner) =>
    (await by.call("POST", "/api/tables", { name: "Leads", columns, key: ["email"] })).id;
  const newGroup = async (by: Runner, email: string) =>
    (await by.call("POST", "/api/groups", { name: "Legal", members: [email] })).id;
  const [table, group] = [await newTable(here), await newGroup(here, colleague.actor.email)];
  await here.call("PUT", "/api/variables", { channel: "#kept-at-home" });
  const passed = {
    reviewers: [group, author.actor.email],
    pass_on_to: [colleague.actor.email],
    pass_on_after_ms: 60_000,
  };
  const child = await here.save([script("say", "ctx.vars.channel"), review("look", passed)], { name: "Child" });
  const find = {
    id: "find",
    stage_type: "tool",
    tool: "store_find",
    arguments: { table },
    artifact_defs: [{ id: "rows", format: "csv" }],
  };
  const file = await fileOf(
    await here.save([runs("child", child), find, script("code", `"${table}"`, { skills: ["store"] })]),
  );
  expect(JSON.stringify(file)).not.toContain("kept-at-home");

  const { needs } = await there.call("POST", "/api/apps/check", file);
  expect(needs).toMatchObject([
    { kind: "app", is_open: false },
    { kind: "group", id: group, is_required: true, is_open: true, used_by: ["Look in Child"] },
    { kind: "reviewer", id: author.actor.email },
    { kind: "reviewer", id: colleague.actor.email, used_by: ["Look in Child (to pass on to)"] },
    { kind: "table", id: table, is_required: false },
    { kind: "variable", id: "channel", is_required: false },
  ]);
  const [ownTable, ownGroup] = [await newTable(there), await newGroup(there, member.actor.email)];
  const replacements = {
    [group]: ownGroup,
    [author.actor.email]: null,
    [colleague.actor.email]: admin.actor.email,
    [table]: ownTable,
  };
  const variables = { channel: "#away" };
  const before = await countApps();
  const refusals = [
    await admin.rest("POST", "/api/apps/import", { ...file, variables }),
    await admin.rest("POST", "/api/apps/import", {
      ...file,
      replacements: { ...replacements, "who@example.org": null },
    }),
    await member.rest("POST", "/api/apps/import", { ...file, replacements, variables }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([422, 422, 403]);
  expect(refusals[0]?.body.issues[0].path).toBe("child_apps[0].definition.stages[1].reviewers[0]");
  expect([await countApps(), await there.call("GET", "/api/variables")]).toEqual([before, {}]);

  const app = await there.call("POST", "/api/apps/import", { ...file, replacements, variables });
  expect(JSON.stringify(app.stages)).not.toContain(table);
  expect((await there.call("GET", `/api/apps/${app.stages[0].app_id}`)).stages[1]).toMatchObject({
    reviewers: [ownGroup],
    pass_on_to: [admin.actor.email],
  });
  const other = await admin.rest("POST", "/api/apps/import", {
    ...file,
    replacements,
    variables: { channel: "#other" },
  });
  expect([other.status, await there.call("GET", "/api/variables")]).toEqual([409, variables]);
});

test.each([
  [{ child_apps: {} }, "child_apps"],
  [{ child_apps: [{ app_id: "a", definition: { nmae: "x" } }] }, "child_apps[0].definition"],
  [{ replacements: { a: 1 } }, "replacements.a"],
  [{ variables: { unused: "x" } }, "variables.unused"],
])("an import says where its extras are wrong (%#)", async (extras, path) => {
  const { status, body } = await admin.rest("POST", "/api/apps/import", { name: "Odd", stages: [], ...extras });
  expect([status, body.issues[0].path]).toEqual([422, expect.stringContaining(path)]);
});

test.each([
  ["bytes", () => "x".repeat(3_000_000)],
  ["values", () => Array.from({ length: 55_000 }, () => 0)],
])("an export with more %s than an import takes is refused, with the way out", async (_what, bulk) => {
  const keys = {
    input_schema: [{ id: "data", type: "json" }],
    examples: [{ id: "big", input: { data: { all: bulk() } } }],
  };
  const child = await here.save([script("say", "1")], keys);
  const parent = await here.save([runs("child", child)], keys);
  expect(await author.rest("GET", `/api/apps/${parent}/export`)).toMatchObject({
    status: 413,
    body: { message: expect.stringContaining("children=false") },
  });
  const { id } = await there.call("POST", "/api/apps/import", await fileOf(child));
  const alone = JSON.parse(await textOf(parent, "?children=false"));
  expect((await admin.rest("POST", "/api/apps/import", { ...alone, replacements: { [child]: id } })).status).toBe(201);
});
