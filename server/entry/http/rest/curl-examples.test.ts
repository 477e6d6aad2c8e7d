import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { cliCommand, curlCommands } from "../../../../shared/app/app-commands.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { script, takes } from "../../../kernel/testing/stages.ts";
import { distPath } from "../../../platform/config/installation.ts";
import { startTestServer } from "../testing/test-server.ts";

const server = await startTestServer();
const cwd = await mkdtemp(join(tmpdir(), "stagecraft-curl-"));
afterAll(async () => {
  await server.close();
  await rm(cwd, { recursive: true });
});

const owner = await server.addUser("Owner");

async function shell(commands: string): Promise<string> {
  const env = { PATH: process.env.PATH, STAGECRAFT_URL: server.url, STAGECRAFT_TOKEN: owner.token };
  // The tests need only Node, and the examples' paths for jq are also JavaScript.
  const installed = `stagecraft() { "${process.execPath}" "${distPath("server/cli/main.js")}" "$@"; }
    command -v jq >/dev/null || jq() { "${process.execPath}" -p "JSON.parse(fs.readFileSync(0))$2"; }`;
  return (await promisify(execFile)("bash", ["-euo", "pipefail", "-c", `${installed}\n${commands}`], { cwd, env }))
    .stdout;
}

test("the example in docs/api.md starts a run, waits for it and downloads its artifact", async () => {
  const page = await readFile(new URL("../../../../docs/api.md", import.meta.url), "utf8");
  expect(await shell(/```sh\n(.*?)```/s.exec(page)?.[1] ?? "")).toBe("# Hello, world");
});

test("the commands on an App's page run it, whatever its form holds", async () => {
  const awkward = `it's "$(touch a)" \`touch b\` \\ !\n$HOME'`;
  const input_schema = [
    { id: "note", type: "textarea", default: awkward },
    { id: "kind", type: "select", options: [awkward], required: true },
    { id: "count", type: "number", max: -2, required: true },
    { id: "days", type: "daterange", required: true },
    { id: "rows", type: "file", format: "csv", required: true },
  ];
  const runner = new Runner(owner);
  const id = await runner.save([script("count", "ctx.artifacts.rows.length", takes({ rows: "input.rows" }))], {
    input_schema,
  });
  const target = { origin: server.url, app: await runner.call("GET", `/api/apps/${id}`), today: "2027-03-15" };
  await writeFile(join(cwd, "rows.csv"), "name\nWorld\n");

  const runs = await Promise.all([shell(curlCommands(target)), shell(`${cliCommand(target)} --json`)]);

  for (const run of runs) {
    expect(JSON.parse(run)).toMatchObject({ status: "completed", input: { note: awkward, kind: awkward, count: -2 } });
  }
  expect((await readdir(cwd)).sort()).toEqual(["results", "rows.csv"]);
});
