import { kindOf, takesChangeRequests } from "../../kinds/registry.ts";
import { possibleOutcomes } from "../../language/outcomes.ts";
import { LIMITS } from "../../limits.ts";
import type { AppDefinition } from "../definition.ts";
import { type FlowNode, type Frame, flowOf, frameId, framesOf, groupsBetween, isFrame } from "../frames.ts";
import { graphOf } from "../graph.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import type { Fix } from "../problem.ts";
import { ownForEach, type Stage, stageName } from "../stage.ts";
import { error, type Finding } from "./finding.ts";

const KEYS = { loop: ["repeat", "from"], group: ["for_each", "through"] };

/** Checks the loop that ends at a stage, and the group that starts there. */
export function* frameFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  const { repeat, for_each } = stage;
  if (repeat) yield* shapeFindings(definition, stage, "loop", repeat.from);
  if (for_each?.through !== undefined) yield* shapeFindings(definition, stage, "group", for_each.through);
  if (repeat) yield* untilFindings(definition, stage, repeat.until?.trim() ?? "");
}

export function describeFrame({ kind, first, last }: Frame): string {
  const stages = first === last ? `around ${stageName(first)}` : `from ${stageName(first)} to ${stageName(last)}`;
  return `the ${kind === "loop" ? "loop" : "group"} ${stages}`;
}

export function endingAt({ owner }: Frame, last: Stage): Fix {
  return { kind: "set_group", stage: owner.uid, through: last.uid, name: stageName(last) };
}

function startingAt({ owner }: Frame, first: Stage): Fix {
  return { kind: "set_loop", stage: owner.uid, from: first.uid, name: stageName(first) };
}

function* shapeFindings(
  definition: AppDefinition,
  stage: Stage,
  kind: Frame["kind"],
  otherId: string,
): Iterable<Finding> {
  const graph = graphOf(definition);
  const frames = framesOf(definition);
  const [name, at, id] = [stageName(stage), KEYS[kind], frameId(kind, stage.id)];
  const frame = frames.byId.get(id);
  const overlap = frames.overlaps.find((each) => each.frame.id === id);
  if (overlap) {
    const message = `${sentence(describeFrame(overlap.frame))} overlaps ${describeFrame(overlap.other)}. One must lie wholly inside the other, or apart from it.`;
    return yield error("overlapping_frames", at, message, {
      fix: untangling(definition, overlap.frame, overlap.other),
    });
  }
  if (!frame) {
    const other = graph.byId.get(otherId);
    const opening = kind === "loop" ? `${name} goes back to` : `${name} takes each item through`;
    const fix: Fix | undefined = kind === "loop" ? { kind: "set_loop", stage: stage.uid } : undefined;
    if (!other) {
      const hint = didYouMean(nearestName(otherId, graph.byId.keys()));
      return yield error("unknown_stage", at, `${opening} \`${otherId}\`, but there is no such stage.${hint}`, { fix });
    }
    const message = `${opening} ${stageName(other)}, which does not come ${kind === "loop" ? "before" : "after"} it. Connect the two, or choose another stage.`;
    return yield error("unjoined_frame", at, message, { fix });
  }
  const around = frames.around(stage);
  if (around.length - around.indexOf(frame) === LIMITS.nesting + 1) {
    const message = `Loops and groups go up to ${LIMITS.nesting} deep, and ${describeFrame(frame)} lies deeper. Move some stages into another App.`;
    yield error("nested_too_deep", at, message);
  }
  const circle =
    graph.cycles.length > 0
      ? undefined
      : flowOf(definition, frame.parent).cycles.find((nodes) => nodes.find(isFrame) === frame);
  if (circle) {
    const inWords = (node: FlowNode): string => (isFrame(node) ? describeFrame(node) : stageName(node));
    const message = `${sentence(circle.map(inWords).join(" and "))} each need something of the other, and each runs as a whole. Remove an edge between them, or put one inside the other.`;
    yield error("overlapping_frames", at, message);
  }
}

/** Widens one of two frames so that it holds the other. */
function untangling(definition: AppDefinition, a: Frame, b: Frame): Fix | undefined {
  const { upstreamOf } = graphOf(definition);
  const [earlier, later] = upstreamOf(b.first).has(a.first) ? [a, b] : [b, a];
  if (!upstreamOf(later.first).has(earlier.first) || !upstreamOf(later.last).has(earlier.last)) return undefined;
  if (earlier.kind === "group") return endingAt(earlier, later.last);
  return later.kind === "loop" ? startingAt(later, earlier.first) : undefined;
}

function* untilFindings(definition: AppDefinition, stage: Stage, until: string): Iterable<Finding> {
  const [name, at] = [stageName(stage), ["repeat", "until"]];
  if (until) {
    if (possibleOutcomes([until])?.every(([holds]) => !holds))
      yield error("endless_loop", at, `The condition that ends the loop at ${name} can never hold.`);
  } else if (!kindOf(stage).waitsForPerson) {
    yield error("missing_until", at, `${name} goes back, but nothing says when to stop. Give its loop a condition.`);
  } else if (takesChangeRequests(stage)) {
    const loop = framesOf(definition).byId.get(frameId("loop", stage.id));
    const [group] = loop ? groupsBetween(definition, stage, loop) : [];
    if (!ownForEach(stage) && !group) return;
    const message = `${name} reviews items one by one, but a request for changes would send all of them back. Start the items at the stage that it goes back to, and take them through ${name}.`;
    yield error("changes_for_all", ["repeat"], message);
  }
}

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
