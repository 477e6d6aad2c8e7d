import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Check } from "../../../shared/app/example.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { sourceType } from "../../../shared/app/port-types.ts";
import { obstacleOf, type Verdict } from "../../../shared/checks/check-run.ts";
import type { Models } from "../../agent/index.ts";
import { type ArtifactRow, findArtifacts, readContent, skippedFailures } from "../../kernel/index.ts";
import { isConnectionLoss } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { requireRun } from "../runs/index.ts";
import { CHECK_RUN_ENDED, endCase, type Outcome, unjudgedOutcome } from "./advance-check-run.ts";
import { faultOf } from "./judge.ts";
import { type Grader, gradeOnce } from "./rubric.ts";
import type { CaseRow } from "./tables.ts";

/** Judges the checks of the case whose run has ended. `leaving` aborts when the worker stops. */
export async function gradeCase(
  services: Services,
  models: Models,
  runId: string,
  leaving: AbortSignal,
): Promise<void> {
  const { db, features, pubsub, log } = services;
  const row = await db
    .selectFrom("check_cases")
    .innerJoin("check_runs", "check_runs.id", "check_run_id")
    .selectAll("check_cases")
    .select("reuse")
    .where("run_id", "=", runId)
    .executeTakeFirst();
  if (row?.status !== "running") return;

  const cancelled = new AbortController();
  const stopListening = pubsub.subscribe(CHECK_RUN_ENDED, (id) => id === row.check_run_id && cancelled.abort());
  const signal = AbortSignal.any([leaving, cancelled.signal]);
  try {
    const grader = { db, features, models, caseId: row.id, run: await requireRun(db, runId), reuse: row.reuse, signal };
    await endCase(db, row, await outcomeOf(grader, row));
  } catch (error) {
    if (cancelled.signal.aborted) return;
    if (leaving.aborted || isConnectionLoss(error)) throw error;
    log.error({ err: error, run_id: runId }, "An example could not be graded");
    const reason = "A fault in Stagecraft kept it from being graded. The server's log has the details.";
    await endCase(db, row, unjudgedOutcome(row, reason, "fault"));
  } finally {
    stopListening();
  }
}

async function outcomeOf(grader: Grader, row: CaseRow): Promise<Outcome> {
  const { db, run } = grader;
  if (run.status === "cancelled") return unjudgedOutcome(row, "Its run was cancelled.", "cancelled");
  for (const error of run.error ? [run.error] : await skippedFailures(db, run.id)) {
    const obstacle = obstacleOf(error);
    if (obstacle) return unjudgedOutcome(row, error.message, obstacle);
  }
  if (run.error) return unjudgedOutcome(row, run.error.message);
  const definition = await runDefinition(db, run);
  const outputs = await findArtifacts(db, { run_id: run.id, role: "output" });
  const verdicts: Verdict[] = [];
  for (const check of row.example.checks) {
    const artifact = outputs.find(({ stage_id, def_id }) => `${stage_id}.${def_id}` === check.artifact);
    verdicts.push({ ...check, ...(await judge(grader, definition, check, artifact)) });
  }
  return {
    verdicts,
    obstacle: verdicts.some(({ could_not_run }) => could_not_run) ? "grading" : undefined,
    outputs_hash: fingerprint(outputs.map(({ blob_hash }) => blob_hash).toSorted()),
  };
}

async function judge(
  grader: Grader,
  definition: AppDefinition,
  check: Check,
  artifact: ArtifactRow | undefined,
): Promise<Pick<Verdict, "passed" | "could_not_run" | "reason" | "model_graded">> {
  const { input } = grader.run;
  const type = sourceType(definition, check.artifact);
  if (!type || !artifact) {
    const reason = type
      ? "It was not produced: its stage was skipped or failed."
      : "This version has no such artifact.";
    return { passed: false, reason, model_graded: false };
  }
  const content = await readContent(grader.db, artifact);
  if (check.kind === "rubric") {
    const { fieldsById } = graphOf(definition);
    const form = Object.fromEntries(Object.entries(input).filter(([id]) => fieldsById.get(id)?.type !== "file"));
    const grading = { rubric: String(check.value), name: artifact.def_id, content, form };
    const grade = await gradeOnce(grader, grading, artifact.blob_hash);
    return grade.model_graded ? grade : { ...grade, could_not_run: true };
  }
  const fault = await faultOf(check, { content, type, input });
  return { passed: fault === undefined, reason: fault ?? "", model_graded: false };
}
