import { z } from "zod";
import type { Json, JsonObject } from "../../shared/json.ts";
import { parametersOf, type Tool, type ToolCall, type ToolEffect, type ToolOutcome } from "../kernel/index.ts";

type ToolSchema = z.ZodType | JsonObject;

interface ToolDefinition<Schema extends ToolSchema, Arguments, Call extends ToolCall>
  extends Omit<Tool, "parameters" | "declaredEffect" | "effect" | "call"> {
  /** With zod, `call` gets the parsed arguments, and an empty text counts as left out. With JSON Schema, as they came. */
  parameters: Schema;
  /** A function where it depends on the call. A tool that does not say counts as a write. */
  effect?: ToolEffect | Tool["effect"];
  /** Makes one attempt, and never retries. */
  call(args: Arguments, call: Call): Promise<ToolOutcome>;
}

/** The one way to make a tool of a skill. `Call` is for a tool that is given more, as an integration's gets its API. */
export function defineTool<Schema extends ToolSchema, Call extends ToolCall = ToolCall>(
  definition: ToolDefinition<Schema, Schema extends z.ZodType ? z.output<Schema> : JsonObject, Call>,
): Tool<Call>;
export function defineTool(definition: ToolDefinition<ToolSchema, unknown, ToolCall>): Tool {
  const { parameters, effect = "write", call, ...traits } = definition;
  const tool = { ...traits, ...(typeof effect === "string" ? fixedEffect(effect) : { effect }) };
  if (!(parameters instanceof z.ZodType)) return { ...tool, parameters, call: (made) => call(made.arguments, made) };
  return {
    ...tool,
    parameters: parametersOf(parameters),
    async call(made): Promise<ToolOutcome> {
      // Models and blank fields fill in what they mean to leave out.
      const given = Object.entries(made.arguments).filter(([, value]) => value !== "");
      const parsed = parameters.safeParse(Object.fromEntries(given));
      return parsed.success ? call(parsed.data, made) : misfit(tool.name, made.arguments, parsed.error);
    },
  };
}

export function succeeded(value: Json): ToolOutcome {
  return { status: "ok", value };
}

/** It is the tool's word alone: a stage's `idempotent` knows nothing about the service. */
export function fixedEffect(effect: ToolEffect): Pick<Tool, "declaredEffect" | "effect"> {
  return { declaredEffect: effect, effect: () => effect };
}

function misfit(tool: string, args: JsonObject, { issues }: z.ZodError): ToolOutcome {
  const faults = issues.map(({ path, message }) =>
    args[String(path[0])] === "" ? `\`${String(path[0])}\` is empty.` : `\`${path.join(".")}\`: ${message}`,
  );
  return { status: "failed", message: `The arguments do not fit ${tool}. ${faults.join(" ")}` };
}
