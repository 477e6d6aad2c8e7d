import { z } from "zod";
import type { Feature } from "../../platform/rpc/index.ts";
import {
  ADVANCE_CHECK_RUN,
  advanceCheckRun,
  GRADE_CHECK_CASE,
  queueGrading,
  runsToGrade,
} from "./advance-check-run.ts";
import { checksRouter } from "./checks-router.ts";
import { gradeCase } from "./grade-case.ts";
import { showGradingCost } from "./rubric.ts";
import { examplesRouter } from "./saved-examples.ts";

export { type CheckCase, checkCaseOfRun, findCheckedStage, noteUses } from "./advance-check-run.ts";
export { findRecordedReview } from "./recorded-reviews.ts";

const payloadSchema = z.object({ id: z.string() });

export const checksFeature = {
  topic: "Checks",
  otherTopics: { "Forks and templates": /proposals/, Runs: /outputs/ },
  routers: { checks: checksRouter, examples: examplesRouter },
  jobs: (services) => ({
    [ADVANCE_CHECK_RUN]: (payload) => advanceCheckRun(services, payloadSchema.parse(payload).id),
    [GRADE_CHECK_CASE]: (payload, { signal }) =>
      gradeCase(services, services.models, payloadSchema.parse(payload).id, signal),
  }),
  onCharged: showGradingCost,
  onRunEnded: queueGrading,
  runsInUse: runsToGrade,
} satisfies Feature;
