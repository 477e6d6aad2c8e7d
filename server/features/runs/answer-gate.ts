import { z } from "zod";
import { typeOf } from "../../../shared/app/port-types.ts";
import type { ArtifactDef } from "../../../shared/app/stage-base.ts";
import type { Issue } from "../../../shared/result.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { closeGate } from "../../kernel/gates.ts";
import { type Deposit, redeposit, shelve } from "../../kernel/run-artifacts.ts";
import { changeRun, updateStage } from "../../kernel/run-change.ts";
import type { GateRow, RunRow } from "../../kernel/tables.ts";
import { stopRunAt } from "../../kernel/unknown-outcome.ts";
import { storeText } from "../../platform/content/store-text.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { reviewMaterial } from "./gates.ts";
import { isReviewer, requireGate, tokenMayAnswer } from "./run-access.ts";

export const answerSchema = z.strictObject({
  id: z.string(),
  gate: z.string(),
  action: z.enum(["approved", "rejected", "done", "retry"]),
  response: z.string().max(100_000).optional(),
  artifacts: z.record(z.string(), z.string()).optional().describe("Edited ports and written artifacts, as text by id"),
});
type Answer = z.output<typeof answerSchema>;

const ACTIONS: Record<Gate["kind"], Answer["action"][]> = {
  review: ["approved", "rejected"],
  question: ["approved", "rejected"],
  approval: ["approved", "rejected"],
  unknown_outcome: ["done", "retry", "rejected"],
};

export async function answerGate(db: Db, actor: Actor, answer: Answer): Promise<void> {
  const { gate, run } = await requireGate(db, actor, answer.id, answer.gate);
  requireFitAnswer(actor, gate, answer);
  const edits = answer.action === "approved" ? await depositEdits(db, run, gate, answer.artifacts ?? {}) : [];
  await changeRun(db, run.id, async (change) => {
    const closed = await closeGate(change, gate.id, {
      status: answer.action,
      response: answer.response,
      decidedBy: actor.name,
    });
    if (!closed) throw alreadyClosed();
    const { run_id, stage_id, item, id, response } = closed;
    await shelve(change.db, { run_id, stage_id, item, role: "edit", gate_id: id }, edits);
    if (gate.kind === "review" && response) await updateStage(change, stage_id, { response });
    if (gate.kind === "unknown_outcome" && answer.action === "rejected") await stopRunAt(change, closed);
  });
}

function alreadyClosed(): Refusal {
  return new Refusal(
    "conflict",
    "This is no longer waiting: someone has answered it, it has expired, or its run has ended.",
  );
}

function requireFitAnswer(actor: Actor, gate: GateRow, { action, response }: Answer): void {
  if (!isReviewer(actor, gate))
    throw new Refusal("forbidden", "Only the reviewers that this stage names can answer it.");
  if (!tokenMayAnswer(actor, gate, action)) {
    const decision = gate.kind === "approval" ? "Approving or declining a write" : "Sending a write again";
    throw new Refusal(
      "forbidden",
      `${decision} takes a person, or a token with the scope write. This token may only start runs and answer reviews and questions.`,
    );
  }
  if (gate.status !== "pending") throw alreadyClosed();
  const refuse = (path: string, message: string): Refusal => new Refusal("invalid", message, [{ path, message }]);
  if (!ACTIONS[gate.kind].includes(action))
    throw refuse("action", `This gate takes one of: ${ACTIONS[gate.kind].join(", ")}.`);
  if (gate.kind === "question" && action === "approved" && !response?.trim())
    throw refuse("response", "Write an answer to the question.");
}

/** Checks every edit against its type, so that a bad one leaves the gate open. */
async function depositEdits(db: Db, run: RunRow, gate: GateRow, texts: Record<string, string>): Promise<Deposit[]> {
  const { shown, writes } = await reviewMaterial(db, run, gate);
  const editable = new Map<string, ArtifactDef>(
    [...shown.map(({ def }) => def).filter((def) => !typeOf(def).multiple), ...writes].map((def) => [def.id, def]),
  );
  const issues: Issue[] = writes
    .filter(({ id }) => !Object.hasOwn(texts, id))
    .map(({ id, title }) => ({ path: `artifacts.${id}`, message: `Write ${title ?? id} before you approve.` }));
  const edits: Deposit[] = [];
  for (const [id, text] of Object.entries(texts)) {
    const path = `artifacts.${id}`;
    const def = editable.get(id);
    const content = def && (await storeText(db, text, def));
    if (!content)
      issues.push({
        path,
        message: `This gate has no ${id}. It has: ${[...editable.keys()].join(", ") || "nothing to edit"}.`,
      });
    else if (content.ok) edits.push(redeposit(content.value, def));
    else issues.push(...content.issues.map(({ message }) => ({ path, message })));
  }
  if (issues.length > 0)
    throw new Refusal("invalid", "This cannot be approved as it stands. The gate is still open.", issues);
  return edits;
}
