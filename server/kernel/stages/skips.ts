import { fieldName } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { passedPorts } from "../../../shared/app/port-types.ts";
import { FORM, parseAfter, parseFrom, type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { routesOf } from "../../../shared/kinds/registry.ts";
import { conditionReferences, describeValues, evaluateCondition } from "../../../shared/language/condition.ts";
import { parsed } from "../../../shared/language/syntax.ts";
import type { Scope } from "../../../shared/language/values.ts";
import { describeIssue } from "../../../shared/result.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { WHOLE_STAGE } from "../../../shared/run/path.ts";
import type { Skip } from "../../../shared/run/plan.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Iteration } from "../frames/iteration.ts";
import type { PortValue } from "./context.ts";
import type { StageRun } from "./stage-run.ts";

const MOST_SOURCES_NAMED = 20;

/** When it is, the trace is told why. The values go nowhere else, since a stage's log is shown to more people. */
export function isSkippedByCondition(stageRun: StageRun, ports: Record<string, PortValue>, scope: Scope): boolean {
  const { stage } = stageRun;
  const condition = stage.run_if;
  if (!condition || lacksAllThatItAsksOf(stage, condition, ports)) return false;
  if (decideCondition(condition, scope, `The condition of ${stageName(stage)}`)) return false;
  stageRun.trace(WHOLE_STAGE, { kind: "skipped", condition, reasons: describeValues(condition, scope) });
  return true;
}

/** Fails the stage where a value cannot be compared. `subject` names the condition. */
export function decideCondition(condition: string, scope: Scope, subject: string): boolean {
  const holds = evaluateCondition(condition, scope);
  if (holds.ok) return holds.value;
  throw new StageFailure(
    "condition_error",
    `${subject} cannot be decided. ${holds.issues.map(describeIssue).join(" ")}`,
  );
}

/**
 * Only a review gets this far without a required port. If its condition is about such ports alone, such as a score
 * whose stage failed, then being false would pass the other ports on unseen.
 */
function lacksAllThatItAsksOf(stage: Stage, condition: string, ports: Record<string, PortValue>): boolean {
  const names = parsed(conditionReferences(condition)).map(({ path }) => path[0]);
  const named = stage.artifact_inputs.filter(({ id }) => names.includes(id));
  return named.length > 0 && named.every(({ id, optional }) => !optional && !Object.hasOwn(ports, id));
}

/** For a stage that the plan has given up on: the routes that were not taken, or the sources that gave nothing. */
export function describeSkip(iteration: Iteration, { lacking, passedBy, isOffRoute }: Skip): TraceEntry {
  const reasons = new Set([
    ...passedBy.map((entry) => describePassing(iteration, entry)),
    ...lacking.flatMap(sourcesOf).map((from) => describeLack(iteration, from)),
  ]);
  return {
    kind: "skipped",
    condition: null,
    reasons: [...reasons].slice(0, MOST_SOURCES_NAMED),
    ...(isOffRoute && { off_route: true }),
  };
}

function describePassing(iteration: Iteration, entry: string): string {
  const { stage: id, route } = parseAfter(entry);
  const source = graphOf(iteration.definition).byId.get(id);
  const [name, row] = [stageName(source ?? { id }), iteration.get(id)];
  if (!route) return `${name} is on a route that was not taken.`;
  if (row?.status === "skipped" || row?.status === "failed")
    return `${name} ${row.status === "failed" ? "failed" : "was skipped"}, so it took no route.`;
  const taken = routesOf(source).find((each) => each.id === row?.facts?.route);
  return taken ? `${name} took the route ${stageName(taken)}.` : `No route of ${name} fitted.`;
}

function describeLack(iteration: Iteration, from: string): string {
  const { byId, fieldsById } = graphOf(iteration.definition);
  const { owner, output } = parseFrom(from);
  if (owner === FORM) {
    const field = fieldsById.get(output);
    return `The form came with no file for ${field ? fieldName(field) : output}, so there is no ${from}.`;
  }
  const source = byId.get(owner);
  const name = stageName(source ?? { id: owner });
  const { status, facts } = iteration.get(owner) ?? {};
  if (facts?.off_route) return `${name} is on a route that was not taken, so there is no ${from}.`;
  if (facts?.timed_out) return `No callback came to ${name}, so there is no ${from}.`;
  if (status === "failed") return `${name} failed, so there is no ${from}.`;
  if (status === "skipped") return `${name} was skipped, so there is no ${from}.`;
  const passed = source && passedPorts(source).find((port) => port.id === output);
  if (!passed) return `${name} produced no ${output}, so there is no ${from}.`;
  return `${name} got nothing from ${sourcesOf(passed).join(" or ")} to pass on, so there is no ${from}.`;
}
