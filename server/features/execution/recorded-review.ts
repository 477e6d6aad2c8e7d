import { z } from "zod";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { itemType } from "../../kernel/item-types.ts";
import { requireFit } from "../../kernel/require-fit.ts";
import { readContent } from "../../kernel/run-artifacts.ts";
import { updateStage } from "../../kernel/run-change.ts";
import type { StageOutputs } from "../../kernel/stage-context.ts";
import { WHOLE_STAGE } from "../../kernel/tables.ts";
import type { Attempt } from "../../kernel/unit.ts";
import { conform } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type CheckCase, findRecordedReview } from "../checks/checked-runs.ts";

interface Decision {
  edits: StageOutputs;
  response: string | null;
}

/** A check waits for nobody: its review is approved as its example recorded, or else as it stands. */
export async function approveForCheck(attempt: Attempt, check: CheckCase, message: string): Promise<StageOutputs> {
  const { hold } = attempt.shift;
  const { stage } = attempt.unit;
  const exampleId = hold.run.parent_run_id === null ? check.saved_example_id : null;
  const recorded = exampleId === null ? undefined : await hold.read((db) => recordedDecision(db, attempt, exampleId));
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
    async alongside(change): Promise<void> {
      if (recorded?.response) await updateStage(change, stage.id, { response: recorded.response });
    },
  }));
  return edits;
}

async function recordedDecision(db: Db, { shift, unit }: Attempt, example_id: string): Promise<Decision | undefined> {
  const { stage, item } = unit;
  const review = await findRecordedReview(db, { example_id, stage_uid: stage.uid, item });
  if (!review) return undefined;
  const edits: StageOutputs = {};
  for (const def of outputsOf(shift.definition, stage)) {
    const file = review.files.find(({ def_uid }) => def_uid === def.uid);
    // The example's run may have come down another branch, and an edit of what did not arrive must not go on.
    const didNotArrive = stage.artifact_inputs.some(({ id }) => id === def.id) && !Object.hasOwn(unit.ports, def.id);
    if (!file || didNotArrive) continue;
    const isPart = item !== WHOLE_STAGE && (def.id === stage.for_each?.over || !Object.hasOwn(unit.ports, def.id));
    const problem = `The example's recorded edit of ${def.id} no longer fits. Save a newer run as the example.`;
    edits[def.id] = requireFit(await conform(await readContent(db, file), isPart ? itemType(def) : def), problem);
  }
  return { edits, response: review.response };
}
