import { z } from "zod";
import { typeOf } from "../../../shared/app/data-type.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import type { Issue } from "../../../shared/result.ts";
import { type Gate, runSchema } from "../../../shared/run/run.ts";
import {
  copyArtifact,
  findSimilarGates,
  type GateDecision,
  type GateRow,
  type NewArtifact,
} from "../../kernel/index.ts";
import { storeText } from "../../platform/content/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import {
  type Actor,
  aboutApp,
  invalidAt,
  memberRoute,
  pageInput,
  pageOf,
  Refusal,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import {
  gateDetailsSchema,
  listSimilarGates,
  MOST_SIMILAR,
  needsWriting,
  pendingGateSchema,
  pendingGates,
  type ReviewMaterial,
  readGate,
  reviewMaterial,
  similarGatesSchema,
} from "./gates.ts";
import { runAfterWaiting, waitShape } from "./read-run.ts";
import { aboutRun, isReviewer, requireGate, tokenMayAnswer, type Viewer } from "./run-access.ts";

const answerSchema = z.strictObject({
  id: z.string(),
  gate: z.string(),
  action: z.enum(["approved", "changes_requested", "rejected", "done", "retry"]),
  response: z.string().max(100_000).optional(),
  artifacts: z.record(z.string(), z.string()).optional().describe("Edited ports and written artifacts, as text by id"),
});
type Answer = z.output<typeof answerSchema>;

type Answerer = Pick<Services, "db" | "kernel"> & { actor: Actor };

const ACTIONS: Record<Gate["kind"], Answer["action"][]> = {
  review: ["approved", "rejected"],
  question: ["approved", "rejected"],
  approval: ["approved", "rejected"],
  unknown_outcome: ["done", "retry", "rejected"],
};

const similarAnswerSchema = answerSchema.omit({ artifacts: true }).extend({
  gates: z
    .array(z.string())
    .min(1)
    .max(MOST_SIMILAR)
    .describe("The ids of the listed gates that get this answer. No other is answered"),
});

const similarOutcomeSchema = z.object({
  answered: z.array(z.string()),
  skipped: z.array(z.string()).describe("Those that were no longer waiting"),
});

async function answerGate({ db, kernel, actor }: Answerer, answer: Answer): Promise<void> {
  const { gate, run, viewer } = await requireGate(db, actor, answer.id, answer.gate);
  requireRightToAnswer(viewer, gate, answer);
  if (gate.status !== "pending") throw alreadyClosed();
  const material = await reviewMaterial(db, run, gate);
  requireFitAction(gate, material, answer);
  const edits =
    answer.action === "approved" || answer.action === "changes_requested" ? await storeEdits(db, material, answer) : [];
  const closed = await kernel.answer(db, run.id, [{ id: gate.id, edits }], decisionOf(viewer, answer));
  if (closed.length === 0) throw alreadyClosed();
}

/** Gives one answer to the gates named. If any of them is not like `answer.gate`, none is answered. */
async function answerSimilarGates(
  { db, kernel, actor }: Answerer,
  answer: z.output<typeof similarAnswerSchema>,
): Promise<z.output<typeof similarOutcomeSchema>> {
  const { gate, run, viewer } = await requireGate(db, actor, answer.id, answer.gate);
  requireRightToAnswer(viewer, gate, answer);
  const material = await reviewMaterial(db, run, gate);
  if (needsWriting(gate, material))
    throw invalidAt("gate", "This needs something written, so it is answered on its own.");
  requireFitAction(gate, material, answer);
  const ids = [...new Set(answer.gates)];
  const gates = await findSimilarGates(db, { gate, run }, viewer.accounts, ids.map(storableText));
  if (gates.length < ids.length)
    throw invalidAt("gates", "Not all of these are like this gate and yours to answer, so none was answered.");

  const answered = new Set<string>();
  const pending = gates.filter(({ status }) => status === "pending");
  for (const runId of new Set(pending.map(({ run_id }) => run_id))) {
    const own = pending.filter(({ run_id }) => run_id === runId);
    for (const { id } of await kernel.answer(db, runId, own, decisionOf(viewer, answer))) answered.add(id);
  }
  if (answered.size === 0) throw alreadyClosed();
  return { answered: [...answered], skipped: ids.filter((id) => !answered.has(id)) };
}

function decisionOf({ name }: Actor, { action, response }: Answer): GateDecision {
  return { status: action, response, decidedBy: name };
}

function alreadyClosed(): Refusal {
  return new Refusal(
    "conflict",
    "This is no longer waiting: someone has answered it, it has expired, or its run has ended.",
  );
}

function requireRightToAnswer(viewer: Viewer, gate: GateRow, { action }: Answer): void {
  if (!isReviewer(viewer, gate))
    throw new Refusal("forbidden", "Only the reviewers that this stage names can answer it.");
  if (!tokenMayAnswer(viewer, gate, action)) {
    const decision = gate.kind === "approval" ? "Approving or declining a write" : "Sending a write again";
    throw new Refusal(
      "forbidden",
      `${decision} takes a person, or a token with the scope write. This token may only start runs and answer reviews and questions.`,
    );
  }
}

function requireFitAction(gate: GateRow, { loop }: ReviewMaterial, { action, response }: Answer): void {
  const actions = loop ? [...ACTIONS[gate.kind], "changes_requested"] : ACTIONS[gate.kind];
  if (!actions.includes(action)) throw invalidAt("action", `This gate takes one of: ${actions.join(", ")}.`);
  if (action === "changes_requested" && !response?.trim()) throw invalidAt("response", "Say what should change.");
  if (gate.kind === "question" && action === "approved" && !response?.trim())
    throw invalidAt("response", "Write an answer to the question.");
}

/** Checks every edit against its type, so that a bad one leaves the gate open. */
async function storeEdits(
  db: Db,
  { shown, writes }: ReviewMaterial,
  { action, artifacts: texts = {} }: Answer,
): Promise<NewArtifact[]> {
  const editable = new Map<string, ArtifactDef>(
    [...shown.map(({ def }) => def).filter((def) => !typeOf(def).multiple), ...writes].map((def) => [def.id, def]),
  );
  const issues: Issue[] = writes
    .filter(({ id }) => action === "approved" && !Object.hasOwn(texts, id))
    .map(({ id, title }) => ({ path: `artifacts.${id}`, message: `Write ${title ?? id} before you approve.` }));
  const edits: NewArtifact[] = [];
  for (const [id, text] of Object.entries(texts)) {
    const path = `artifacts.${id}`;
    const def = editable.get(id);
    const content = def && (await storeText(db, text, def));
    if (!content)
      issues.push({
        path,
        message: `This gate has no ${id}. It has: ${[...editable.keys()].join(", ") || "nothing to edit"}.`,
      });
    else if (content.ok) edits.push(copyArtifact(content.value, def));
    else issues.push(...content.issues.map(({ message }) => ({ path, message })));
  }
  if (issues.length > 0)
    throw new Refusal(
      "invalid",
      `This cannot be ${action === "approved" ? "approved" : "sent back"} as it stands. The gate is still open.`,
      issues,
    );
  return edits;
}

const GATE = "/api/app-executions/:id/gates/:gate";

export const gatesRouter = router({
  pending: memberRoute("GET", "/api/app-executions/pending-gates", "List the gates that wait for you", {
    token: ["read", aboutApp("app_id")],
    paged: true,
  })
    .input(
      z
        .object({
          app_id: z.string().optional(),
          one_per_list: z
            .boolean()
            .optional()
            .describe("Of a review that each item of a group comes to, only the first gate"),
          ...pageInput,
        })
        .prefault({}),
    )
    .output(pageOf(pendingGateSchema))
    .query(({ ctx, input }) => pendingGates(ctx.db, ctx.actor, input)),

  get: memberRoute("GET", GATE, "Read a gate and what is wired into it", { token: ["read", aboutRun("id")] })
    .input(z.object({ id: z.string(), gate: z.string() }))
    .output(gateDetailsSchema)
    .query(({ ctx, input }) => readGate(ctx.db, ctx.actor, input.id, input.gate)),

  answer: memberRoute("POST", GATE, "Answer a gate", {
    // An answer that lets a write go out needs `write`, which only the gate can tell.
    token: ["run", aboutRun("id")],
    largeBody: true,
  })
    .input(answerSchema.extend(waitShape))
    .output(runSchema)
    .mutation(async ({ ctx, input }) => {
      await answerGate(ctx, input);
      return runAfterWaiting(ctx, input.id, input.wait);
    }),

  similar: memberRoute("GET", `${GATE}/similar`, "List the gates that can be answered together with one", {
    token: ["read", aboutRun("id")],
  })
    .input(z.object({ id: z.string(), gate: z.string() }))
    .output(similarGatesSchema)
    .query(({ ctx, input }) => listSimilarGates(ctx.db, ctx.actor, input.id, input.gate)),

  answerSimilar: memberRoute("POST", `${GATE}/similar`, "Give similar gates one answer", {
    token: ["run", aboutRun("id")],
  })
    .input(similarAnswerSchema)
    .output(similarOutcomeSchema)
    .mutation(({ ctx, input }) => answerSimilarGates(ctx, input)),
});
