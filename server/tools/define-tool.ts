import { z } from "zod";
import { jsonValue } from "../../shared/json.ts";
import type { Tool, ToolCall, ToolOutcome } from "../kernel/tool.ts";

interface ReadingTool<Arguments>
  extends Pick<Tool, "name" | "description" | "urlArguments" | "readsPorts" | "isPure" | "quote"> {
  arguments: z.ZodType<Arguments>;
  call(args: Arguments, call: ToolCall): Promise<ToolOutcome>;
}

/** A tool that changes nothing outside, with its parameters and its arguments' type from one schema. */
export function readingTool<Arguments>({ arguments: schema, call, ...tool }: ReadingTool<Arguments>): Tool {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    ...tool,
    parameters: z.record(z.string(), jsonValue).parse(parameters),
    declaredEffect: "read",
    effect: () => "read",
    call: (made) => call(schema.parse(made.arguments), made),
  };
}
