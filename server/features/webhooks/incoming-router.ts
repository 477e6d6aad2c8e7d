import { z } from "zod";
import { runSchema } from "../../../shared/run/run.ts";
import { languagesIn } from "../../platform/content/index.ts";
import { storableText } from "../../platform/db/index.ts";
import { type Context, memberProcedure, publicProcedure, Refusal, router } from "../../platform/rpc/index.ts";
import { readRun, requireRun, waitForRun, waitShape } from "../runs/index.ts";
import { linkedResults } from "./artifact-links.ts";
import { findIncoming, INCOMING_PATH, incomingSchema, readIncoming, removeIncoming, saveIncoming } from "./incoming.ts";
import { noSuchAddress, receiveCall } from "./receive-call.ts";
import { resultSchema } from "./webhook-schemas.ts";

const MINE = "/api/apps/:app_id/incoming-webhook";
const byApp = z.object({ app_id: z.string() });

const callSchema = z.object({
  token: z.string(),
  input: z
    .unknown()
    .describe("The form's answers, by field id. A file field takes a link, or in a multipart form the file"),
  idempotency_key: z.string().min(1).max(255).transform(storableText).optional(),
  ...waitShape,
});
const calledSchema = runSchema.omit({ app_name: true, runner: true }).extend({ results: z.array(resultSchema) });

/** The caller may run the App but not read it, so they see none of its name, its goals and its gates. */
async function answerCall(ctx: Context, call: z.output<typeof callSchema>): Promise<z.input<typeof calledSchema>> {
  const { origin, signal } = ctx.http;
  const incoming = await findIncoming(ctx.db, call.token);
  if (!incoming) throw noSuchAddress();
  const { owner, runId } = await receiveCall(ctx, incoming, {
    body: call.input ?? {},
    key: call.idempotency_key,
    // Every browser names an origin in a POST, if only as "null".
    isFromPage: ctx.http.headers.has("origin"),
    languages: languagesIn(ctx.http.headers.get("accept-language") ?? undefined),
    signal,
  });
  await waitForRun(ctx, runId, call.wait);
  if (call.wait && !(await findIncoming(ctx.db, call.token))) {
    throw new Refusal(
      "not_found",
      "This address was replaced or turned off during the wait. The run was not cancelled.",
    );
  }
  const run = await readRun(ctx.db, owner, runId);
  const grant = { origin, webhookId: incoming.id, from: ctx.now() };
  return {
    ...run,
    stage_logs: run.stage_logs.map((log) => ({ ...log, goal_expanded: null })),
    gates: [],
    results: run.status === "completed" ? await linkedResults(ctx, grant, await requireRun(ctx.db, runId)) : [],
  };
}

export const incomingRouter = router({
  get: memberProcedure
    .meta({ rest: { method: "GET", path: MINE, summary: "Read your incoming webhook for an App" } })
    .input(byApp)
    .output(incomingSchema)
    .query(({ ctx, input }) => readIncoming(ctx, ctx.actor, input.app_id)),

  save: memberProcedure
    .meta({ rest: { method: "PUT", path: MINE, summary: "Turn your incoming webhook on, change it or replace it" } })
    .input(byApp.extend({ ignore_unknown_keys: z.boolean().optional(), replace: z.boolean().optional() }))
    .output(incomingSchema)
    .mutation(async ({ ctx, input }) => {
      await saveIncoming(ctx, ctx.actor, input);
      return readIncoming(ctx, ctx.actor, input.app_id);
    }),

  remove: memberProcedure
    .meta({ rest: { method: "DELETE", path: MINE, summary: "Turn your incoming webhook off" } })
    .input(byApp)
    .output(incomingSchema)
    .mutation(async ({ ctx, input }) => {
      await removeIncoming(ctx.db, ctx.actor, input.app_id);
      return readIncoming(ctx, ctx.actor, input.app_id);
    }),

  receive: publicProcedure
    .meta({
      rest: {
        method: "POST",
        path: `${INCOMING_PATH}:token`,
        status: 201,
        body: "input",
        takesForms: true,
        headers: { "Idempotency-Key": "idempotency_key" },
        summary: "Start a run by an incoming webhook",
      },
    })
    .input(callSchema)
    .output(calledSchema)
    .mutation(({ ctx, input }) => answerCall(ctx, input)),
});
