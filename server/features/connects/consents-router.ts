import { z } from "zod";
import { consentSchema, readinessSchema } from "../../../shared/connects/readiness.ts";
import { cancelRun } from "../../kernel/end-run.ts";
import { aboutApp, memberProcedure, router } from "../../platform/rpc/index.ts";
import { giveConsent, listConsents, readinessFor, withdrawConsent } from "./consent/consents.ts";

const subjectSchema = z.object({
  app_id: z.string(),
  version: z.int32().min(1).optional().describe("The current one when left out"),
  draft: z.boolean().optional().describe("The draft, as a test run would run it"),
});

export const consentsRouter = router({
  readiness: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: {
        method: "GET",
        path: "/api/apps/:app_id/connects",
        summary: "See which connects and what consent a run would need of you",
      },
    })
    .input(subjectSchema)
    .output(readinessSchema)
    .query(({ ctx, input }) => readinessFor(ctx, input)),

  give: memberProcedure
    .meta({ rest: { method: "PUT", path: "/api/consents/:app_id", summary: "Let an App use your connects" } })
    .input(subjectSchema.extend({ fingerprint: z.string().describe("From the consent that you were shown") }))
    .output(readinessSchema)
    .mutation(async ({ ctx, input }) => {
      await giveConsent(ctx, input, input.fingerprint);
      return readinessFor(ctx, input);
    }),

  list: memberProcedure
    .meta({ rest: { method: "GET", path: "/api/consents", summary: "List the Apps that may use your connects" } })
    .output(z.array(consentSchema))
    .query(({ ctx }) => listConsents(ctx)),

  withdraw: memberProcedure
    .meta({
      rest: {
        method: "DELETE",
        path: "/api/consents/:app_id",
        summary: "Stop an App from using your connects, and cancel your runs of it",
      },
    })
    .input(subjectSchema.pick({ app_id: true }))
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      for (const runId of await withdrawConsent(ctx, input.app_id)) await cancelRun(ctx.db, runId);
    }),
});
