import { kindOf, toolCallOf } from "../kinds/registry.ts";
import { derivedType } from "../kinds/tool/data-tools.ts";
import { memoize } from "../memoize.ts";
import { type Column, type DataType, typeOf } from "./data-type.ts";
import type { AppDefinition } from "./definition.ts";
import type { FileField } from "./field.ts";
import { type Frame, frameOf, framesOf, groupsBetween } from "./frames.ts";
import { graphOf } from "./graph.ts";
import { elementOf, isBatched, itemType, withKeptColumns } from "./loop-items.ts";
import { commonType } from "./merged-type.ts";
import {
  type ArtifactDef,
  FORM,
  ownForEach,
  type Port,
  parseFrom,
  type Stage,
  soleSource,
  sourcesOf,
  stageName,
} from "./stage.ts";

/** Where data is first declared: a stage's own artifact, or a file field. */
export type Origin = { kind: "artifact"; stage: Stage; artifact: ArtifactDef } | { kind: "field"; field: FileField };

interface Lineage {
  /** Absent when the trail leads nowhere. Where sources are merged, it is that of the first. */
  origin?: Origin;
  /** The `from` that was asked about, then the `from` of each review's port on the way back, up to any merge. */
  trail: string[];
}

/** Follows a `from` back through any reviews, which pass on what they take. */
export function lineageOf(definition: AppDefinition, from: Port["from"]): Lineage {
  const trail = new Set<string>();
  for (let step = soleSource({ from }); step !== undefined && !trail.has(step); ) {
    trail.add(step);
    const passed = passedPortAt(definition, step);
    step = passed && soleSource(passed);
  }
  const [origin] = originsOf(definition, from);
  return { ...(origin && { origin }), trail: [...trail] };
}

/** Every place where what comes from `from` may have been made. */
export function originsOf(definition: AppDefinition, from: Port["from"]): Origin[] {
  const { byId, fieldsById } = graphOf(definition);
  const steps = new Set(sourcesOf({ from }));
  const origins: Origin[] = [];
  for (const step of steps) {
    const { owner, output } = parseFrom(step);
    const field = owner === FORM ? fieldsById.get(output) : undefined;
    const stage = byId.get(owner);
    const artifact = stage?.artifact_defs.find(({ id }) => id === output);
    if (field?.type === "file") origins.push({ kind: "field", field });
    else if (stage && artifact)
      origins.push({ kind: "artifact", stage, artifact: asMade(definition, stage, artifact) });
    else for (const source of sourcesOf(passedPortAt(definition, step) ?? { from: [] })) steps.add(source);
  }
  return origins;
}

function passedPortAt(definition: AppDefinition, from: string): Port | undefined {
  const { owner, output } = parseFrom(from);
  const stage = graphOf(definition).byId.get(owner);
  if (!stage || stage.artifact_defs.some(({ id }) => id === output)) return undefined;
  return passedPorts(stage).find(({ id }) => id === output);
}

/** The ports that come out of a stage again as artifacts. */
export function passedPorts(stage: Stage): readonly Port[] {
  return kindOf(stage).passesPorts ? stage.artifact_inputs : [];
}

/**
 * Everything that a stage produces. A review's ports come first, each under its own id and uid. What a stage of a group
 * produces is one item's part as seen from within that group, and otherwise all the items' together.
 */
export function outputsOf(definition: AppDefinition, stage: Stage, seenFrom?: Frame): ArtifactDef[] {
  const made = [
    ...passedPorts(stage).map(
      (port) => asPassed(definition, stage, port) ?? { uid: port.uid, id: port.id, format: port.format ?? "file" },
    ),
    ...stage.artifact_defs.map((artifact) => asMade(definition, stage, artifact)),
  ];
  return made.map((artifact) => asSeen(definition, stage, artifact, seenFrom));
}

/** The outputs of a stage as it makes them: for one item, where it stands in a group. */
export function ownOutputsOf(definition: AppDefinition, stage: Stage): ArtifactDef[] {
  return outputsOf(definition, stage, frameOf(definition, stage));
}

/** Of several sources, what all of them promise. */
export function sourceType(definition: AppDefinition, from: Port["from"], seenFrom?: Frame): DataType | undefined {
  const { byId, fieldsById } = graphOf(definition);
  const types = sourcesOf({ from }).flatMap((source): DataType[] => {
    const { owner, output } = parseFrom(source);
    const field = owner === FORM ? fieldsById.get(output) : undefined;
    if (field?.type === "file") return [typeOf(field)];
    const stage = byId.get(owner);
    if (!stage) return [];
    const [declared, port] = [stage.artifact_defs.find(({ id }) => id === output), passedPortAt(definition, source)];
    const artifact = declared ? asMade(definition, stage, declared) : port && asPassed(definition, stage, port);
    return artifact ? [typeOf(asSeen(definition, stage, artifact, seenFrom))] : [];
  });
  return types.length > 0 ? types.reduce(commonType) : undefined;
}

function asMade(definition: AppDefinition, stage: Stage, artifact: ArtifactDef): ArtifactDef {
  return gathered(definition, stage, workedOut(definition, stage, artifact));
}

const passedIn = memoize((_: AppDefinition) => new Map<Port, ArtifactDef | undefined>());

/** Each port is asked once, which also ends a draft's cycles. */
function asPassed(definition: AppDefinition, stage: Stage, port: Port): ArtifactDef | undefined {
  const known = passedIn(definition);
  if (known.has(port)) return known.get(port);
  known.set(port, undefined);
  const { origin } = lineageOf(definition, port.from);
  const given = sourceType(definition, port.from, frameOf(definition, stage));
  if (!origin || !given) return undefined;
  const isItem = !ownForEach(stage) && stage.for_each?.over === port.id && !isBatched(stage.for_each);
  const {
    columns: _,
    schema: __,
    ...words
  }: Partial<ArtifactDef> = origin.kind === "artifact"
    ? origin.artifact
    : origin.field.label
      ? { title: origin.field.label }
      : {};
  known.set(port, { ...words, ...(isItem ? itemType(given) : given), uid: port.uid, id: port.id });
  return known.get(port);
}

/** Each group that an artifact leaves makes a list of its JSON and a zip of its files, and adds the kept columns to its table. */
function asSeen(definition: AppDefinition, maker: Stage, made: ArtifactDef, seenFrom: Frame | undefined): ArtifactDef {
  return groupsBetween(definition, maker, seenFrom).reduce((part, group) => gatheredBy(definition, group, part), made);
}

function gatheredBy(definition: AppDefinition, { owner }: Frame, part: ArtifactDef & DataType): ArtifactDef {
  if (part.format === "image" || part.multiple) return { uid: part.uid, id: part.id, format: "file" };
  if (part.format !== "json") return withColumnsKept(definition, owner, part);
  const { $defs, definitions, ...items } = part.schema ?? {};
  return { ...part, schema: { ...($defs && { $defs }), ...(definitions && { definitions }), type: "array", items } };
}

export function originType(origin: Origin): DataType {
  return typeOf(origin.kind === "field" ? origin.field : origin.artifact);
}

const framesOfPorts = memoize(
  (definition: AppDefinition) =>
    new Map(
      framesOf(definition).all.flatMap((frame) =>
        [...frame.stages].flatMap(({ artifact_inputs }) => artifact_inputs.map(({ uid }) => [uid, frame] as const)),
      ),
    ),
);

/** The type of what comes down a port's edges, or down one of them. */
export function typeReaching(
  definition: AppDefinition,
  port: Port,
  from: Port["from"] = port.from,
): DataType | undefined {
  return sourceType(definition, from, framesOfPorts(definition).get(port.uid));
}

/** The type in which a stage receives a port: its source's, with whatever the port asks for laid over it. */
export function portType(definition: AppDefinition, port: Port): DataType | undefined {
  const source = typeReaching(definition, port);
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
  const { format, schema } = artifact;
  if (!ownForEach(stage)) return artifact;
  if (format !== "json") return withColumnsKept(definition, stage, artifact);
  return !schema || schema.type === "array" ? artifact : { ...artifact, schema: { type: "array", items: schema } };
}

function withColumnsKept(definition: AppDefinition, looping: Stage, artifact: ArtifactDef): ArtifactDef {
  const kept = looping.for_each?.keep_columns ?? [];
  if (artifact.format !== "csv" || kept.length === 0) return artifact;
  return { ...artifact, columns: withKeptColumns(artifact.columns ?? [], kept, loopedType(definition, looping)) };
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
  const taken = new Set(definition.stages.flatMap((stage) => stage.artifact_inputs.flatMap(sourcesOf)));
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
