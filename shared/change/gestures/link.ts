import type { AppDefinition } from "../../app/definition.ts";
import type { FileField } from "../../app/field.ts";
import { fit, type Misfit } from "../../app/fit.ts";
import { graphOf } from "../../app/graph.ts";
import { elementOf } from "../../app/loop-items.ts";
import { outputsOf, typeReaching } from "../../app/port-types.ts";
import { FORM, parseFrom, sourcesOf } from "../../app/stage.ts";
import { routesOf } from "../../kinds/registry.ts";

/** Stands for the form wherever stages and notes are named by uid. */
export const FORM_UID = "_form";

/** Where an edge starts, by uid. With no `output` it starts at the stage itself, and only sets the order. */
export interface Outlet {
  node: string;
  output?: string;
  /** The exit that it starts at, in place of an `output`. */
  route?: string;
}

/** Where an edge ends, by uid. With no `port` it ends on the stage as a whole. */
export interface Inlet {
  stage: string;
  port?: string;
}

export interface Link {
  outlet: Outlet;
  inlet: Inlet;
}

export function fileFieldsOf(definition: AppDefinition): FileField[] {
  return definition.input_schema.filter((field) => field.type === "file");
}

/** An outlet as a port's `from` names it. */
export function fromOf(definition: AppDefinition, { node, output }: Outlet): string | undefined {
  if (node === FORM_UID) {
    const field = fileFieldsOf(definition).find(({ uid }) => uid === output);
    return field && `${FORM}.${field.id}`;
  }
  const stage = graphOf(definition).byUid.get(node);
  const artifact = stage && outputsOf(definition, stage).find(({ uid }) => uid === output);
  return stage && artifact && `${stage.id}.${artifact.id}`;
}

/** An outlet that has no `output`, as `after` names it. */
export function afterOf(definition: AppDefinition, { node, route }: Outlet): string | undefined {
  const stage = graphOf(definition).byUid.get(node);
  const exit = routesOf(stage).find(({ uid }) => uid === route);
  return route === undefined ? stage?.id : stage && exit && `${stage.id}.${exit.id}`;
}

/** The outlet that a port's `from` names, if the App has it. */
export function outletOf(definition: AppDefinition, from: string): Outlet | undefined {
  const { owner, output } = parseFrom(from);
  const stage = graphOf(definition).byId.get(owner);
  const outputs = owner === FORM ? fileFieldsOf(definition) : stage ? outputsOf(definition, stage) : [];
  const found = outputs.find(({ id }) => id === output);
  return found && { node: stage?.uid ?? FORM_UID, output: found.uid };
}

export function outletsOf(definition: AppDefinition, node: string): Outlet[] {
  const stage = graphOf(definition).byUid.get(node);
  const outputs = node === FORM_UID ? fileFieldsOf(definition) : stage ? outputsOf(definition, stage) : [];
  return outputs.map(({ uid }) => ({ node, output: uid }));
}

/** The exits of a routing stage. */
export function exitsOf(definition: AppDefinition, node: string): Outlet[] {
  return routesOf(graphOf(definition).byUid.get(node)).map(({ uid }) => ({ node, route: uid }));
}

/**
 * A `mendable` edge may be made, and then shows as a problem until its columns or properties agree. One that `merges`
 * joins those that a port has, and one that `loops` makes a loop.
 */
export type Verdict = { kind: "fits" } | { kind: "mendable" | "merges" | "loops" | "refused"; reason: string };

const FITS: Verdict = { kind: "fits" };

/** Whether an edge can be made and, in a few words that fit beside a port, why not. */
export function judgeLink(definition: AppDefinition, { outlet, inlet }: Link): Verdict {
  const graph = graphOf(definition);
  const source = graph.byUid.get(outlet.node);
  const target = graph.byUid.get(inlet.stage);
  if (!target) return refuse("That stage is gone");
  if (source === target) return refuse("A stage cannot feed itself");
  if (source && graph.upstreamOf(source).has(target)) return refuse("Comes earlier");
  if (outlet.output === undefined) {
    if (!source) return refuse("That stage is gone");
    if (outlet.route !== undefined)
      return target.after?.includes(afterOf(definition, outlet) ?? "") ? refuse("Already on this route") : FITS;
    return graph.dependenciesOf(target).includes(source) ? refuse("Already waits for it") : FITS;
  }
  const from = fromOf(definition, outlet);
  if (!from) return refuse("That output is gone");
  if (target.artifact_inputs.some((port) => sourcesOf(port).includes(from) && port.uid !== inlet.port)) {
    return refuse("Already takes this");
  }
  const port = target.artifact_inputs.find(({ uid }) => uid === inlet.port);
  const type = port && typeReaching(definition, port, from);
  if (!port || !type) return FITS;
  if (target.for_each?.over === port.id && !elementOf(type)) {
    return refuse(`Needs rows or a list, not ${type.format}`);
  }
  const [misfit] = fit(type, port);
  return misfit ? { kind: misfit.kind === "format" ? "refused" : "mendable", reason: inBrief(misfit) } : FITS;
}

function refuse(reason: string): Verdict {
  return { kind: "refused", reason };
}

function inBrief(misfit: Misfit): string {
  switch (misfit.kind) {
    case "format":
      return `Needs ${misfit.wanted}, not ${misfit.given}`;
    case "missing_column":
    case "optional_column":
      return `Needs the column ${misfit.column.name}`;
    case "column_type":
      return `Needs ${misfit.column.name} as a ${misfit.column.type ?? "string"}`;
    case "column_options":
      return `Allows fewer values in ${misfit.column.name}`;
    case "missing_property":
      return `Needs the property ${misfit.property}`;
    case "property_type":
      return `Needs ${misfit.property || "JSON"} as ${misfit.wanted}`;
  }
}
