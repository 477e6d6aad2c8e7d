import type { DataType } from "../../shared/app/data-type.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { type Edge, graphOf } from "../../shared/app/graph.ts";
import { sourceType } from "../../shared/app/port-types.ts";
import { parseFrom } from "../../shared/app/stage.ts";
import { type Link, outletOf } from "../../shared/change/gestures/link.ts";
import { isRecord } from "../../shared/json.ts";
import { type RunView, stageView } from "../../shared/run/run-view.ts";
import { joinFacts } from "../ui/quantities.ts";
import { cardHeight, handleTop, ORDER_HANDLE } from "./card-geometry.ts";
import type { Card, CardNode, Marks, SceneEdge, Wire } from "./scene.ts";

export function drawEdges(definition: AppDefinition, nodes: readonly CardNode[], marks: Marks): SceneEdge[] {
  const cards = new Map(nodes.map(({ id, data }) => [id, data]));
  const errors = marks.problems?.filter(({ severity }) => severity === "error");
  const faulty = new Set(errors?.map(({ place }) => `${place.stage}:${place.port}`));
  return graphOf(definition).edges.flatMap((edge): SceneEdge[] => {
    const link = linkOf(definition, edge);
    const source = link && cards.get(link.outlet.node);
    const target = cards.get(edge.target.uid);
    if (!link || !source || !target) return [];
    const id = edge.kind === "after" ? `${edge.source.uid}>${edge.target.uid}` : `${edge.target.uid}:${edge.port.uid}`;
    const type = edge.kind === "after" ? undefined : sourceType(definition, edge.from);
    const wire: Wire = {
      link,
      format: edge.kind === "after" ? undefined : (type?.format ?? "file"),
      contents: type ? contentsOf(type) : [],
      state:
        id === marks.aimed ? "aimed" : faulty.has(id) ? "faulty" : isReached(source, target) ? "plain" : "unreached",
      rows: marks.run && rowsOn(edge, marks.run),
      clearance: {
        source: clearanceOf(source, handleTop(source, "outputs", link.outlet.output)),
        target: clearanceOf(target, handleTop(target, "inputs", link.inlet.port)),
      },
    };
    const ariaLabel =
      edge.kind === "after"
        ? `${target.title} waits for ${source.title}`
        : `${edge.port.id} from ${source.title} to ${target.title}`;
    // Only by its end: a press near an output is meant to start another edge.
    const reconnectable = edge.kind !== "after" && "target";
    return [{ id, type: "wire", ...endsOf(link), reconnectable, ariaLabel, data: wire }];
  });
}

function linkOf(definition: AppDefinition, edge: Edge): Link | undefined {
  if (edge.kind === "after") return { outlet: { node: edge.source.uid }, inlet: { stage: edge.target.uid } };
  const outlet = outletOf(definition, edge.from);
  return outlet && { outlet, inlet: { stage: edge.target.uid, port: edge.port.uid } };
}

function endsOf({ outlet, inlet }: Link): Pick<SceneEdge, "source" | "sourceHandle" | "target" | "targetHandle"> {
  return {
    source: outlet.node,
    sourceHandle: outlet.output ?? ORDER_HANDLE,
    target: inlet.stage,
    targetHandle: inlet.port ?? ORDER_HANDLE,
  };
}

function contentsOf({ format, columns = [], schema }: DataType): string[] {
  if (format === "csv") return columns.map(({ name, type }) => joinFacts(name, type !== "string" && type));
  return format === "json" && isRecord(schema?.properties) ? Object.keys(schema.properties) : [];
}

/** Outside a run every edge counts as reached. */
function isReached(source: Card, target: Card): boolean {
  return [source, target].every(({ run }) => run?.status !== "pending" && run?.status !== "skipped");
}

function rowsOn(edge: Edge, view: RunView): number | undefined {
  if (edge.kind === "after") return undefined;
  const { owner, output } = parseFrom(edge.from);
  return stageView(view, owner).artifacts.find(({ def_id }) => def_id === output)?.rows ?? undefined;
}

function clearanceOf(card: Card, top: number): { above: number; below: number } {
  return { above: top, below: cardHeight(card) - top };
}
