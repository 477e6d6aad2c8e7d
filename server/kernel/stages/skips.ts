import type { AppDefinition } from "../../../shared/app/definition.ts";
import { fieldName } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { passedPorts } from "../../../shared/app/port-types.ts";
import { FORM, type Port, parseFrom, type Stage, stageName } from "../../../shared/app/stage.ts";
import { conditionReferences, describeValues, evaluateCondition } from "../../../shared/language/condition.ts";
import { parsed } from "../../../shared/language/syntax.ts";
import { describeIssue } from "../../../shared/result.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { WHOLE_STAGE } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { StageRow } from "../tables.ts";
import type { PortValue } from "./context.ts";
import { stageScope } from "./scope.ts";
import type { StageRun } from "./stage-run.ts";

const MOST_SOURCES_NAMED = 20;

/** When it is, the trace is told why. The values go nowhere else, since a stage's log is shown to more people. */
export function isSkippedByCondition(stageRun: StageRun, ports: Record<string, PortValue>): boolean {
  const { run, stage, stages } = stageRun;
  const condition = stage.run_if;
  if (!condition || lacksAllThatItAsksOf(stage, condition, ports)) return false;
  const scope = stageScope(run.input, ports, stages, stageRun.row.started_at);
  const holds = evaluateCondition(condition, scope);
  if (!holds.ok) {
    const cause = holds.issues.map(describeIssue).join(" ");
    throw new StageFailure("condition_error", `The condition of ${stageName(stage)} cannot be decided. ${cause}`);
  }
  if (holds.value) return false;
  stageRun.trace(WHOLE_STAGE, { kind: "skipped", condition, reasons: describeValues(condition, scope) });
  return true;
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

/** For a stage that the plan has given up on: the sources that gave nothing. */
export function skippedForLack(
  definition: AppDefinition,
  stages: ReadonlyMap<string, StageRow>,
  lacking: Port[],
): TraceEntry {
  const reasons = new Set(lacking.map((port) => describeLack(definition, stages, port)));
  return { kind: "skipped", condition: null, reasons: [...reasons].slice(0, MOST_SOURCES_NAMED) };
}

function describeLack(definition: AppDefinition, stages: ReadonlyMap<string, StageRow>, { from }: Port): string {
  const { byId, fieldsById } = graphOf(definition);
  const { owner, output } = parseFrom(from);
  if (owner === FORM) {
    const field = fieldsById.get(output);
    return `The form came with no file for ${field ? fieldName(field) : output}, so there is no ${from}.`;
  }
  const source = byId.get(owner);
  const name = stageName(source ?? { id: owner });
  const status = stages.get(owner)?.status;
  if (status === "failed") return `${name} failed, so there is no ${from}.`;
  if (status === "skipped") return `${name} was skipped, so there is no ${from}.`;
  const passed = source && passedPorts(source).find((port) => port.id === output);
  if (!passed) return `${name} produced no ${output}, so there is no ${from}.`;
  return `${name} got nothing from ${passed.from} to pass on, so there is no ${from}.`;
}
