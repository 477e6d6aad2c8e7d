import { expect, test } from "vitest";
import { buildInstructions } from "./instructions.ts";

test("the builder is told the settings of every table tool, however many there are", () => {
  const names = ["filter", "dedupe", "sort", "first", "pick", "split", "append", "join", "group", "pivot"];
  const tools = names.map((name) => ({
    name: `table_${name}`,
    description: "",
    parameters: {},
    effect: "read" as const,
  }));
  const instructions = buildInstructions({ skills: [{ id: "table", description: "", tools }], script_langs: [] });
  expect(instructions).toContain("table_first({count?: integer|string, per?: [string]})");
});
