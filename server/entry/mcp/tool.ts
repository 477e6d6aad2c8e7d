import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { stringifyJson } from "../../../shared/json.ts";
import { formatPath } from "../../../shared/result.ts";
import type { TokenScope } from "../../../shared/team/token-scope.ts";
import { appsRouter } from "../../features/apps/index.ts";
import { runsRouter } from "../../features/runs/index.ts";
import { type Actor, type Context, Refusal, router, type TokenRule, tokenRefusal } from "../../platform/rpc/index.ts";

export const procedures = router({ apps: appsRouter, runs: runsRouter });

export interface ToolCall {
  ctx: Context & { actor: Actor };
  api: ReturnType<typeof procedures.createCaller>;
  /** How long to wait for a run. */
  waitSeconds: number;
  /** Absent unless the client asked for progress. */
  report?: (progress: { progress: number; total: number; message: string }) => Promise<void>;
}

export interface McpTool {
  listing: Tool;
  /** It is offered to a token that has this scope. */
  scope: TokenScope;
  run(call: ToolCall, args: unknown): Promise<CallToolResult>;
}

interface ToolDefinition<T> extends Pick<McpTool, "scope"> {
  name: string;
  description: string;
  readOnly: boolean;
  input: z.ZodType<T>;
  run(call: ToolCall, input: T): Promise<CallToolResult>;
}

export function mcpTool<T>({ name, description, readOnly, input, scope, run }: ToolDefinition<T>): McpTool {
  const { properties = {}, required } = z.toJSONSchema(input, { io: "input" });
  const described = Object.entries(properties).map(([key, schema]) => [key, typeof schema === "object" ? schema : {}]);
  return {
    scope,
    listing: {
      name,
      description,
      inputSchema: { type: "object", properties: Object.fromEntries(described), required },
      annotations: { readOnlyHint: readOnly, openWorldHint: false },
    },
    run(call, args): Promise<CallToolResult> {
      const parsed = input.safeParse(args);
      if (parsed.success) return run(call, parsed.data);
      const issues = parsed.error.issues.map(({ path, message }) => ({ path: formatPath(path), message }));
      throw new Refusal("invalid", "The arguments are not valid.", issues);
    },
  };
}

/** For what a tool does in place of a plain route. A procedure asks for itself. */
export async function requireReach({ ctx }: ToolCall, rule: TokenRule, input?: object): Promise<void> {
  const refusal = await tokenRefusal(ctx.db, ctx.actor, rule, input);
  if (refusal) throw refusal;
}

export function jsonResult(value: unknown): CallToolResult {
  return { content: [{ type: "text", text: stringifyJson(value) }] };
}
