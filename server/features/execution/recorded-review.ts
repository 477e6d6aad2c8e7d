import { z } from "zod";
import { itemType } from "../../../shared/app/loop-items.ts";
import { ownOutputsOf } from "../../../shared/app/port-types.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { WHOLE_STAGE } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { shorten } from "../../../shared/service-reply.ts";
import { type Attempt, requireFit, type StageContext, type StageOutputs } from "../../kernel/index.ts";
import { conform, loadContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type CheckCase, findRecordedReview } from "../checks/index.ts";

interface Decision {
  edits: StageOutputs;
  response: string | null;
}

/** A check waits for nobody: a question fails its stage, and a review is approved as its example recorded, or else as it stands. */
export function withNobodyToAsk(context: StageContext, attempt: Attempt, check: CheckCase): StageContext {
  return {
    ...context,
    review: ({ message }) => approveForCheck(attempt, check, message),
    async ask(_name, question): Promise<string> {
      const asked = `${stageName(context.stage)} asked “${shorten(question)}”, and a check waits for nobody.`;
      throw new StageFailure("needs_person", `${asked} Give it the answer in the goal or the example.`);
    },
  };
}

async function approveForCheck(attempt: Attempt, check: CheckCase, message: string): Promise<StageOutputs> {
  const { run, lease, record, path } = attempt.stageRun;
  const { stage } = attempt.unit;
  const exampleId = run.parent_run_id === null ? check.saved_example_id : null;
  const recorded = exampleId === null ? undefined : await lease.read((db) => recordedDecision(db, attempt, exampleId));
  const edits = recorded?.edits ?? {};
  const unwritten = stage.artifact_defs.find(({ id }) => !Object.hasOwn(edits, id));
  if (unwritten) {
    throw new StageFailure(
      "needs_person",
      `${stageName(stage)} asks a person to write ${unwritten.id}, and a check waits for nobody. Save a run in which someone wrote it as an example.`,
    );
  }
  const text = recorded ? "Approved as recorded in the example." : "Approved as it stands, since this is a check.";
  await attempt.journal.step("review", z.null(), async () => ({
    value: null,
    trace: [
      { kind: "goal", text: message },
      { kind: "notice", level: "info", text },
    ],
    alongside(): void {
      if (recorded?.response) record.updateStage(path, { response: recorded.response }, { isShown: false });
    },
  }));
  return edits;
}

async function recordedDecision(
  db: Db,
  { stageRun, unit }: Attempt,
  example_id: string,
): Promise<Decision | undefined> {
  const { stage, item } = unit;
  const review = await findRecordedReview(db, { example_id, stage_uid: stage.uid, path: stageRun.path, item });
  if (!review) return undefined;
  const edits: StageOutputs = {};
  for (const def of ownOutputsOf(stageRun.definition, stage)) {
    const file = review.files.find(({ def_uid }) => def_uid === def.uid);
    // The example's run may have come down another branch, and an edit of what did not arrive must not go on.
    const didNotArrive = stage.artifact_inputs.some(({ id }) => id === def.id) && !Object.hasOwn(unit.ports, def.id);
    if (!file || didNotArrive) continue;
    const isPart = item !== WHOLE_STAGE && (def.id === stage.for_each?.over || !Object.hasOwn(unit.ports, def.id));
    const problem = `The example's recorded edit of ${def.id} no longer fits. Save a newer run as the example.`;
    edits[def.id] = requireFit(await conform(await loadContent(db, file), isPart ? itemType(def) : def), problem);
  }
  return { edits, response: review.response };
}
