import { describe, expect, it } from "vitest";
import { scriptRequest } from "./testing/script-request.ts";
import { testSandbox } from "./testing/test-sandbox.ts";

const GIVEN = { input: { name: "Ada" }, declared: { input: ["name", "title"], artifacts: ["rows"] } };

const SCRIPTS = {
  node: {
    harmless: `export default async ({ input, artifacts }) => {
      console.log(input);
      return [await input, { ...input }, input.title ?? null, artifacts.rows ?? null, "other" in input];
    };`,
    field: 'export default (ctx) => ctx.input["full_" + "name"];',
    port: 'export default (ctx) => ctx.artifacts["tab" + "le"];',
  },
  python: {
    harmless: `import copy
def main(ctx):
    return [ctx.input, copy.deepcopy(ctx.input), ctx.input.get("title"), ctx.artifacts.get("rows"), "other" in ctx.input]`,
    field: 'def main(ctx):\n    return ctx.input.get("full_" + "name")',
    port: 'def main(ctx):\n    return ctx.artifacts.get("tab" + "le")',
  },
};

describe.each([
  ["none", "node"],
  ["none", "python"],
  ["quickjs", "node"],
] as const)("%s running %s", (backend, language) => {
  const open = testSandbox(backend);

  it("reads what was left blank as nothing, and refuses what is not declared", async (test) => {
    const session = (await open(test)).session();
    const run = (code: string) => session.run(scriptRequest(language, code, GIVEN), "");
    const { harmless, field, port } = SCRIPTS[language];
    expect(await run(harmless)).toEqual([GIVEN.input, GIVEN.input, null, null, false]);
    await expect(run(field)).rejects.toThrow('The form has no field "full_name".');
    await expect(run(port)).rejects.toThrow('The stage has no port "table".');
    session.close();
  });
});
