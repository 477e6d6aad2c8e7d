import { z } from "zod";
import { runSchema } from "../../../shared/run/run.ts";
import { aboutApp, memberProcedure, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import {
  answerGate,
  answerSchema,
  answerSimilarGates,
  similarAnswerSchema,
  similarOutcomeSchema,
} from "./answer-gate.ts";
import {
  gateDetailsSchema,
  listSimilarGates,
  pendingGateSchema,
  pendingGates,
  readGate,
  similarGatesSchema,
} from "./gates.ts";
import { aboutRun } from "./run-access.ts";
import { runAfterWaiting, waitShape } from "./run-after-waiting.ts";

const GATE = "/api/app-executions/:id/gates/:gate";

export const gatesRouter = router({
  pending: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: {
        method: "GET",
        path: "/api/app-executions/pending-gates",
        paged: true,
        summary: "List the gates that wait for you",
      },
    })
    .input(z.object({ app_id: z.string().optional(), ...pageInput }).prefault({}))
    .output(pageOf(pendingGateSchema))
    .query(({ ctx, input }) => pendingGates(ctx.db, ctx.actor, input)),

  get: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: GATE, summary: "Read a gate and what is wired into it" },
    })
    .input(z.object({ id: z.string(), gate: z.string() }))
    .output(gateDetailsSchema)
    .query(({ ctx, input }) => readGate(ctx.db, ctx.actor, input.id, input.gate)),

  answer: memberProcedure
    .meta({
      // An answer that lets a write go out needs `write`, which only the gate can tell.
      token: ["run", aboutRun("id")],
      rest: { method: "POST", path: GATE, summary: "Answer a gate" },
      largeBody: true,
    })
    .input(answerSchema.extend(waitShape))
    .output(runSchema)
    .mutation(async ({ ctx, input }) => {
      await answerGate(ctx, input);
      return runAfterWaiting(ctx, input.id, input.wait);
    }),

  similar: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: {
        method: "GET",
        path: `${GATE}/similar`,
        summary: "List the gates that can be answered together with one",
      },
    })
    .input(z.object({ id: z.string(), gate: z.string() }))
    .output(similarGatesSchema)
    .query(({ ctx, input }) => listSimilarGates(ctx.db, ctx.actor, input.id, input.gate)),

  answerSimilar: memberProcedure
    .meta({
      token: ["run", aboutRun("id")],
      rest: { method: "POST", path: `${GATE}/similar`, summary: "Give similar gates one answer" },
    })
    .input(similarAnswerSchema)
    .output(similarOutcomeSchema)
    .mutation(({ ctx, input }) => answerSimilarGates(ctx, input)),
});
