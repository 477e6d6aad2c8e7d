import { type Frame, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { parseFrom, type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import { conditionReferences } from "../../../shared/language/condition.ts";
import { parsed } from "../../../shared/language/syntax.ts";
import { type StageFacts, skippedForAnyItem } from "../../../shared/run/plan.ts";
import { type PortSource, withPorts } from "../stages/ports.ts";
import { decideCondition } from "../stages/skips.ts";
import type { StageRun } from "../stages/stage-run.ts";
import { namesOf, wirePrevious } from "./names.ts";

/**
 * Those of a group's `unreached` stages that no item could have reached, because of a route, a condition or a source
 * outside it. They are skipped as they would be with no group, where the others give empty results.
 */
export async function stagesRuledOut(
  groupRun: StageRun,
  group: Frame,
  unreached: Stage[],
  source: PortSource,
): Promise<Map<Stage, StageFacts>> {
  if (unreached.length === 0) return new Map();
  const { definition, iteration, record } = groupRun;
  const barred = new Set<Stage>();
  for (const stage of unreached) if (await isBarred(groupRun, group, stage, source)) barred.add(stage);
  const skipped = skippedForAnyItem(definition, iteration, record.answeredFields, group, barred);
  return new Map([...skipped].filter(([stage]) => unreached.includes(stage)));
}

/** Whether its `run_if` is the same for every item, and false. A review then still passes its ports on. */
async function isBarred(groupRun: StageRun, group: Frame, stage: Stage, source: PortSource): Promise<boolean> {
  const { definition, iteration } = groupRun;
  const condition = stage.run_if?.trim();
  if (!condition || kindOf(stage).passesPorts) return false;
  const paths = parsed(conditionReferences(condition)).map(({ path }) => path);
  const { fieldsById } = graphOf(definition);
  const isInside = (id: string | undefined): boolean => [...group.stages].some((each) => each.id === id);
  const around = framesOf(definition).around(stage);
  const hasOwnRounds = around.slice(0, around.indexOf(group)).some(({ kind }) => kind === "loop");
  const mayDiffer = ([head = "", next]: readonly string[]): boolean => {
    const port = stage.artifact_inputs.find(({ id }) => id === head);
    if (port) {
      const isDivided = stage.for_each?.through !== undefined && stage.for_each.over === head;
      return isDivided || sourcesOf(port).some((from) => isInside(parseFrom(from).owner));
    }
    if (fieldsById.has(head) || head === "input" || head === "vars") return false;
    if (head === "stages") return next === undefined || isInside(next);
    return hasOwnRounds || !["round", "previous"].includes(head);
  };
  if (paths.some(mayDiffer)) return false;
  const named = iteration.wire(stage).filter(({ port }) => paths.some(([head]) => head === port.id));
  return withPorts(definition, stage, [...named, ...wirePrevious(iteration, stage)], source, async (open) => {
    const { ports, scopeWith } = await namesOf(groupRun, iteration, open.ports);
    return !decideCondition(condition, scopeWith(ports), `The condition of ${stageName(stage)}`);
  });
}
