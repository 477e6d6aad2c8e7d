import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Json } from "../../../shared/json.ts";
import { mcpToolSchema, type ToolOfKind } from "../../../shared/skills/own-skill.ts";

const LONGEST_NAME = 60;

/** A server's tools as a skill keeps them. Each name starts with the skill's, since many servers have a `search`. */
export function describeListed(skillId: string, listed: Json): ToolOfKind<"mcp">[] {
  const prefix = skillId.replaceAll("-", "_").replace(/^\d/, "mcp_$&").slice(0, 24);
  const taken = new Set<string>();
  return z
    .array(ToolSchema)
    .parse(listed)
    .filter(({ execution }) => execution?.taskSupport !== "required")
    .map(({ name: remote_name, title, description, inputSchema, annotations }) => {
      const own = remote_name.replace(/\W+/g, "_");
      const stem = (own.startsWith(`${prefix}_`) ? own : `${prefix}_${own}`).slice(0, LONGEST_NAME);
      let name = stem;
      for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
      taken.add(name);
      return mcpToolSchema.parse({
        kind: "mcp",
        name,
        remote_name,
        description: (description ?? title ?? "").slice(0, 20_000),
        // Some model servers refuse an object's schema that has no properties.
        parameters: { properties: {}, ...inputSchema },
        says_read_only: annotations?.readOnlyHint === true,
      });
    });
}
