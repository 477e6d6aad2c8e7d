import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { clashOf } from "../../app/merged-type.ts";
import { typeReaching } from "../../app/port-types.ts";
import { type Port, sourcesOf } from "../../app/stage.ts";
import { routesOf } from "../../kinds/registry.ts";
import { LIMITS } from "../../limits.ts";
import { type Gesture, updateStage } from "../update.ts";
import { connect, setSources } from "./connect.ts";
import { setLoop } from "./flow.ts";
import { fromOf, judgeLink, type Link, outletOf, type Verdict } from "./link.ts";

/** A new edge, and whether it was dragged out of its port. */
export interface Drawn extends Link {
  isFromPort?: boolean;
}

/**
 * What a new edge does. Drawn backwards it makes a loop, and into a port that is connected it merges. Dragged out of a
 * port that has one source, it replaces that.
 */
export function drawEdge(link: Drawn): Gesture {
  return (definition) => {
    if (judgeDrawn(definition, link).kind === "refused") return definition;
    if (goesBack(definition, link)) return loopBack(definition, link);
    const [port, from] = [mergingPort(definition, link), fromOf(definition, link.outlet)];
    return (port && from ? setSources(link.inlet.stage, port.uid, [...sourcesOf(port), from]) : connect(link))(
      definition,
    );
  };
}

export function goesBack(definition: AppDefinition, { outlet, inlet }: Link): boolean {
  const { byUid, upstreamOf } = graphOf(definition);
  const [source, target] = [byUid.get(outlet.node), byUid.get(inlet.stage)];
  return source !== undefined && target !== undefined && source !== target && upstreamOf(source).has(target);
}

export function judgeDrawn(definition: AppDefinition, link: Drawn): Verdict {
  if (goesBack(definition, link)) return { kind: "loops", reason: "Repeat from here" };
  const verdict = judgeLink(definition, link);
  const [port, from] = [mergingPort(definition, link), fromOf(definition, link.outlet)];
  if (!port || !from || verdict.kind === "refused") return verdict;
  if (sourcesOf(port).includes(from)) return { kind: "refused", reason: "Already takes this" };
  if (sourcesOf(port).length >= LIMITS.sourcesOfAPort)
    return { kind: "refused", reason: `Merges at most ${LIMITS.sourcesOfAPort}` };
  const [had, given] = [typeReaching(definition, port), typeReaching(definition, port, from)];
  const takesAnyFile = port.format === "file" && had?.multiple === given?.multiple;
  const clash = had && given && !takesAnyFile ? clashOf(had, given) : undefined;
  if (!clash) return verdict.kind === "fits" ? { kind: "merges", reason: "Merge" } : verdict;
  if (had?.format !== given?.format || had?.multiple !== given?.multiple)
    return { kind: "refused", reason: `Cannot merge ${clash.sides[1]} with ${clash.sides[0]}` };
  return verdict.kind === "fits"
    ? { kind: "mendable", reason: had?.format === "csv" ? "Columns differ" : "Shapes differ" }
    : verdict;
}

function mergingPort(definition: AppDefinition, { inlet, isFromPort }: Drawn): Port | undefined {
  const port = graphOf(definition)
    .byUid.get(inlet.stage)
    ?.artifact_inputs.find(({ uid }) => uid === inlet.port);
  if (!port || (isFromPort && sourcesOf(port).length === 1)) return undefined;
  return sourcesOf(port).some((from) => outletOf(definition, from)) ? port : undefined;
}

/** From a route's exit, the loop goes round for as long as that route is taken. */
function loopBack(definition: AppDefinition, { outlet, inlet }: Link): AppDefinition {
  return updateStage(setLoop(outlet.node, inlet.stage)(definition), outlet.node, (stage) => {
    const route = routesOf(stage).find(({ uid }) => uid === outlet.route);
    if (!route || !stage.repeat) return stage;
    const [had, rule] = [stage.repeat.until?.trim() ?? "", `stages.${stage.id}.route != "${route.id}"`];
    if (had.includes(rule)) return stage;
    const until = had ? `${had.includes("||") ? `(${had})` : had} && ${rule}` : rule;
    return { ...stage, repeat: { ...stage.repeat, until } };
  });
}
