import { z } from "zod";
import { checkSchema, exampleInputSchema } from "../../../shared/app/example.ts";
import { checkedEditionSchema } from "../../../shared/checks/check-run.ts";
import { dateRangeSchema } from "../../../shared/fields/date.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { aboutApp, memberProcedure, router } from "../../platform/rpc/index.ts";
import { exampleChoiceSchema, exampleChoices, fillForm, inputFromDraftForm } from "./example-form.ts";
import {
  audienceOf,
  deleteSavedExample,
  listSavedExamples,
  savedExampleSchema,
  saveExample,
  updateSavedExample,
} from "./saved-examples.ts";

const OF_APP = "/api/apps/:app_id/examples";
const ofApp = z.object({ app_id: z.string() });
const ofForm = ofApp.extend({ version: checkedEditionSchema });
const nameSchema = z.string().trim().min(1).max(LIMITS.exampleName);
const formSchema = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), dateRangeSchema]),
);

export const examplesRouter = router({
  save: memberProcedure
    .meta({
      rest: {
        method: "POST",
        path: "/api/app-executions/:execution_id/example",
        status: 201,
        summary: "Save a run as an example",
      },
    })
    .input(z.strictObject({ execution_id: z.string(), name: nameSchema, keep_reviews: z.boolean().default(true) }))
    .output(z.object({ id: z.string() }))
    .mutation(async ({ ctx, input }) => ({ id: await saveExample(ctx.db, ctx.actor, input) })),

  saved: memberProcedure
    .meta({ rest: { method: "GET", path: `${OF_APP}/saved`, summary: "List the examples that were saved from runs" } })
    .input(ofApp)
    .output(z.array(savedExampleSchema))
    .query(({ ctx, input }) => listSavedExamples(ctx.db, ctx.actor, input.app_id)),

  audience: memberProcedure
    .meta({ rest: { method: "GET", path: `${OF_APP}/audience`, summary: "Name those who see saved examples" } })
    .input(ofApp)
    .output(z.array(z.string()))
    .query(({ ctx, input }) => audienceOf(ctx.db, ctx.actor, input.app_id)),

  update: memberProcedure
    .meta({ rest: { method: "PUT", path: "/api/examples/:id", summary: "Set a saved example's name and checks" } })
    .input(
      z.strictObject({ id: z.string(), name: nameSchema, checks: z.array(checkSchema).max(LIMITS.checksInAnExample) }),
    )
    .output(z.void())
    .mutation(({ ctx, input }) => updateSavedExample(ctx.db, ctx.actor, input)),

  remove: memberProcedure
    .meta({
      rest: { method: "DELETE", path: "/api/examples/:id", summary: "Delete a saved example, and its check runs" },
    })
    .input(z.object({ id: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => deleteSavedExample(ctx, ctx.actor, input.id)),

  choices: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: { method: "GET", path: OF_APP, summary: "List the examples that can fill a version's form" },
    })
    .input(ofForm)
    .output(z.array(exampleChoiceSchema))
    .query(({ ctx, input }) => exampleChoices(ctx.db, ctx.actor, input)),

  fill: memberProcedure
    .meta({
      token: ["run", aboutApp("app_id")],
      rest: { method: "POST", path: `${OF_APP}/:uid/input`, summary: "Turn an example into input for a run" },
    })
    .input(ofForm.extend({ uid: z.string() }))
    .output(formSchema)
    .mutation(({ ctx, input }) => fillForm(ctx.db, ctx.actor, input)),

  fromForm: memberProcedure
    .meta({ rest: { method: "POST", path: `${OF_APP}/input`, summary: "Turn input for the draft into an example's" } })
    .input(ofApp.extend({ input: formSchema }))
    .output(exampleInputSchema)
    .mutation(({ ctx, input }) => inputFromDraftForm(ctx.db, ctx.actor, input.app_id, input.input)),
});
