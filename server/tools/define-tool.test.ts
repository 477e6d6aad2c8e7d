import { expect, test } from "vitest";
import { z } from "zod";
import type { JsonObject } from "../../shared/json.ts";
import type { Tool, ToolOutcome } from "../kernel/tool.ts";
import { defineTool, succeeded } from "./define-tool.ts";

const named = { name: "echo", description: "Gives its arguments back." };

function call(tool: Tool, args: JsonObject): Promise<ToolOutcome> {
  const principal = { userId: null, runId: null, appId: null, privateHosts: false };
  return tool.call({
    arguments: args,
    key: "key-1",
    signal: new AbortController().signal,
    principal,
    ports: () => ({}),
  });
}

test("zod parameters are offered as JSON Schema, and an empty text counts as left out", async () => {
  const parameters = z.strictObject({ to: z.string(), note: z.string().default("none") });
  const tool = defineTool({ ...named, parameters, call: async (args) => succeeded(args) });
  expect(tool.parameters).toEqual({
    type: "object",
    properties: { to: { type: "string" }, note: { type: "string", default: "none" } },
    required: ["to"],
    additionalProperties: false,
  });
  expect(await call(tool, { to: "a", note: "" })).toEqual(succeeded({ to: "a", note: "none" }));
  expect(await call(tool, { to: "" })).toEqual({
    status: "failed",
    message: "The arguments do not fit echo. `to` is empty.",
  });
});

test("with JSON Schema the arguments arrive as they came", async () => {
  const tool = defineTool({ ...named, parameters: { type: "object" }, call: async (args) => succeeded(args) });
  expect(await call(tool, { note: "" })).toEqual(succeeded({ note: "" }));
});

test("a tool that states no effect is a write, whatever its stage says", () => {
  const tool = defineTool({ ...named, parameters: { type: "object" }, call: async () => succeeded(null) });
  expect([tool.declaredEffect, tool.effect({}, { idempotent: true })]).toEqual(["write", "write"]);
});
