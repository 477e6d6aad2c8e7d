import { z } from "zod";
import { jsonValue } from "../../../shared/json.ts";
import {
  mcpToolSchema,
  ownSkillSchema,
  secretChangesSchema,
  textFileSchema,
} from "../../../shared/skills/own-skill.ts";
import { skillEntrySchema } from "../../../shared/skills/skill-entry.ts";
import { adminProcedure, memberProcedure, router } from "../../platform/rpc/index.ts";
import { readFolderTexts, requireUpload } from "../files/index.ts";
import { approveSkill, listServerTools, removeSkill, saveSkill, tryTool } from "./change-skills.ts";
import { listEntries } from "./editions.ts";
import { readSkillFiles } from "./read-skill-files.ts";
import { authorizedSkills, revokeAuthorization, startAuthorizing } from "./sign-ins.ts";

const byId = z.object({ id: z.string() });
const editSchema = z.object({ definition: ownSkillSchema, secrets: secretChangesSchema.default({}) });

export const skillsRouter = router({
  list: memberProcedure
    .meta({ rest: { method: "GET", path: "/api/skills", summary: "List the workspace's own skills" } })
    .output(z.array(skillEntrySchema))
    .query(({ ctx }) => listEntries(ctx)),

  save: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/skills", summary: "Add a skill, or change the one at `revision`" } })
    .input(editSchema.extend({ revision: z.string().optional() }))
    .output(skillEntrySchema.optional())
    .mutation(async ({ ctx, input }) => {
      await saveSkill(ctx, input);
      return (await listEntries(ctx, input.definition.id))[0];
    }),

  approve: adminProcedure
    .meta({ rest: { method: "POST", path: "/api/skills/:id/approve", summary: "Give a member's edition to the team" } })
    .input(byId.extend({ revision: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => approveSkill(ctx, input)),

  remove: memberProcedure
    .meta({ rest: { method: "DELETE", path: "/api/skills/:id", summary: "Remove a skill, or its unapproved edition" } })
    .input(byId.extend({ only_personal: z.boolean().default(false) }))
    .output(z.void())
    .mutation(({ ctx, input }) => removeSkill(ctx, input.id, input.only_personal)),

  readFiles: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/skills/read-files", summary: "Turn a SKILL.md into a definition" } })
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

  serverTools: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/skills/server-tools", summary: "List an MCP server's tools" } })
    .input(editSchema)
    .output(z.array(mcpToolSchema))
    .mutation(({ ctx, input }) => listServerTools(ctx, input, ctx.http.signal)),

  tryTool: memberProcedure
    .meta({
      rest: { method: "POST", path: "/api/skills/try", summary: "Call one tool of a skill that you are editing" },
    })
    .input(editSchema.extend({ tool: z.string(), arguments: z.record(z.string(), jsonValue).default({}) }))
    .output(z.object({ ok: z.boolean(), text: z.string() }))
    .mutation(({ ctx, input }) => tryTool(ctx, input, ctx.http.signal)),

  authorized: memberProcedure
    .meta({ rest: { method: "GET", path: "/api/skills/authorized", summary: "List the skills that you signed in to" } })
    .output(z.array(z.string()))
    .query(({ ctx }) => authorizedSkills(ctx)),

  authorize: memberProcedure
    .meta({
      rest: { method: "POST", path: "/api/skills/:id/authorization", summary: "Start signing in at its server" },
    })
    .input(byId)
    .output(z.object({ url: z.string() }))
    .mutation(({ ctx, input }) => startAuthorizing(ctx, input.id, ctx.http.origin)),

  revoke: memberProcedure
    .meta({ rest: { method: "DELETE", path: "/api/skills/:id/authorization", summary: "Revoke your sign-in" } })
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) => revokeAuthorization(ctx, input.id)),
});
