import { framesOf } from "../../app/frames.ts";
import { graphOf } from "../../app/graph.ts";
import { asFrom, type Stage, sourcesOf } from "../../app/stage.ts";
import { rewriteStageReferences } from "../../app/stage-texts.ts";
import { kindOf, routesOf } from "../../kinds/registry.ts";
import { type Gesture, mapShared, updateStage, withRoutes } from "../update.ts";
import { withAfter } from "./disconnect.ts";

/** Has a stage go back to `fromUid`, keeping the loop's other settings. With none, it no longer goes back. */
export function setLoop(stageUid: string, fromUid: string | undefined): Gesture {
  return (definition) => {
    const from = graphOf(definition).byUid.get(fromUid ?? "")?.id;
    return updateStage(definition, stageUid, ({ repeat, ...stage }) =>
      from ? { ...stage, repeat: { ...repeat, from } } : stage,
    );
  };
}

/** Takes the items of a stage's `for_each` through `throughUid`. With none, the stage repeats alone. */
export function setGroup(stageUid: string, throughUid: string | undefined): Gesture {
  return (definition) => {
    const through = graphOf(definition).byUid.get(throughUid ?? "")?.id;
    return updateStage(definition, stageUid, (stage) => {
      if (!stage.for_each) return stage;
      const { through: _replaced, ...for_each } = stage.for_each;
      return { ...stage, for_each: { ...for_each, ...(through && { through }) } };
    });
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

/** With no `beforeUid`, it goes last. */
export function moveRoute(stageUid: string, routeUid: string, beforeUid?: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) =>
      withRoutes(stage, (routes) => {
        const others = routes.filter(({ uid }) => uid !== routeUid);
        const index = others.findIndex(({ uid }) => uid === beforeUid);
        return others.toSpliced(index < 0 ? others.length : index, 0, ...routes.filter(({ uid }) => uid === routeUid));
      }),
    );
}

/** The edges from its exit go with it. */
export function removeRoute(stageUid: string, routeUid: string): Gesture {
  return (definition) => {
    const router = graphOf(definition).byUid.get(stageUid);
    const entry = `${router?.id}.${routesOf(router).find(({ uid }) => uid === routeUid)?.id}`;
    const stages = mapShared(definition.stages, (stage) => {
      if (stage === router) return withRoutes(stage, (routes) => routes.filter(({ uid }) => uid !== routeUid));
      return stage.after?.includes(entry)
        ? withAfter(
            stage,
            stage.after.filter((other) => other !== entry),
          )
        : stage;
    });
    return { ...definition, stages };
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
