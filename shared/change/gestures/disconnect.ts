import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { passedPorts } from "../../app/port-types.ts";
import { asFrom, type Port, type Stage, sourcesOf } from "../../app/stage.ts";
import { pathsNamedBy } from "../../app/stage-texts.ts";
import { scriptOf } from "../../kinds/registry.ts";
import { writtenScript } from "../../kinds/script/written-script.ts";
import { type Gesture, updateStage } from "../update.ts";
import { connect, updatePort } from "./connect.ts";
import { inSteps } from "./keep-starters.ts";
import { afterOf, fromOf, type Inlet, judgeLink, type Link } from "./link.ts";

/** The `from` of a port that has lost its edge and waits for another. */
export const UNPLUGGED = "";

export function disconnect({ outlet, inlet }: Link): Gesture {
  return (definition) => {
    if (inlet.port !== undefined) return unplug(inlet.stage, inlet.port, fromOf(definition, outlet))(definition);
    const awaited = afterOf(definition, outlet);
    return updateStage(definition, inlet.stage, (stage) =>
      withAfter(
        stage,
        stage.after?.filter((id) => id !== awaited),
      ),
    );
  };
}

/** Moves an edge's end to another stage or port. Nothing changes if the new edge is refused. */
export function reconnect(link: Link, inlet: Inlet): Gesture {
  const moved = { outlet: link.outlet, inlet };
  return (definition) => {
    if (inlet.stage === link.inlet.stage && (inlet.port ?? link.inlet.port) === link.inlet.port) return definition;
    const freed = inSteps(disconnect(link))(definition);
    return judgeLink(freed, moved).kind === "refused" ? definition : inSteps(connect(moved))(freed);
  };
}

/**
 * Takes a port's edges away, or just the one `from` there. The port goes with the last, unless work would be lost: then
 * it stays, to be connected again.
 */
export function unplug(stageUid: string, portUid: string, from?: string): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(stageUid);
    const port = stage?.artifact_inputs.find(({ uid }) => uid === portUid);
    if (!stage || !port) return definition;
    const others = sourcesOf(port).filter((source) => source !== (from ?? source));
    if (others.length > 0) return updatePort(definition, stageUid, portUid, () => ({ ...port, from: asFrom(others) }));
    if (!isInUse(definition, stage, port)) return removePort(stageUid, portUid)(definition);
    return updatePort(definition, stageUid, portUid, () => ({ ...port, from: UNPLUGGED }));
  };
}

export function removePort(stageUid: string, portUid: string): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(stageUid);
    const port = stage?.artifact_inputs.find(({ uid }) => uid === portUid);
    if (!stage || !port) return definition;
    const without: Gesture = (current) =>
      updateStage(current, stageUid, ({ for_each, ...rest }) => ({
        ...rest,
        ...(for_each && for_each.over !== port.id && { for_each }),
        artifact_inputs: stage.artifact_inputs.filter((other) => other !== port),
      }));
    const onward = takersOfPassed(definition, stage, port).map((inlet) =>
      unplug(inlet.stage, inlet.port, `${stage.id}.${port.id}`),
    );
    return inSteps(...onward, without)(definition);
  };
}

/** A stage that waits for nothing has no `after`, as it had before it first waited. */
export function withAfter(stage: Stage, ids: string[] | undefined): Stage {
  const { after: _replaced, ...rest } = stage;
  return ids?.length ? { ...rest, after: ids } : rest;
}

function isInUse(definition: AppDefinition, stage: Stage, port: Port): boolean {
  return (
    Boolean(port.format ?? port.columns ?? port.schema) ||
    stage.for_each?.over === port.id ||
    pathsNamedBy(stage).some(([name]) => name === port.id) ||
    takersOfPassed(definition, stage, port).length > 0 ||
    Boolean(scriptOf(stage)?.script_code.includes(port.id) && writtenScript(definition, stage))
  );
}

/** The ports that take what a review passes on. */
function takersOfPassed(definition: AppDefinition, stage: Stage, port: Port): Required<Inlet>[] {
  if (!passedPorts(stage).includes(port)) return [];
  return graphOf(definition).edges.flatMap((edge) =>
    edge.kind === "artifact" && edge.source === stage && edge.output === port.id
      ? [{ stage: edge.target.uid, port: edge.port.uid }]
      : [],
  );
}
