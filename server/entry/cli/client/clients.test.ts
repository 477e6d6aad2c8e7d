import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { runStagecraft } from "../../../../e2e/support/stagecraft-process.ts";
import { FLOW_APP } from "../../../../shared/app/testing/flow-app.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { failing, review, script, takes } from "../../../kernel/testing/stages.ts";
import { startTestServer } from "../../http/testing/test-server.ts";
import { safeName } from "./run-app.ts";

const server = await startTestServer();
const folder = await mkdtemp(join(tmpdir(), "stagecraft-cli-"));
afterAll(async () => {
  await server.close();
  await rm(folder, { recursive: true });
});

const owner = await server.addUser("Owner");
const runner = new Runner(owner);
// A client reads none of the server's settings, so a bad one does not stop it.
const env = { STAGECRAFT_URL: server.url, STAGECRAFT_TOKEN: owner.token, STAGECRAFT_CONCURRENCY: "lots" };
const stagecraft = (...args: string[]) => runStagecraft(args, env, folder);
const write = (name: string, value: object) => writeFile(join(folder, name), JSON.stringify(value));
const read = async (path: string) => JSON.parse(await readFile(join(folder, path), "utf8"));

describe.concurrent("the command line", () => {
  test("validates a file with no server, by the path of each problem", async () => {
    await write("good.json", { $schema: "./app.schema.json", name: "Good", stages: [script("one", "1")] });
    await write("bad.json", { name: "Bad", stages: [script("one", "1", takes({ text: "none.out" }))] });
    expect(await runStagecraft(["validate", "good.json"], {}, folder)).toMatchObject({
      code: 0,
      stdout: "good.json: valid\n",
    });
    const { code, stdout } = await runStagecraft(["validate", "bad.json"], {}, folder);
    expect([code, stdout]).toEqual([1, expect.stringContaining("bad.json: error: stages[0].artifact_inputs[0].from")]);
  });

  test("pushes a plain file to the App of its name, and makes no version if nothing changed", async () => {
    await write("plain.json", { name: "Plain", stages: [script("one", "1")] });
    const [first, second] = [await stagecraft("push", "plain.json"), await stagecraft("push", "plain.json")];
    expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining("Created: Plain v1") });
    expect(second).toMatchObject({ code: 0, stdout: first.stdout, stderr: expect.stringContaining("Unchanged") });
  });

  test("runs the live version, and goes live only by force with one that breaks something", async () => {
    const form = (id: string) => ({ name: "Live", input_schema: [{ id, type: "text", required: true }] });
    const id = await runner.save([script("one", "ctx.input.old")], form("old"));
    await runner.call("POST", "/api/scheduled-tasks", { app_id: id, every_minutes: 60, input: { old: "a" } });
    await runner.call("PUT", `/api/apps/${id}/live`, { version: 1 });
    await write("live.json", { ...form("fresh"), stages: [script("one", "ctx.input.fresh")] });
    expect((await stagecraft("push", "live.json")).stderr).toContain("v1 stays live.");
    expect(await stagecraft("run", id, "--input", "old=a")).toMatchObject({ code: 0 });
    expect((await stagecraft("live", id, "--latest")).stderr).toMatch(/cannot run this version.*Nothing was changed/s);
    expect(await stagecraft("live", id, "--latest", "--force")).toMatchObject({ code: 0, stdout: "2\n" });
    expect(await stagecraft("live", id, "--back")).toMatchObject({ code: 0, stdout: "1\n" });
  });

  test("takes loops, routes, waits and groups there and back, with or without uids", async () => {
    await write("written.json", FLOW_APP);
    const id = (await stagecraft("push", "written.json")).stdout.trim();
    await stagecraft("pull", id, "--plain", "--out", "flow.json");
    expect(await stagecraft("validate", "flow.json")).toMatchObject({ code: 0, stdout: "flow.json: valid\n" });
    for (const file of ["written.json", "flow.json"])
      expect((await stagecraft("push", file)).stderr).toContain("Unchanged: Complaints v1");
    const pulled = await read("flow.json");
    expect(Object.keys(pulled.stages[1].routes[1])).toEqual(["id", "when", "uid"]);
    const copy = await runner.call("POST", "/api/apps/import", pulled);
    expect((await runner.call("GET", `/api/apps/${copy.id}/export`)).stages).toEqual(pulled.stages);
  });

  test("imports a file with its child Apps, once told what takes the place of a stranger", async () => {
    const child = await runner.save([review("look", { reviewers: [owner.actor.email] })], { name: "Inner" });
    const id = await runner.save([{ id: "inner", stage_type: "app", app_id: child }], { name: "Outer" });
    expect((await stagecraft("pull", id, "--plain")).stdout).not.toContain("child_apps");
    const { stdout } = await stagecraft("pull", id, "--plain", "--children");
    await write(
      "outer.json",
      JSON.parse(stdout.replace(owner.actor.email, "far@example.org").replaceAll(child, "app_far")),
    );
    expect(await stagecraft("import", "outer.json")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("for Look in Inner. Add --replace far@example.org=EMAIL"),
    });
    expect(await stagecraft("import", "outer.json", "--replace", `far@example.org=${owner.actor.email}`)).toMatchObject(
      {
        code: 0,
        stderr: expect.stringContaining("Created the child App Inner."),
      },
    );
  });

  test("merges a pulled file with what was saved since, and stops at a clash", async () => {
    const id = await runner.save([script("one", "1")], { name: "Pulled" });
    const edit = async (keys: object) =>
      runner.call("PUT", `/api/apps/${id}`, { ...(await runner.call("GET", `/api/apps/${id}`)), ...keys });
    await stagecraft("pull", "pulled", "--out", "pulled.json");
    await edit({ tags: ["theirs"] });
    await write("pulled.json", { ...(await read("pulled.json")), icon: "🍎" });

    expect((await stagecraft("push", "pulled.json")).code).toBe(0);

    const merged = await read("pulled.json");
    expect(merged).toMatchObject({
      $schema: `${server.url}/api/app.schema.json`,
      version: 3,
      icon: "🍎",
      tags: ["theirs"],
    });
    await edit({ icon: "🍐" });
    await write("pulled.json", { ...merged, icon: "🍋" });
    expect(await stagecraft("push", "pulled.json")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/icon[\s\S]*--force/),
    });
  });

  test("runs an App with typed answers and a file, and writes its artifacts", async () => {
    const input_schema = [
      { id: "rows", type: "file", format: "csv" },
      { id: "code", type: "text" },
      { id: "count", type: "number", default: 10 },
      { id: "loud", type: "boolean", default: true },
      { id: "kinds", type: "multiselect", options: ["a,b", "c"] },
      { id: "days", type: "daterange" },
      { id: "more", type: "json" },
    ];
    const id = await runner.save(
      [script("echo", "({ ...ctx.input, rows: ctx.artifacts.rows })", takes({ rows: "input.rows" }))],
      { input_schema },
    );
    await writeFile(join(folder, "rows.csv"), "name\nWorld\n");
    const inputs = ["code=007=x", "count=0", "loud=false", "kinds=a,b", "kinds=c", "days=2027-01-01..2027-01-31"];

    const { code, stdout, stderr } = await stagecraft(
      "run",
      id,
      "--file",
      "rows=rows.csv",
      "--out",
      "results",
      ...[...inputs, 'more={"a": [0]}'].flatMap((pair) => ["--input", pair]),
    );

    expect([code, stdout, stderr]).toEqual([0, "results/echo/out.json\n", expect.stringContaining("echo: completed")]);
    expect(await read("results/echo/out.json")).toEqual({
      rows: [{ name: "World" }],
      code: "007=x",
      count: 0,
      loud: false,
      kinds: ["a,b", "c"],
      days: { from: "2027-01-01", to: "2027-01-31" },
      more: { a: [0] },
    });
  });

  test.each([
    [1, 0, /passed: One\n1 passed, 0 failed/],
    [2, 1, /failed: One\n {2}count\.out: .*0 passed, 1 failed/s],
  ])("checks an App whose example expects %i, with a token that may only run it", async (value, code, said) => {
    const examples = [{ id: "one", checks: [{ artifact: "count.out", kind: "equals", value }] }];
    const app_id = await runner.save([script("count", "1")], { examples });
    const { token } = await runner.call("POST", "/api/tokens", { name: "CI", scope: "run", app_id });
    const ended = await runStagecraft(["check", app_id], { ...env, STAGECRAFT_TOKEN: token }, folder);
    expect(ended).toMatchObject({ code, stdout: expect.stringMatching(said) });
  });

  test.each([
    ["a failed run", [failing("break")], [], 1, /Failed at break: .*broken on purpose/s],
    ["a run at a gate", [review("look")], [], 3, /Answer it at http.*\/inbox\/run_/],
    ["an unknown field", [], ["--input", "term=x"], 1, /no field `term`/],
    ["an option that lacks its value", [], ["--out", "--dry-run"], 1, /--out needs a value/],
  ])("exits truly after %s", async (_title, stages, flags, code, said) => {
    expect(await stagecraft("run", await runner.save(stages), ...flags)).toMatchObject({
      code,
      stderr: expect.stringMatching(said),
    });
  });
});

test.each([
  ["../../.ssh/authorized_keys", "ssh_authorized_keys"],
  ["..", "file"],
  ["-rf $(x)\n.txt", "rf_x_.txt"],
  ["CON.txt", "_CON.txt"],
  ["Übersicht 表.csv", "Übersicht_表.csv"],
])("an artifact named %j is written as %j", (name, written) => {
  expect(safeName(name)).toBe(written);
});
