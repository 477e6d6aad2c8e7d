import { kindOf, toolCallOf } from "../kinds/registry.ts";
import { derivedType } from "../kinds/tool/data-tools.ts";
import { memoize } from "../memoize.ts";
import { type Column, type DataType, typeOf } from "./data-type.ts";
import type { AppDefinition } from "./definition.ts";
import type { FileField } from "./field.ts";
import { graphOf } from "./graph.ts";
import { elementOf, isBatched, withKeptColumns } from "./loop-items.ts";
import { type ArtifactDef, FORM, type Port, parseFrom, type Stage, stageName } from "./stage.ts";

/** Where data is first declared: a stage's own artifact, or a file field. */
export type Origin = { kind: "artifact"; stage: Stage; artifact: ArtifactDef } | { kind: "field"; field: FileField };

interface Lineage {
  /** Absent when the trail leads nowhere. */
  origin?: Origin;
  /** The `from` that was asked about, then the `from` of each review's port on the way back. */
  trail: string[];
}

/** Follows a `from` back through any reviews, which pass on what they take. */
export function lineageOf(definition: AppDefinition, from: string): Lineage {
  const { byId, fieldsById } = graphOf(definition);
  const trail = new Set([from]);
  for (const step of trail) {
    const { owner, output } = parseFrom(step);
    const field = owner === FORM ? fieldsById.get(output) : undefined;
    if (field?.type === "file") return { origin: { kind: "field", field }, trail: [...trail] };
    const stage = byId.get(owner);
    const artifact = stage?.artifact_defs.find(({ id }) => id === output);
    if (stage && artifact)
      return {
        origin: {
          kind: "artifact",
          stage,
          artifact: gathered(definition, stage, workedOut(definition, stage, artifact)),
        },
        trail: [...trail],
      };
    const passed = stage && passedPorts(stage).find(({ id }) => id === output);
    if (passed) trail.add(passed.from);
  }
  return { trail: [...trail] };
}

/** The ports that come out of a stage again as artifacts. */
export function passedPorts(stage: Stage): readonly Port[] {
  return kindOf(stage).passesPorts ? stage.artifact_inputs : [];
}

/** Everything that a stage produces. A review's ports come first, each under its own id and uid. */
export function outputsOf(definition: AppDefinition, stage: Stage): ArtifactDef[] {
  const derived = passedPorts(stage).map(({ uid, id, from, format }): ArtifactDef => {
    const { origin } = lineageOf(definition, from);
    if (!origin) return { uid, id, format: format ?? "file" };
    if (origin.kind === "artifact") return { ...origin.artifact, uid, id };
    return { uid, id, ...(origin.field.label ? { title: origin.field.label } : {}), ...typeOf(origin.field) };
  });
  return [
    ...derived,
    ...stage.artifact_defs.map((artifact) => gathered(definition, stage, workedOut(definition, stage, artifact))),
  ];
}

export function sourceType(definition: AppDefinition, from: string): DataType | undefined {
  const { origin } = lineageOf(definition, from);
  return origin && originType(origin);
}

export function originType(origin: Origin): DataType {
  return typeOf(origin.kind === "field" ? origin.field : origin.artifact);
}

/** The type in which a stage receives a port: its source's, with whatever the port asks for laid over it. */
export function portType(definition: AppDefinition, port: Port): DataType | undefined {
  const source = sourceType(definition, port.from);
  const format = port.format ?? source?.format;
  if (!format) return undefined;
  const inherited = source?.format === format ? source : undefined;
  return typeOf({
    format,
    columns: mergeColumns(inherited?.columns, port.columns),
    schema: port.schema ?? inherited?.schema,
    multiple: source?.multiple,
  });
}

const loopedIn = memoize((_: AppDefinition) => new Map<Stage, DataType | undefined>());

/** The type of the port that a stage's `for_each` goes over. Each stage is asked once, which ends a draft's cycles. */
export function loopedType(definition: AppDefinition, stage: Stage): DataType | undefined {
  const known = loopedIn(definition);
  if (!known.has(stage)) {
    const port = stage.artifact_inputs.find(({ id }) => id === stage.for_each?.over);
    known.set(stage, undefined);
    known.set(stage, port && portType(definition, port));
  }
  return known.get(stage);
}

/** A type as an artifact can declare it. Only the form has many files, and to any other eye they are one zip. */
export function declarable<T extends DataType>({ multiple, ...type }: T): Omit<T, "multiple"> {
  return multiple ? { ...type, format: "file", columns: undefined, schema: undefined } : type;
}

/**
 * Under `for_each` a table gains the kept columns, and a JSON artifact is an array. A schema that is not one describes
 * a single item's result.
 */
function gathered(definition: AppDefinition, stage: Stage, artifact: ArtifactDef): ArtifactDef {
  const { format, columns = [], schema } = artifact;
  const kept = stage.for_each?.keep_columns ?? [];
  if (format === "csv" && kept.length > 0) {
    return { ...artifact, columns: withKeptColumns(columns, kept, loopedType(definition, stage)) };
  }
  if (!stage.for_each || format !== "json" || !schema || schema.type === "array") return artifact;
  return { ...artifact, schema: { type: "array", items: schema } };
}

const derivedIn = memoize((_: AppDefinition) => new Map<Stage, DataType | undefined>());

/** A data tool's columns or schema follow from its ports'. Each stage is asked once, which also ends a draft's cycles. */
function workedOut(definition: AppDefinition, stage: Stage, artifact: ArtifactDef): ArtifactDef {
  if (!toolCallOf(stage)) return artifact;
  const known = derivedIn(definition);
  if (!known.has(stage)) {
    known.set(stage, undefined);
    known.set(
      stage,
      derivedType(stage, (port) => portType(definition, port), definition.input_schema),
    );
  }
  const derived = known.get(stage);
  return derived?.format === artifact.format ? { ...artifact, ...derived } : artifact;
}

function mergeColumns(given: Column[] | undefined, asked: Column[] | undefined): Column[] | undefined {
  if (!given || !asked) return given ?? asked;
  return [...new Map([...given, ...asked].map((column) => [column.name, column])).values()];
}

interface FinalOutput {
  stage_id: string;
  def_id: string;
  title: string;
}

/**
 * The artifacts that no stage takes, latest first. They follow from the definition alone, so a skipped stage never
 * turns what it would have taken into a result.
 */
export function finalOutputs(definition: AppDefinition): FinalOutput[] {
  const taken = new Set(definition.stages.flatMap((stage) => stage.artifact_inputs.map(({ from }) => from)));
  return graphOf(definition)
    .order.toReversed()
    .flatMap((stage) =>
      outputsOf(definition, stage)
        .filter(({ id }) => !taken.has(`${stage.id}.${id}`))
        .map(({ id, title }) => ({ stage_id: stage.id, def_id: id, title: stageName({ id, name: title }) })),
    );
}

/** What people call one item of a stage's `for_each`, and several. */
export function itemNoun(definition: AppDefinition, stage: Stage): [one: string, many: string] {
  if (isBatched(stage.for_each)) return ["batch", "batches"];
  const element = elementOf(loopedType(definition, stage)) ?? "item";
  return [element, `${element}s`];
}
