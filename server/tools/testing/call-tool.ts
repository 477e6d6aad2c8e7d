import { ok } from "node:assert";
import type { JsonObject } from "../../../shared/json.ts";
import type { TestServer } from "../../entry/http/testing/test-server.ts";
import type { Principal, ToolOutcome } from "../../kernel/tool.ts";

/** One call of a tool from the server's catalogue, without the cost of a run. */
export async function callTool(
  server: TestServer,
  name: string,
  args: JsonObject,
  who: Partial<Principal> = {},
): Promise<ToolOutcome> {
  const principal = { userId: null, runId: null, appId: null, privateHosts: true, ...who };
  const skills = await server.services.skills.list(principal.userId);
  const tool = skills.flatMap(({ tools }) => tools).find((candidate) => candidate.name === name);
  ok(tool, `There is no tool ${name}.`);
  return tool.call({
    arguments: args,
    key: "key-1",
    signal: new AbortController().signal,
    principal,
    ports: () => ({}),
  });
}
