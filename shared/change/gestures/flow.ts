import { branchOf } from "../../app/branches.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { frameOf, framesOf } from "../../app/frames.ts";
import { graphOf } from "../../app/graph.ts";
import { withFormClear } from "../../app/placement.ts";
import { originsOf } from "../../app/port-types.ts";
import { asFrom, type Stage, sourcesOf } from "../../app/stage.ts";
import { rewriteStageReferences } from "../../app/stage-texts.ts";
import { kindOf, modelCallOf, routesOf } from "../../kinds/registry.ts";
import { type Gesture, updateStage } from "../update.ts";

/** Has a stage go back to `fromUid`, keeping the loop's other settings. With none, it no longer goes back. */
export function setLoop(stageUid: string, fromUid: string | undefined): Gesture {
  return (definition) => {
    const first = graphOf(definition).byUid.get(fromUid ?? "");
    const last = graphOf(definition).byUid.get(stageUid);
    const until = first && last && untilOffRoute(definition, first, last);
    const looped = updateStage(definition, stageUid, ({ repeat, ...stage }) =>
      first ? { ...stage, repeat: { ...(repeat ?? (until && { until })), from: first.id } } : stage,
    );
    return withFormClear(looped);
  };
}

/** A way back from a stage on a route is meant to be taken with that route. A review and a route decide for themselves. */
function untilOffRoute(definition: AppDefinition, first: Stage, last: Stage): string {
  if (kindOf(last).waitsForPerson || routesOf(last).length > 0) return "";
  const within = graphOf(definition).downstreamOf(first);
  return [...branchOf(definition, last)]
    .filter(([router, routes]) => within.has(router) && routes.size > 0 && routes.size < routesOf(router).length)
    .map(([router, routes]) => [...routes].map((route) => `stages.${router.id}.route != "${route}"`).join(" && "))
    .join(" || ");
}

/** Lets a review's reviewer send the work back. A loop that it has already keeps its start and its limit. */
export function takeChangeRequests(reviewUid: string): Gesture {
  return (definition) =>
    updateStage(definition, reviewUid, (review) => {
      const { until: _replaced, ...repeat } = review.repeat ?? { from: review.id };
      const from = repeat.from === review.id ? authorFor(definition, review)?.id : repeat.from;
      return from ? { ...review, repeat: { ...repeat, from } } : review;
    });
}

/**
 * The stage that made what a review takes. Only a model acts on a note unasked, so where a script or a tool made it,
 * the nearest model before that is meant. A loop must hold a whole frame or lie within it.
 */
function authorFor(definition: AppDefinition, review: Stage): Stage | undefined {
  const { upstreamOf } = graphOf(definition);
  const makers = review.artifact_inputs
    .flatMap(({ from }) => originsOf(definition, from))
    .flatMap((origin) => (origin.kind === "artifact" ? origin.stage : []));
  const earlier = [...makers, ...makers.flatMap((maker) => [...upstreamOf(maker)]), ...upstreamOf(review)];
  const group = frameOf(definition, review, "group");
  const near = earlier.filter((stage) => stage !== review && (group?.stages.has(stage) ?? true));
  const author = near.find((stage) => modelCallOf(stage) && stage.artifact_defs.length > 0) ?? near[0] ?? earlier[0];
  const around = author ? framesOf(definition).around(author) : [];
  return around.findLast(({ stages }) => !stages.has(review))?.first ?? author;
}

/** Takes the items of a stage's `for_each` through `throughUid`. With none, the stage repeats alone. */
export function setGroup(stageUid: string, throughUid: string | undefined): Gesture {
  return (definition) => {
    const through = graphOf(definition).byUid.get(throughUid ?? "")?.id;
    const grouped = updateStage(definition, stageUid, (stage) => {
      if (!stage.for_each) return stage;
      const { through: _replaced, ...for_each } = stage.for_each;
      return { ...stage, for_each: { ...for_each, ...(through && { through }) } };
    });
    return withFormClear(grouped);
  };
}

/** For stages that are about to be removed: a frame that ends at one of them ends at its nearest other stage instead. */
export function keepFrames(removed: ReadonlySet<string>): Gesture {
  return (definition) => {
    const { upstreamOf, downstreamOf } = graphOf(definition);
    return framesOf(definition).all.reduce((current, { kind, owner, first, last, stages }) => {
      const left = [...stages].filter(({ uid }) => !removed.has(uid));
      const leadsToLast = (stage: Stage): boolean => stage === last || upstreamOf(last).has(stage);
      if (kind === "loop")
        return removed.has(first.uid) ? setLoop(owner.uid, left.find(leadsToLast)?.uid)(current) : current;
      const follows = (stage: Stage): boolean => leadsToLast(stage) && downstreamOf(first).has(stage);
      return removed.has(last.uid) ? setGroup(owner.uid, left.findLast(follows)?.uid)(current) : current;
    }, definition);
  };
}

/** One port takes the sources of another, which goes. What named that one names this. */
export function mergePorts(stageUid: string, portUid: string, otherUid: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      const [port, other] = [portUid, otherUid].map((wanted) =>
        stage.artifact_inputs.find(({ uid }) => uid === wanted),
      );
      if (!port || !other || kindOf(stage).passesPorts) return stage;
      const from = asFrom([...new Set([...sourcesOf(port), ...sourcesOf(other)])]);
      return {
        ...rewriteStageReferences(stage, (path) => (path[0] === other.id ? path.with(0, port.id) : undefined)),
        ...(stage.for_each?.over === other.id && { for_each: { ...stage.for_each, over: port.id } }),
        artifact_inputs: stage.artifact_inputs.flatMap((each) =>
          each === other ? [] : each === port ? { ...port, from } : each,
        ),
      };
    });
}
