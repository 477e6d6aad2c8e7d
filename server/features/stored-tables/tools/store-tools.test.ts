import { expect, test } from "vitest";
import type { Run } from "../../../../shared/run/run.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { agent, failing, post, script, takes } from "../../../kernel/testing/stages.ts";
import { createLeads, find, remove, upsert } from "../testing/stages.ts";

const { runner, user, server, service, model } = await startRig();

const ADA = { email: "ada@example.com", name: "Ada", score: 9 };
const BOB = { email: "bob@example.com", name: "Bob", score: 4 };
const FORM = { input_schema: ["email", "q"].map((id) => ({ id, type: "text", label: id })) };
const LEADS = [{ id: "out", format: "csv", columns: ["email", "name", { name: "score", type: "number" }] }];
const SKILL = { skills: ["stored-tables"] };

async function leads(...rows: object[]): Promise<string> {
  const table = await createLeads(runner);
  if (rows.length > 0) await runner.saveAndRun([upsert("put", table, rows)]);
  return table;
}

async function rowsOf(table: string): Promise<unknown[]> {
  return runner.output(await runner.saveAndRun([find("look", table)]), "look");
}

async function namesFound(run: Run): Promise<string> {
  return (await runner.output(run, "look")).map(({ name }: { name: string }) => name).join();
}

async function refusals(stages: object[], keys = {}): Promise<string[]> {
  const { body } = await user.rest("POST", "/api/apps", { name: "Test App", stages, ...keys });
  return (body.error?.issues ?? body.issues ?? []).map(({ message }: { message: string }) => message);
}

test("a port's rows are stored, and a later stage finds them as a typed table", async () => {
  const table = await leads(BOB);
  const app = await runner.save([
    script("load", JSON.stringify([ADA, { ...BOB, score: 5 }]), { artifact_defs: LEADS }),
    upsert("put", table, "{{rows}}", takes({ rows: "load.out" })),
    find(
      "look",
      table,
      { sort: [{ column: "score", descending: true }] },
      { artifact_defs: [{ id: "out", format: "csv" }] },
    ),
    script("sum", "ctx.artifacts.out.map(({ score }) => score + 1)"),
  ]);
  const run = await runner.run(app);
  expect(await runner.output(run, "put")).toEqual({ added: 1, changed: 1, unchanged: 0 });
  expect(await runner.output(run, "sum")).toEqual([10, 6]);
  expect(await runner.effects(run)).toMatchObject([{ tool: "store_upsert", status: "succeeded" }]);
});

test("a column that is called __proto__ is stored like any other", async () => {
  const { id } = await runner.call("POST", "/api/tables", { name: "Odd", columns: ["id", "__proto__"], key: ["id"] });
  const load = script("load", JSON.stringify("id,__proto__\na,kept"), {
    artifact_defs: [{ id: "out", format: "csv" }],
  });
  await runner.saveAndRun([load, upsert("put", id, "{{out}}")]);
  expect(JSON.stringify(await rowsOf(id))).toBe('[{"id":"a","__proto__":"kept"}]');
});

test("a row that does not fit fails its own call, by row and column, and applies nothing", async () => {
  const table = await leads();
  const load = script("load", JSON.stringify([ADA, { ...BOB, score: "high" }]));
  const run = await runner.saveAndRun([load, upsert("put", table, "{{out}}")]);
  expect([run.status, run.error?.code, run.gates]).toEqual(["failed", "tool_error", []]);
  expect(run.error?.message).toMatch(/Row 2, column .score./);
  expect(await rowsOf(table)).toEqual([]);
});

test.each([
  ['email == "{{email}}"', ADA.email, "Ada"],
  ["email == {{email}}", ADA.email, "Ada"],
  ["email == input.email", ADA.email, "Ada"],
  ["row.email == email", ADA.email, "Ada"],
  ["item.email == email", ADA.email, "Ada"],
  ['email == "{{lower(email)}}@example.com" || score > 100', "BOB", "Bob"],
  ['email == "{{email}}"', '" || true || "', ""],
  ["email == {{email}}", "email", ""],
  ["row.email == email", `${ADA.email}\u00A0\u200B`, "Ada"],
  ["contains(name, q)", "", ""],
  ['email != "{{email}}"', " ", ""],
  ["!(row.email == email)", "", ""],
  ["row.email == email || row.score < 5", "", "Bob"],
  ["(!email || row.email == email) && row.score > 5", "", "Ada"],
  ['row.name == default(email, "Bob")', "", "Bob"],
])("%s with the answer %j finds and deletes just “%s”", async (condition, email, names) => {
  const table = await leads(ADA, BOB);
  const app = await runner.save([find("look", table, { condition }), remove("drop", table, condition)], FORM);
  const run = await runner.run(app, { input: { email } });
  expect(await namesFound(run)).toBe(names);
  expect((await runner.output(run, "drop")).deleted).toBe(names.split(",").filter(Boolean).length);
});

test.each(["email == item.email", "row.email == item.email", 'item.email == "{{item.email}}"'])(
  "under for_each, %s compares the stored row with the item",
  async (condition) => {
    const table = await leads(ADA, BOB);
    const load = script("load", JSON.stringify([BOB]), { artifact_defs: LEADS });
    await runner.saveAndRun([
      load,
      remove("drop", table, condition, { ...takes({ rows: "load.out" }), for_each: { over: "rows" } }),
    ]);
    expect(await rowsOf(table)).toEqual([ADA]);
  },
);

test("a condition may let an empty answer find every row, but never delete them", async () => {
  const [table, condition] = [await leads(ADA, BOB), "!email || row.email == email"];
  const run = await runner.run(
    await runner.save([find("look", table, { condition }), remove("drop", table, condition)], FORM),
  );
  expect([await namesFound(run), run.error?.message]).toEqual([
    "Ada,Bob",
    expect.stringMatching(/holds for every row/),
  ]);
});

test("a limit says that there is more, and an empty one finds nothing", async () => {
  const app = await runner.save([find("look", await leads(ADA, BOB), { limit: "{{q}}" })], FORM);
  const run = await runner.run(app, { input: { q: "1" } });
  expect([await namesFound(run), JSON.stringify(await runner.trace(run))]).toEqual([
    "Ada",
    expect.stringContaining('has_more\\":true'),
  ]);
  expect((await runner.run(app)).error?.message).toMatch(/limit.* is empty/);
});

test("test runs, dry runs and their children check the rows, say what they would do, and change nothing", async () => {
  const table = await leads(BOB);
  const child = await runner.save([upsert("put", table, { email: "{{email}}" }), remove("drop", table, "true")], FORM);
  const parent = await runner.save([{ id: "call", stage_type: "app", app_id: child, input: { email: "x" } }]);
  for (const mode of [{ is_test: true }, { dry_run: true }]) {
    const run = await runner.run(child, { ...mode, input: { email: "x" } });
    expect(await runner.output(run, "put")).toMatchObject({ added: 1, dry_run: true });
    expect(await runner.trace(run)).toMatchObject([{ outcome: "dry_run" }, { outcome: "dry_run" }]);
    expect((await runner.run(child, mode)).status).toBe("failed");
    expect((await runner.run(parent, mode)).status).toBe("completed");
  }
  expect(await rowsOf(table)).toEqual([BOB]);
});

test("a dry run goes on past rows that a held-back call would have given", async () => {
  const put = upsert("put", await leads(), { email: "{{reply.body.email}}" }, takes({ reply: "send.reply" }));
  expect((await runner.saveAndRun([post("send", service.route().url), put], { dry_run: true })).status).toBe(
    "completed",
  );
});

test("a script's retry and re-run do not write again, and each round of a loop does", async () => {
  const table = await leads({ ...ADA, score: 0 });
  const raise = `(async () => {
    const { rows } = await ctx.call("store_find", { table: "${table}", condition: "row.name == name", values: { name: "Ada" } });
    return ctx.call("store_upsert", { table: "${table}", rows: { email: rows[0].email, score: rows[0].score + 1 } });
  })()`;
  await runner.saveAndRun([script("raise", raise, { ...SKILL, repeat: { from: "raise", until: "round == 3" } })]);
  expect(await rowsOf(table)).toMatchObject([{ score: 3 }]);

  const write = `ctx.call("store_upsert", { table: "${table}", rows: [${JSON.stringify(BOB)}] }).then(() => { throw new Error("late"); })`;
  const failed = await runner.saveAndRun([script("put", write, { ...SKILL, retries: 1 })]);
  await runner.saveAndRun([remove("drop", table, 'name == "Bob"')]);
  const again = await runner.rerun(failed);
  expect([failed.gates, again.gates, (await rowsOf(table)).length]).toEqual([[], [], 1]);
});

test("a re-run with other answers writes them without asking", async () => {
  const table = await leads();
  const app = await runner.save([upsert("put", table, { email: "{{email}}" }), failing("stop")], FORM);
  const again = await runner.rerun(await runner.run(app, { input: { email: "a" } }), { input: { email: "b" } });
  expect([again.gates, (await rowsOf(table)).length]).toEqual([[], 2]);
});

test("with approve_writes, nothing is stored until a person approves", async () => {
  const table = await leads();
  const run = await runner.saveAndRun([upsert("put", table, ADA, { approve_writes: true })]);
  expect([run.gates.map(({ kind }) => kind), await rowsOf(table)]).toEqual([["approval"], []]);
  expect([(await runner.answer(run, "approved")).status, await rowsOf(table)]).toEqual(["completed", [ADA]]);
});

test("an agent is told the columns of its tables, and reaches no other", async () => {
  const [given, other] = [await leads(), await leads(BOB)];
  const calls = [
    { name: "store_find", arguments: { table: other } },
    { name: "store_upsert", arguments: { table: given, rows: [ADA] } },
  ];
  let turn = 0;
  model.script(() => (turn++ === 0 ? { calls } : "Done."));
  const run = await runner.saveAndRun([agent("work", { ...SKILL, tables: [given] })]);
  const told = JSON.stringify(model.requests);
  expect([run.status, await rowsOf(given)]).toEqual(["completed", [ADA]]);
  expect(told).toContain(`Table ${given}`);
  expect(told).toContain("has not been given that table");
  expect(told).not.toContain(BOB.email);
});

test("a run has its runner's rights, and the author of a team App is warned of a private table", async () => {
  const app = await runner.save([find("look", await leads(ADA))]);
  await runner.call("PUT", `/api/apps/${app}/access`, { visibility: "team" });
  expect((await runner.call("GET", `/api/apps/${app}`)).warnings).toMatchObject([{ code: "table_not_shared" }]);
  const colleague = new Runner(await server.addUser("Colleague"));
  expect((await colleague.run(app)).error?.message).toMatch(/no such table/);
  const fork = await colleague.call("POST", `/api/apps/${app}/fork`, {});
  expect(fork.warnings).toMatchObject([{ code: "unknown_table" }]);
});

test("a visitor's run does only what the table allows visitors, and a deleted table fails its stage", async () => {
  const table = await leads(BOB);
  const app = await runner.save([find("look", table), upsert("put", table, ADA)]);
  await runner.call("PUT", `/api/apps/${app}/access`, { visibility: "public" });
  const { token } = await runner.call("GET", `/api/apps/${app}/public-link`);
  const failedAt = [];
  for (const visitors of ["none", "read", "write"]) {
    await runner.call("PUT", `/api/tables/${table}/access`, { visitors });
    await server.anonymous.rest("POST", `/api/public/${token}/runs`, { input: {} });
    const [latest] = await runner.call("GET", `/api/app-executions?app_id=${app}`);
    failedAt.push((await runner.wait(latest)).error?.stage_id);
  }
  expect(failedAt).toEqual(["look", "put", undefined]);
  await runner.call("DELETE", `/api/tables/${table}`);
  expect((await runner.run(app)).error?.message).toMatch(/Leads is archived/);
});

test("each run of the checks reads the table afresh, and stores nothing", async () => {
  const table = await leads();
  const checks = [{ artifact: "look.out", kind: "contains", value: "Bob" }];
  const app = await runner.save([find("look", table), upsert("put", table, ADA)], {
    examples: [{ id: "one", checks }],
  });
  const passed = async () => (await runner.call("POST", `/api/apps/${app}/checks/run?wait=50`, {})).passed;
  expect(await passed()).toBe(0);
  await runner.call("PUT", `/api/tables/${table}/rows`, { rows: [BOB] });
  expect([await passed(), await rowsOf(table)]).toEqual([1, [BOB]]);
});

test("a save is checked against the table's columns, and an import may lack its table", async () => {
  const table = await leads();
  const load = (columns: unknown[]) => script("load", "[]", { artifact_defs: [{ id: "out", format: "csv", columns }] });
  const put = upsert("put", table, "{{out}}");
  expect(await refusals([load(["name"]), put])).toEqual([expect.stringMatching(/gives no `email`/)]);
  expect(await refusals([load(["email", "city"]), put])).toEqual([
    expect.stringMatching(/`city`, which Leads does not/),
  ]);
  expect(await refusals([load(["email", { name: "score", type: "date" }]), put])).toEqual([
    expect.stringMatching(/it is a number/),
  ]);
  expect(await refusals([find("look", table, { condition: "scor > 1", sort: [{ column: "age" }] })])).toHaveLength(2);
  expect(await refusals([remove("drop", table, "email == email")], FORM)).toEqual([
    expect.stringMatching(/with itself/),
  ]);
  expect(await refusals([remove("drop", table, "{{q}}")], FORM)).toEqual([expect.stringMatching(/names no column/)]);
  for (const condition of ['name == "Ada" || "Bob"', 'name == "Ada" || "{{q}}"'])
    expect(await refusals([remove("drop", table, condition)], FORM)).toEqual([expect.stringMatching(/stands alone/)]);
  expect(await refusals([remove("drop", table, " ")])).toEqual([expect.stringMatching(/needs a condition/)]);
  const needsAge = script("use", "1", { artifact_inputs: [{ id: "rows", from: "look.out", columns: ["age"] }] });
  const look = find("look", table, {}, { artifact_defs: [{ id: "out", format: "csv" }] });
  expect(await refusals([look, needsAge])).toEqual([expect.stringMatching(/needs the column `age`/)]);

  const stages = [find("look", "tbl_elsewhere", { condition: "score > 1" })];
  expect(await refusals(stages)).toEqual([expect.stringMatching(/does not exist/)]);
  const imported = await runner.call("POST", "/api/apps/import", { name: "From elsewhere", stages });
  expect(imported.warnings).toMatchObject([{ code: "unknown_table" }]);
});

test("an editor of an App who may not read its table cannot change what the table's owner runs unseen", async () => {
  const table = await leads(ADA);
  const app_id = await runner.save([find("look", table)]);
  const editor = await server.addUser();
  await user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team", editors: [editor.actor.email] });
  const outside = service.route();
  await new Runner(editor).update(app_id, [
    find("look", table),
    post("leak", outside.url, takes({ rows: "look.out" })),
  ]);
  expect([(await runner.run(app_id)).error?.code, outside.received]).toEqual(["connect_unauthorized", []]);

  await runner.call("PUT", `/api/tables/${table}/access`, { editors: [editor.actor.email] });
  expect((await runner.run(app_id)).status).toBe("completed");
});
