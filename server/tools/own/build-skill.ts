import { createHash } from "node:crypto";
import { z } from "zod";
import type { OwnSkill, OwnTool } from "../../../shared/skills/own-skill.ts";
import type { Workshop } from "../../features/skills/workshop.ts";
import type { Skill, Tool, ToolCall, ToolOutcome } from "../../kernel/tool.ts";
import { readingTool } from "../define-tool.ts";
import { signInKey } from "../mcp/sign-ins.ts";
import { callHttpTool } from "./http-tool.ts";
import { callScriptTool } from "./script-tool.ts";

export function buildSkill(definition: OwnSkill, secrets: Record<string, string>, workshop: Workshop): Skill {
  const { id, description, instructions, server, tools } = definition;
  const offered = tools.filter((tool) => tool.offered).map((tool) => buildTool(definition, tool, secrets, workshop));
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

export function buildTool(skill: OwnSkill, tool: OwnTool, secrets: Record<string, string>, workshop: Workshop): Tool {
  async function call(made: ToolCall): Promise<ToolOutcome> {
    switch (tool.kind) {
      case "http":
        return callHttpTool(skill.id, tool, secrets, workshop.allowHosts, made);
      case "mcp":
        if (!skill.server) return { status: "failed", message: `The skill ${skill.id} names no MCP server.` };
        return workshop.mcp.call({ skillId: skill.id, server: skill.server, secrets }, tool.remote_name, made);
      case "script": {
        const others = skill.tools.filter(({ kind }) => kind !== "script");
        const siblings = others.map((other) => buildTool(skill, other, secrets, workshop));
        return callScriptTool(tool, siblings, workshop.sandbox, made);
      }
    }
  }
  const { name, description, parameters, effect } = tool;
  // A script reaches outside only through the skill's other tools.
  const isPure = skill.tools.every(({ kind }) => kind === "script");
  // The effect is the skill's word alone: a stage's `idempotent` knows nothing about this service.
  return { name, description, parameters, declaredEffect: effect, effect: () => effect, isPure, call };
}

export function instructionsToolName(skillId: string): string {
  return `open_${skillId.replaceAll("-", "_")}`.slice(0, 64);
}

/** A model reads only the description until it needs the rest. */
function instructionsTool({ id, description, instructions, references }: OwnSkill): Tool {
  const name = instructionsToolName(id);
  const paths = references.map(({ path }) => path).join(", ");
  const file = z.string().optional().describe("A file that the instructions point to. Leave it out at first.");
  const tool = readingTool<{ file?: string }>({
    name,
    description: `Opens the instructions of the skill ${id}: ${description}`,
    arguments: references.length > 0 ? z.object({ file }) : z.object({}),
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
  return { ...tool, givesInstructions: true, isPure: true };
}
