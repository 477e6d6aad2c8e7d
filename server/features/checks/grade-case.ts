import type { DataType } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Check } from "../../../shared/app/example.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { sourceType } from "../../../shared/app/port-types.ts";
import { parseFrom } from "../../../shared/app/stage.ts";
import { ROW, ROW_COUNT } from "../../../shared/app/stage-scope.ts";
import { variablesOfApp } from "../../../shared/app/variable-reads.ts";
import { obstacleOf, type Verdict } from "../../../shared/checks/check-run.ts";
import { isRecord, type Json, sameJson, stringifyJson } from "../../../shared/json.ts";
import { conditionReferences, describeValues, evaluateCondition } from "../../../shared/language/condition.ts";
import type { Scope } from "../../../shared/language/values.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import type { Result } from "../../../shared/result.ts";
import { shorten } from "../../../shared/service-reply.ts";
import { quote } from "../../../shared/table/issue-list.ts";
import { readNamedColumns } from "../../../shared/table/operations/for-rows.ts";
import { mapInSteps } from "../../../shared/table/steps.ts";
import { writeCsvRow } from "../../../shared/table/stored-csv.ts";
import type { Table } from "../../../shared/table/table.ts";
import { tableFromText } from "../../../shared/table/table-from-text.ts";
import {
  joinReads,
  missingVariables,
  noSuchVariable,
  readsAny,
  readsInPaths,
  VARS,
  type Variables,
} from "../../../shared/variables.ts";
import type { Models } from "../../agent/index.ts";
import { type ArtifactRow, findArtifacts, loadStages, skippedFailures } from "../../kernel/index.ts";
import { type Content, contentToText, contentToValue, loadContent } from "../../platform/content/index.ts";
import { isConnectionLoss } from "../../platform/db/index.ts";
import { fingerprint, inTurns } from "../../platform/json/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { variableResources } from "../reruns/index.ts";
import { requireRun } from "../runs/index.ts";
import { variableSource } from "../variables/index.ts";
import { CHECK_RUN_ENDED, endCase, noteUses, type Outcome, unjudgedOutcome } from "./advance-check-run.ts";
import { type CheckedRun, whyEmpty, whyMissing } from "./missing-artifact.ts";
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
  const definition = await runDefinition(db, run);
  const variables = await variablesOfCase(grader, row, definition);
  if (run.error) return unjudgedOutcome(row, run.error.message);
  const stages = new Map((await loadStages(db, run.id)).map((stage) => [stage.stage_id, stage]));
  const checked = { definition, stages };
  const outputs = await findArtifacts(db, { run_id: run.id, role: "output" });
  const verdicts: Verdict[] = [];
  for (const check of row.example.checks) {
    const artifact = outputs.find(({ stage_id, def_id }) => `${stage_id}.${def_id}` === check.artifact);
    verdicts.push({ ...check, ...(await judge(grader, checked, check, artifact, variables)) });
  }
  return {
    verdicts,
    obstacle: verdicts.some(({ could_not_run }) => could_not_run) ? "grading" : undefined,
    outputs_hash: fingerprint(outputs.map(({ blob_hash }) => blob_hash).toSorted()),
  };
}

/** Those of its run, and any more that its conditions name. They are noted, so that a change to one outdates the result. */
async function variablesOfCase({ db, run }: Grader, row: CaseRow, definition: AppDefinition): Promise<Variables> {
  const named = row.example.checks.flatMap(({ kind, value }) => {
    const references = kind === "condition" ? conditionReferences(String(value)) : undefined;
    return references?.ok ? references.value.map(({ path }) => path) : [];
  });
  const kept = { names: Object.keys(run.vars ?? {}), readsAll: false };
  const reads = joinReads([readsInPaths(named), variablesOfApp(definition), kept]);
  const variables = readsAny(reads) ? await variableSource(db, run.vars)() : {};
  await noteUses(db, row, variableResources(variables, reads));
  return variables;
}

async function judge(
  grader: Grader,
  checked: CheckedRun,
  check: Check,
  artifact: ArtifactRow | undefined,
  variables: Variables,
): Promise<Pick<Verdict, "passed" | "could_not_run" | "reason" | "model_graded">> {
  const { input } = grader.run;
  const { definition } = checked;
  const type = sourceType(definition, check.artifact);
  if (!type || !artifact) {
    const reason = type ? whyMissing(checked, check.artifact) : "This version has no such artifact.";
    return { passed: false, reason, model_graded: false };
  }
  const content = await loadContent(grader.db, artifact);
  if (check.kind === "rubric") {
    const { fieldsById } = graphOf(definition);
    const form = Object.fromEntries(Object.entries(input).filter(([id]) => fieldsById.get(id)?.type !== "file"));
    const grading = { rubric: String(check.value), name: artifact.def_id, content, form };
    const grade = await gradeOnce(grader, grading, artifact.blob_hash);
    return grade.model_graded ? grade : { ...grade, could_not_run: true };
  }
  const fault = await faultOf(check, { content, type, input, variables, now: grader.run.ended_at?.getTime() });
  const reason = fault === undefined ? "" : [fault, whyEmpty(checked, check.artifact) ?? []].flat().join(" ");
  return { passed: fault === undefined, reason, model_graded: false };
}

interface Judged {
  content: Content;
  type: DataType;
  input: FormInput;
  variables: Variables;
  /** When the run ended, which is a condition's `now()`. */
  now?: number;
}

const NO_TEXT = "It is not text. Check it with a rubric or a condition.";

/** Why a check that needs no model fails. Nothing when it passes. */
export async function faultOf(
  { kind, value, artifact }: Omit<Check, "uid">,
  judged: Judged,
): Promise<string | undefined> {
  if (kind === "condition") return conditionFault(String(value), parseFrom(artifact).output, judged);
  if (kind === "equals") return difference(value, judged);
  const text = contentToText(judged.content);
  if (text === undefined) return NO_TEXT;
  const part = asText(value);
  const isThere = [text, ...unescapedTexts(judged.content)].some((whole) => unixLines(whole).includes(unixLines(part)));
  if (isThere === (kind === "contains")) return undefined;
  return `It ${isThere ? "contains" : "does not contain"} ${quote(part)}.`;
}

function asText(value: Json): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

function unixLines(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** CSV and JSON escape their quotes and line breaks, so the cells and strings are searched as well. */
function unescapedTexts(content: Content): string[] {
  const stringsIn = (value: unknown): string[] =>
    Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(stringsIn) : [String(value)];
  if (content.format === "json") return [stringifyJson(content.value), ...stringsIn(content.value)];
  return content.format === "csv" ? content.table.rows.flatMap((row) => row.filter((cell) => cell.includes('"'))) : [];
}

function difference(expected: Json, { content, type }: Judged): string | undefined {
  if (content.format === "json") {
    const parsed = typeof expected === "string" ? parseJson(expected) : undefined;
    const isSame = sameJson(content.value, expected) || (parsed?.ok && sameJson(content.value, parsed.value));
    return isSame ? undefined : `It is ${shorten(stringifyJson(content.value))}.`;
  }
  if (content.format === "csv") {
    const table = tableFromText(asText(expected), type.columns);
    return table.ok
      ? tableDifference(table.value, content.table)
      : `The expected table cannot be read. ${table.issues[0]?.message}`;
  }
  const text = contentToText(content);
  if (text === undefined) return NO_TEXT;
  return unixLines(text).trim() === unixLines(asText(expected)).trim() ? undefined : `It is “${shorten(text.trim())}”.`;
}

function tableDifference(expected: Table, { columns, rows }: Table): string | undefined {
  if (!sameJson(columns, expected.columns)) return `Its columns are ${shorten(columns.join(", "))}.`;
  const at = rows.slice(0, expected.rows.length).findIndex((row, index) => !sameJson(row, expected.rows[index]));
  if (at >= 0) return `Row ${at + 1} is “${shorten(writeCsvRow(rows[at] ?? []))}”.`;
  return rows.length === expected.rows.length
    ? undefined
    : `Its row count is ${rows.length}, not ${expected.rows.length}.`;
}

/** One that names `row` must hold for every row. An empty table is tried once with none, lest it pass for that alone. */
async function conditionFault(
  source: string,
  id: string,
  { content, type, input, variables, now }: Judged,
): Promise<string | undefined> {
  const references = conditionReferences(source);
  if (!references.ok) return `The condition cannot be read. ${references.issues[0]?.message}`;
  const paths = references.value.map(({ path }) => path);
  const value = contentToValue(content, type, id);
  const rows = content.format === "csv" && Array.isArray(value) ? value : undefined;
  const values = {
    [VARS]: variables,
    ...(isRecord(value) && value),
    ...(rows && { [ROW_COUNT]: rows.length }),
    input,
    [id]: value,
  };
  const [missing] = values[VARS] === variables ? missingVariables(variables, readsInPaths(paths)) : [];
  if (missing !== undefined) return `It cannot be decided. ${noSuchVariable(missing, variables)}`;
  if (content.format !== "csv" || !rows?.length || !paths.some(([head]) => head === ROW)) {
    const holds = evaluateCondition(source, { values, now });
    if (!holds.ok) return `It cannot be decided. ${holds.issues[0]?.message}`;
    return holds.value ? undefined : `It does not hold: ${valuesInWords(source, { values })}.`;
  }
  const columnOf = await inTurns(readNamedColumns(references.value, ROW, { ...content.table, declared: type.columns }));
  const scopeOf = (row: unknown): Scope => ({ values: { ...values, [ROW]: row }, columnOf, now });
  const verdicts = await inTurns(mapInSteps(rows, (row) => evaluateCondition(source, scopeOf(row))));
  const fails = (verdict: Result<boolean>): boolean => !(verdict.ok && verdict.value);
  const first = verdicts.findIndex(fails);
  const verdict = verdicts[first];
  if (!verdict) return undefined;
  const cause = verdict.ok ? `${valuesInWords(source, scopeOf(rows[first]))}.` : verdict.issues[0]?.message;
  return `It fails for ${verdicts.filter(fails).length} of ${rows.length} rows. In row ${first + 1}, ${cause}`;
}

function valuesInWords(source: string, scope: Scope): string {
  return describeValues(source, scope).join(", ") || "it names nothing";
}
