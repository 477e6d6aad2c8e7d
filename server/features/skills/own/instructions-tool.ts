import { z } from "zod";
import type { OwnSkill } from "../../../../shared/skills/own-skill.ts";
import type { Tool, ToolOutcome } from "../../../kernel/tool.ts";
import { readingTool } from "../../../tools/built-in/reading-tool.ts";

export function instructionsToolName(skillId: string): string {
  return `open_${skillId.replaceAll("-", "_")}`.slice(0, 64);
}

/** A model reads only the description until it needs the rest. */
export function instructionsTool({ id, description, instructions, references }: OwnSkill): Tool {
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
