import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  type ListToolsResult,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { describeIssue } from "../../../shared/result.ts";
import { covers, type TokenScope } from "../../../shared/team/token-scope.ts";
import { INTERNAL_ERROR, refusalFrom } from "../../platform/rpc/index.ts";
import { findAppTool, listAppTools } from "./app-tools.ts";
import { AUTHORING_TOOLS } from "./authoring-tools.ts";
import { RUN_TOOLS } from "./run-tools.ts";
import { type McpTool, procedures, type ToolCall } from "./tool.ts";

const INSTRUCTIONS =
  "Each tool whose name starts with run_ runs a Stagecraft App, and takes the App's form. A run that is still going, or that waits for a person, is collected later with get_run. Do not start it again.";

/** Answers one HTTP request, with a server made for it alone. */
export async function answerMcp(
  ctx: ToolCall["ctx"],
  waitSeconds: number,
  parsedBody: unknown,
): Promise<{ answer: Response; close(): void }> {
  const call = { ctx, api: procedures.createCaller(ctx), waitSeconds };
  const server = new Server(
    { name: "stagecraft", title: "Stagecraft", version: "1" },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
    listTools(call, params?.cursor).catch((error: unknown) => {
      throw new McpError(refusalFrom(error) ? ErrorCode.InvalidParams : ErrorCode.InternalError, explain(call, error));
    }),
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    const report: ToolCall["report"] =
      progressToken === undefined
        ? undefined
        : (progress) => sendNotification({ method: "notifications/progress", params: { progressToken, ...progress } });
    return callTool({ ...call, report }, params.name, params.arguments ?? {});
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  const request = new Request(`${ctx.http.origin}/mcp`, { method: "POST", headers: ctx.http.headers });
  return { answer: await transport.handleRequest(request, { parsedBody }), close: () => void server.close() };
}

function mayCall({ ctx }: ToolCall, scope: TokenScope): boolean {
  return covers(ctx.actor.token?.scope ?? "write", scope);
}

function fixedTools(call: ToolCall): McpTool[] {
  return [...RUN_TOOLS, ...AUTHORING_TOOLS].filter(({ scope }) => mayCall(call, scope));
}

async function listTools(call: ToolCall, cursor: string | undefined): Promise<ListToolsResult> {
  const fixed = cursor ? [] : fixedTools(call).map(({ listing }) => listing);
  if (!mayCall(call, "run")) return { tools: fixed };
  const { tools, nextCursor } = await listAppTools(call, cursor);
  return { tools: [...tools, ...fixed], nextCursor };
}

/** A refusal is a result, so that the model can read it and mend its call. */
async function callTool(call: ToolCall, name: string, args: Record<string, unknown>): Promise<CallToolResult> {
  try {
    const tool = fixedTools(call).find(({ listing }) => listing.name === name);
    return await (tool ? tool.run(call, args) : (await findAppTool(call, name))(args));
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: explain(call, error) }] };
  }
}

function explain({ ctx, report }: ToolCall, error: unknown): string {
  const refusal = refusalFrom(error);
  if (refusal) return [refusal.message, ...refusal.issues.map(describeIssue)].join("\n");
  // Progress cannot be sent to a client that has hung up, which is no fault.
  if (!(report && ctx.http.signal.aborted)) ctx.log.error({ err: error }, "An MCP request failed");
  return INTERNAL_ERROR;
}
