import type { Check } from "../app/example.ts";
import { sameJson } from "../json.ts";
import { addUsage, NO_USAGE, type Usage } from "../run/usage.ts";
import type { CheckResult, CheckRun, Verdict } from "./check-run.ts";

/** One example in one check run, over all its repeats. */
export interface Cell {
  status: CheckResult["status"];
  results: CheckResult[];
  passed: number;
  could_not_run: number;
  usage: Usage;
  mean_ms: number;
}

/** In the order that a grid shows them. */
const TRENDS = ["regressed", "failing", "unknown", "fixed", "changed", "steady"] as const;
export type Trend = (typeof TRENDS)[number];

export interface ComparedExample<E> {
  example: E;
  before: Cell | undefined;
  after: Cell | undefined;
  trend: Trend;
}

/** The first of these that any repeat has stands for all of them. */
const PRECEDENCE = ["running", "pending", "failed", "could_not_run", "cancelled", "passed"] as const;

function cellOf(run: CheckRun | null | undefined, uid: string): Cell | undefined {
  const results = run?.results.filter(({ example_uid }) => example_uid === uid) ?? [];
  const status = PRECEDENCE.find((candidate) => results.some((result) => result.status === candidate));
  if (!status) return undefined;
  const timed = results.filter(({ execution_id }) => execution_id !== null);
  return {
    status,
    results,
    passed: results.filter((result) => result.status === "passed").length,
    could_not_run: results.filter((result) => result.status === "could_not_run").length,
    usage: results.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    mean_ms: timed.reduce((sum, { duration_ms }) => sum + duration_ms / timed.length, 0),
  };
}

/** Not if the check has been edited since. A condition's text follows renames, so it may differ between versions. */
export function isAbout(verdict: Verdict, { uid, artifact, kind, value }: Check | Verdict): boolean {
  if (verdict.kind !== kind) return false;
  const sameValue = sameJson(verdict.value, value);
  return verdict.uid === uid ? sameValue || kind === "condition" : sameValue && verdict.artifact === artifact;
}

function gradedResults(cell: Cell | undefined): CheckResult[] {
  if (!cell || cell.status === "running" || cell.status === "pending") return [];
  return cell.results.filter(({ status }) => status !== "cancelled");
}

/** For each repeat that put it to the test, whether its run completed. */
function completions(results: CheckResult[]): boolean[] {
  return results.flatMap(({ status, error }) => (status === "could_not_run" && error ? [] : !error));
}

function marksOf(results: CheckResult[], check: Verdict): boolean[] {
  return results.flatMap(({ checks }) =>
    checks.filter((verdict) => !verdict.could_not_run && isAbout(verdict, check)).map(({ passed }) => passed),
  );
}

/** By the share of repeats that passed. What did not run on one side cannot be compared. */
function passesLess(before: boolean[], after: boolean[]): boolean {
  return after.filter(Boolean).length * before.length < before.filter(Boolean).length * after.length;
}

/** Each check is judged alone, so that one which mends cannot hide one which broke. */
function hasRegressed(before: CheckResult[], after: CheckResult[]): boolean {
  return (
    passesLess(completions(before), completions(after)) ||
    (after[0]?.checks ?? []).some((check) => passesLess(marksOf(before, check), marksOf(after, check)))
  );
}

function trendOf(before: Cell | undefined, after: Cell | undefined): Trend {
  if (hasRegressed(gradedResults(before), gradedResults(after))) return "regressed";
  if (after?.status === "failed") return "failing";
  if (after?.status === "could_not_run") return "unknown";
  if (after?.status !== "passed") return "steady";
  if (before?.status === "failed") return "fixed";
  if (before?.status !== "passed") return "steady";
  const known = new Set(before.results.map(({ outputs_hash }) => outputs_hash));
  return after.results.every(({ outputs_hash }) => known.has(outputs_hash)) ? "steady" : "changed";
}

/** Regressions first. Within a trend, the examples keep their order. */
export function compareResults<E extends { uid: string }>(
  examples: readonly E[],
  from: CheckRun | null | undefined,
  to: CheckRun | null | undefined,
): ComparedExample<E>[] {
  return examples
    .map((example) => {
      const [before, after] = [cellOf(from, example.uid), cellOf(to, example.uid)];
      return { example, before, after, trend: trendOf(before, after) };
    })
    .toSorted((a, b) => TRENDS.indexOf(a.trend) - TRENDS.indexOf(b.trend));
}
