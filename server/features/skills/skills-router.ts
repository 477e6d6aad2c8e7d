import { z } from "zod";
import { jsonValue } from "../../../shared/json.ts";
import { reasonOf } from "../../../shared/result.ts";
import {
  mcpToolSchema,
  type OwnSkill,
  ownSkillSchema,
  secretChangesSchema,
  textFileSchema,
} from "../../../shared/skills/own-skill.ts";
import { skillEntrySchema } from "../../../shared/skills/skill-entry.ts";
import { adminRoute, byId, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { readFolderTexts, requireUpload } from "../files/index.ts";
import { approveSkill, listServerTools, removeSkill, saveSkill, tryTool } from "./change-skills.ts";
import { listEntries } from "./editions.ts";
import { authorizedSkills, revokeAuthorization, startAuthorizing } from "./sign-ins.ts";

const FRONT_MATTER = /^\uFEFF?\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)(.*)$/s;
const headSchema = z.object({ name: z.string(), description: z.string() });

/** A skill's folder in the SKILL.md format, as a definition. The other files in the folder become its references. */
async function readSkillFiles(files: z.output<typeof textFileSchema>[]): Promise<OwnSkill> {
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

const editSchema = z.object({ definition: ownSkillSchema, secrets: secretChangesSchema.default({}) });

export const skillsRouter = router({
  list: memberRoute("GET", "/api/skills", "List the workspace's own skills")
    .output(z.array(skillEntrySchema))
    .query(({ ctx }) => listEntries(ctx)),

  save: memberRoute("POST", "/api/skills", "Add a skill, or change the one at `revision`")
    .input(editSchema.extend({ revision: z.string().optional() }))
    .output(skillEntrySchema.optional())
    .mutation(async ({ ctx, input }) => {
      await saveSkill(ctx, input);
      return (await listEntries(ctx, input.definition.id))[0];
    }),

  approve: adminRoute("POST", "/api/skills/:id/approve", "Give a member's edition to the team")
    .input(byId.extend({ revision: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => approveSkill(ctx, input)),

  remove: memberRoute("DELETE", "/api/skills/:id", "Remove a skill, or its unapproved edition")
    .input(byId.extend({ only_personal: z.boolean().default(false) }))
    .output(z.void())
    .mutation(({ ctx, input }) => removeSkill(ctx, input.id, input.only_personal)),

  readFiles: memberRoute("POST", "/api/skills/read-files", "Turn a SKILL.md into a definition")
    .input(
      z.object({
        files: z.array(textFileSchema).max(101).default([]),
        upload_ids: z.array(z.string()).max(101).default([]).describe("Uploads of such files, or of a zip of them"),
      }),
    )
    .output(ownSkillSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      const uploads = await Promise.all(input.upload_ids.map((id) => requireUpload(db, actor.id, id)));
      return readSkillFiles([...input.files, ...(await readFolderTexts(db, uploads))]);
    }),

  serverTools: memberRoute("POST", "/api/skills/server-tools", "List an MCP server's tools")
    .input(editSchema)
    .output(z.array(mcpToolSchema))
    .mutation(({ ctx, input }) => listServerTools(ctx, input, ctx.http.signal)),

  tryTool: memberRoute("POST", "/api/skills/try", "Call one tool of a skill that you are editing")
    .input(editSchema.extend({ tool: z.string(), arguments: z.record(z.string(), jsonValue).default({}) }))
    .output(z.object({ ok: z.boolean(), text: z.string() }))
    .mutation(({ ctx, input }) => tryTool(ctx, input, ctx.http.signal)),

  authorized: memberRoute("GET", "/api/skills/authorized", "List the skills that you signed in to")
    .output(z.array(z.string()))
    .query(({ ctx }) => authorizedSkills(ctx)),

  authorize: memberRoute("POST", "/api/skills/:id/authorization", "Start signing in at its server")
    .input(byId)
    .output(z.object({ url: z.string() }))
    .mutation(({ ctx, input }) => startAuthorizing(ctx, input.id, ctx.http.origin)),

  revoke: memberRoute("DELETE", "/api/skills/:id/authorization", "Revoke your sign-in")
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) => revokeAuthorization(ctx, input.id)),
});
