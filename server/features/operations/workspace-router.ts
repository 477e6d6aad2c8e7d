import { z } from "zod";
import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import { scriptStageSchema } from "../../../shared/kinds/script/script.ts";
import { memberRoute, publicRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { writeFault } from "./health.ts";

const languagesSchema = z.array(scriptStageSchema.shape.script_lang.unwrap());

const skillSchema = z.object({
  id: z.string(),
  description: z.string(),
  tools: z.array(z.object({ name: z.string(), description: z.string() })),
});

const capabilitiesSchema = z.object({
  script_langs: languagesSchema,
  skills: z.array(skillSchema.and(z.custom<SkillDescription>())),
});

const sandboxSchema = z.object({
  backend: z.enum(["bubblewrap", "unshare", "quickjs", "none"]),
  notes: z.array(z.string()),
  languages: languagesSchema,
});

export const workspaceRouter = router({
  health: publicRoute("GET", "/api/health", "Check that the server is up and its database takes writes")
    .output(z.object({ status: z.string() }))
    .query(async ({ ctx }) => {
      const fault = await writeFault(ctx);
      if (fault) throw new Refusal("unavailable", fault);
      return { status: "ok" };
    }),

  capabilities: memberRoute("GET", "/api/capabilities", "List the script languages and tools that a stage may use", {
    token: ["read", "any"],
  })
    .output(capabilitiesSchema)
    .query(({ ctx }) => ctx.capabilities),

  status: memberRoute("GET", "/api/status", "See how scripts are isolated", { token: ["read", "any"] })
    .output(z.object({ sandbox: sandboxSchema }))
    .query(({ ctx }) => ({ sandbox: ctx.sandbox.status })),
});
