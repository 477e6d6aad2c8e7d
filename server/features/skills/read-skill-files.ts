import { z } from "zod";
import { reasonOf } from "../../../shared/result.ts";
import { type OwnSkill, ownSkillSchema, type textFileSchema } from "../../../shared/skills/own-skill.ts";

import { Refusal } from "../../platform/rpc/index.ts";

const FRONT_MATTER = /^\uFEFF?\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)(.*)$/s;
const headSchema = z.object({ name: z.string(), description: z.string() });

/** A skill's folder in the SKILL.md format, as a definition. The other files in the folder become its references. */
export async function readSkillFiles(files: z.output<typeof textFileSchema>[]): Promise<OwnSkill> {
  const named = files.filter(({ path }) => /(?:^|\/)SKILL\.md$/i.test(path));
  const [main = files.length === 1 ? files[0] : undefined] = named.sort((a, b) => a.path.length - b.path.length);
  if (!main) throw new Refusal("invalid", "There is no SKILL.md among these files.");
  const [, yaml, body = ""] = FRONT_MATTER.exec(main.text) ?? [];
  const head = headSchema.safeParse(await parseYaml(yaml ?? "")).data;
  if (!head) {
    throw new Refusal("invalid", "A SKILL.md starts with a name and a description, between two lines of ---.");
  }
  const folder = main.path.slice(0, main.path.lastIndexOf("/") + 1);
  const references = files
    .filter((file) => file !== main && file.path.startsWith(folder))
    .map(({ path, text }) => ({ path: path.slice(folder.length), text }));
  const id = head.name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const skill = ownSkillSchema.safeParse({ id, description: head.description, instructions: body.trim(), references });
  if (skill.success) return skill.data;
  throw new Refusal("invalid", `This SKILL.md cannot be used. ${skill.error.issues[0]?.message}`);
}

async function parseYaml(text: string): Promise<unknown> {
  const { parse } = await import("yaml");
  try {
    return parse(text, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw new Refusal("invalid", `The top of this SKILL.md is not valid YAML: ${reasonOf(error).split("\n")[0]}`);
  }
}
