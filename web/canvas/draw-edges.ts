import type { DataType } from "../../shared/app/data-type.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { fit } from "../../shared/app/fit.ts";
import { type Edge, graphOf } from "../../shared/app/graph.ts";
import { mayTimeOut } from "../../shared/app/plain-wiring.ts";
import { typeReaching } from "../../shared/app/port-types.ts";
import type { Problem } from "../../shared/app/problem.ts";
import { type Port, parseFrom, sourcesOf, stageName } from "../../shared/app/stage.ts";
import { type Link, outletOf } from "../../shared/change/gestures/link.ts";
import { isRecord } from "../../shared/json.ts";
import { routesOf } from "../../shared/kinds/registry.ts";
import { type RunView, stageView } from "../../shared/run/run-view.ts";
import { joinFacts } from "../ui/quantities.ts";
import { cardHeight, handleTop, ORDER_HANDLE } from "./card-geometry.ts";
import type { Card, CardNode, Marks, SceneEdge, Wire } from "./scene.ts";

export function drawEdges(definition: AppDefinition, nodes: readonly CardNode[], marks: Marks): SceneEdge[] {
  const cards = new Map(nodes.map(({ id, data }) => [id, data]));
  const errors = marks.problems?.filter(({ severity }) => severity === "error") ?? [];
  const faultyPorts = new Set(errors.map(({ place }) => place.port));
  return graphOf(definition).edges.flatMap((edge): SceneEdge[] => {
    const link = linkOf(definition, edge);
    const source = link && cards.get(link.outlet.node);
    const target = cards.get(edge.target.uid);
    if (!link || !source || !target) return [];
    const id = idOf(edge, link);
    const type = edge.kind === "after" ? undefined : typeReaching(definition, edge.port, edge.from);
    const isFaulty =
      edge.kind !== "after" &&
      faultyPorts.has(edge.port.uid) &&
      faultySources(definition, edge.port, errors).includes(edge.from);
    const exit = edge.kind === "after" && routesOf(edge.source).find(({ uid }) => uid === link.outlet.route);
    const route = exit ? stageName(exit) : undefined;
    const wire: Wire = {
      link,
      format: edge.kind === "after" ? undefined : (type?.format ?? "file"),
      contents: type ? contentsOf(type) : [],
      route,
      caveat: edge.kind === "artifact" && mayTimeOut(edge.source) ? "Missing if no call comes in time" : undefined,
      state: id === marks.aimed ? "aimed" : isFaulty ? "faulty" : stateInRun(source, target, link),
      rows: marks.run && rowsOn(edge, marks.run),
      clearance: {
        source: clearanceOf(source, handleTop(source, "outputs", link.outlet.output ?? link.outlet.route)),
        target: clearanceOf(target, handleTop(target, "inputs", link.inlet.port)),
      },
    };
    const ariaLabel =
      edge.kind === "after"
        ? `${target.title} ${route ? `is on the route ${route} of` : "waits for"} ${source.title}`
        : `${edge.port.id} from ${source.title} to ${target.title}`;
    // Only by its end: a press near an output is meant to start another edge.
    const reconnectable = (edge.kind !== "after" || route !== undefined) && "target";
    return [{ id, type: "wire", ...endsOf(link), reconnectable, ariaLabel, data: wire }];
  });
}

/** A port's only edge goes by the port, and so stays selected when its source changes. */
function idOf(edge: Edge, { outlet, inlet }: Link): string {
  if (edge.kind === "after") return `${outlet.node}${outlet.route ? `.${outlet.route}` : ""}>${inlet.stage}`;
  const port = `${inlet.stage}:${inlet.port}`;
  return sourcesOf(edge.port).length > 1 ? `${port}:${outlet.node}.${outlet.output}` : port;
}

/** Of a port that has errors, the sources to blame: those that do not fit it or the others, or failing that all. */
function faultySources(definition: AppDefinition, port: Port, errors: readonly Problem[]): readonly string[] {
  const blamed = sourcesOf(port).filter((from) => {
    const type = typeReaching(definition, port, from);
    const clashes = errors.some(
      ({ fix }) => fix?.kind === "remove_source" && fix.port === port.uid && fix.from === from,
    );
    return !type || clashes || fit(type, port).length > 0;
  });
  return blamed.length > 0 ? blamed : sourcesOf(port);
}

function linkOf(definition: AppDefinition, edge: Edge): Link | undefined {
  if (edge.kind === "after") {
    const route = routesOf(edge.source).find(({ id }) => id === edge.route)?.uid;
    const link = { outlet: { node: edge.source.uid, ...(route && { route }) }, inlet: { stage: edge.target.uid } };
    return edge.route && !route ? undefined : link;
  }
  const outlet = outletOf(definition, edge.from);
  return outlet && { outlet, inlet: { stage: edge.target.uid, port: edge.port.uid } };
}

function endsOf({ outlet, inlet }: Link): Pick<SceneEdge, "source" | "sourceHandle" | "target" | "targetHandle"> {
  return {
    source: outlet.node,
    sourceHandle: outlet.output ?? outlet.route ?? ORDER_HANDLE,
    target: inlet.stage,
    targetHandle: inlet.port ?? ORDER_HANDLE,
  };
}

function contentsOf({ format, columns = [], schema }: DataType): string[] {
  if (format === "csv") return columns.map(({ name, type }) => joinFacts(name, type !== "string" && type));
  return format === "json" && isRecord(schema?.properties) ? Object.keys(schema.properties) : [];
}

/** Outside a run every edge is plain. */
function stateInRun(source: Card, target: Card, { outlet }: Link): Wire["state"] {
  const exit = source.outputs.find(({ uid }) => uid === outlet.route)?.exit?.state;
  if (exit) return exit === "taken" ? "taken" : "unreached";
  const isReached = [source, target].every(({ run }) => run?.status !== "pending" && run?.status !== "skipped");
  return isReached ? "plain" : "unreached";
}

function rowsOn(edge: Edge, view: RunView): number | undefined {
  if (edge.kind === "after") return undefined;
  const { owner, output } = parseFrom(edge.from);
  return stageView(view, owner).artifacts.find(({ def_id }) => def_id === output)?.rows ?? undefined;
}

function clearanceOf(card: Card, top: number): { above: number; below: number } {
  return { above: top, below: cardHeight(card) - top };
}
