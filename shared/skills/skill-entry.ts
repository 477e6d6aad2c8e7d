import { z } from "zod";
import { type McpServer, type OwnSkill, ownSkillSchema } from "./own-skill.ts";

const editionSchema = z.object({
  definition: ownSkillSchema,
  secret_names: z.array(z.string()),
  secrets_lost: z
    .boolean()
    .describe("They were not restored from a backup, or went with a removed member, and must be entered again"),
  /** Changes with every save. */
  revision: z.string(),
  saved_at: z.string(),
});
export type Edition = z.output<typeof editionSchema>;

/** One of the workspace's own skills, as one person may see it. */
export const skillEntrySchema = z.object({
  id: z.string(),
  author: z.object({ id: z.string(), name: z.string() }),
  /** What everyone's runs use. */
  team: editionSchema.nullable(),
  /** What a member saved, which only their own runs use until an admin approves it. They and admins see it. */
  personal: editionSchema.nullable(),
  /** The edition that a save by this person replaces, or null if they may not edit. */
  edits: z.enum(["team", "personal"]).nullable(),
});
export type SkillEntry = z.output<typeof skillEntrySchema>;

/** The origin of an HTTP tool's address, unless an argument could change it. */
export function fixedOrigin(urlTemplate: string): string | undefined {
  const start = /^https?:\/\/[^/?#\\{}@\s]+(?=$|[/?])/i.exec(urlTemplate)?.[0];
  return start !== undefined && URL.canParse(start) ? new URL(start).origin : undefined;
}

export function serverAddress(server: McpServer): string {
  return server.transport === "http" ? server.url : [server.command, ...server.args].join(" ");
}

/** Everywhere that a skill's calls, and so its secrets, can go. */
export function destinationsOf({ tools, server }: Pick<OwnSkill, "tools" | "server">): string[] {
  const origins = tools.flatMap((tool) => (tool.kind === "http" && fixedOrigin(tool.url)) || []);
  return [...new Set([...(server ? [serverAddress(server)] : []), ...origins])];
}
