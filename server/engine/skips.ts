import type { Stage } from "../../shared/app/stage.ts";
import { evaluateCondition } from "../../shared/language/condition.ts";
import type { StageRow } from "../db/tables/runs.ts";
import type { PortValue } from "../stages/stage-context.ts";
import { stageScope } from "./stage-scope.ts";
import type { Shift } from "./unit.ts";

export function isSkippedByCondition(
  { hold }: Shift,
  stage: Stage,
  ports: Record<string, PortValue>,
  stages: StageRow[],
): boolean {
  return Boolean(stage.run_if && !evaluateCondition(stage.run_if, stageScope(hold.run.input, ports, stages)));
}
