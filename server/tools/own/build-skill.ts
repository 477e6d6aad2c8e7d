import { createHash } from "node:crypto";
import { z } from "zod";
import type { JsonObject } from "../../../shared/json.ts";
import type { OwnSkill, OwnTool } from "../../../shared/skills/own-skill.ts";
import type { Skill, Tool, ToolCall, ToolOutcome } from "../../kernel/index.ts";
import type { Sandbox } from "../../platform/sandbox/index.ts";
import { defineTool } from "../define-tool.ts";
import type { McpServers } from "../mcp/servers.ts";
import { signInKey } from "../mcp/sign-ins.ts";
import { callHttpTool } from "./http-tool.ts";
import { callScriptTool } from "./script-tool.ts";

/** What tools run on in this process. */
export interface ToolRuntime {
  sandbox: Sandbox;
  mcp: McpServers;
  allowHosts: readonly string[];
}

/** A skill that people wrote, from its definition. */
export function buildSkill(definition: OwnSkill, secrets: Record<string, string>, runtime: ToolRuntime): Skill {
  const { id, description, instructions, server, tools } = definition;
  const offered = tools.filter((tool) => tool.offered).map((tool) => buildTool(definition, tool, secrets, runtime));
  return {
    id,
    description,
    // Its secrets are left out: a new key for the same service changes nothing that the skill says or does.
    revision: createHash("sha256").update(JSON.stringify(definition)).digest("hex").slice(0, 40),
    ...(server?.transport === "http" &&
      server.auth === "oauth" && { personal: true, signInKey: signInKey(server.url) }),
    tools: instructions.trim() ? [instructionsTool(definition), ...offered] : offered,
  };
}

export function buildTool(skill: OwnSkill, tool: OwnTool, secrets: Record<string, string>, runtime: ToolRuntime): Tool {
  async function call(_: JsonObject, made: ToolCall): Promise<ToolOutcome> {
    switch (tool.kind) {
      case "http":
        return callHttpTool(skill.id, tool, secrets, runtime.allowHosts, made);
      case "mcp":
        if (!skill.server) return { status: "failed", message: `The skill ${skill.id} names no MCP server.` };
        return runtime.mcp.call({ skillId: skill.id, server: skill.server, secrets }, tool.remote_name, made);
      case "script": {
        const others = skill.tools.filter(({ kind }) => kind !== "script");
        const siblings = others.map((other) => buildTool(skill, other, secrets, runtime));
        return callScriptTool(tool, siblings, runtime.sandbox, made);
      }
    }
  }
  const { name, description, parameters, effect } = tool;
  // A script reaches outside only through the skill's other tools.
  const isPure = skill.tools.every(({ kind }) => kind === "script");
  return defineTool({ name, description, parameters, effect, isPure, call });
}

export function instructionsToolName(skillId: string): string {
  return `open_${skillId.replaceAll("-", "_")}`.slice(0, 64);
}

/** A model reads only the description until it needs the rest. */
function instructionsTool({ id, description, instructions, references }: OwnSkill): Tool {
  const name = instructionsToolName(id);
  const paths = references.map(({ path }) => path).join(", ");
  const file = z.string().optional().describe("A file that the instructions point to. Leave it out at first.");
  const parameters: z.ZodType<{ file?: string }> = references.length > 0 ? z.object({ file }) : z.object({});
  return defineTool({
    name,
    description: `Opens the instructions of the skill ${id}: ${description}`,
    effect: "read",
    givesInstructions: true,
    isPure: true,
    parameters,
    async call({ file: asked }): Promise<ToolOutcome> {
      const path = asked?.replace(/^\.\//, "");
      if (!path || path === "SKILL.md") {
        return { status: "ok", value: paths ? `${instructions}\n\n[${name} also opens: ${paths}]` : instructions };
      }
      const found = references.find((reference) => reference.path === path);
      return found
        ? { status: "ok", value: found.text }
        : { status: "failed", message: `The skill has no file ${path}. It has: ${paths}.` };
    },
  });
}
