import { isRecord } from "../json.ts";
import { kindOf, routesOf, waitOf } from "../kinds/registry.ts";
import { dataToolOf, tablePorts } from "../kinds/tool/data-tools.ts";
import { memoize } from "../memoize.ts";
import { VARS, type Variables } from "../variables.ts";
import type { Column, DataType } from "./data-type.ts";
import type { AppDefinition } from "./definition.ts";
import { type Field, fieldKindOf } from "./field.ts";
import { propertiesOf, stringsIn, typesOf } from "./fit.ts";
import { frameId, framesOf, sharedLoop } from "./frames.ts";
import { graphOf } from "./graph.ts";
import { isBatched } from "./loop-items.ts";
import { outputsOf, portType, typeReaching } from "./port-types.ts";
import { FORM, ownForEach, type Port, parseFrom, type Stage, soleSource } from "./stage.ts";

/** A name that a template or condition may use, and what may follow it after a dot. */
export interface ScopeName {
  name: string;
  kind: "field" | "port" | "item" | "column" | "property" | "stage" | "group";
  /** For display: a field's type, a port's format, a column's or a property's type. */
  type: string;
  /** Computed on demand, since `stages` alone can hold hundreds. */
  members(): readonly ScopeName[];
  /** What an index such as `[0]` leads to. */
  element?: ScopeName;
  /** Its members are not declared, so any name may follow. */
  open?: boolean;
  /** The only values that it can have, if they are declared. */
  options?: readonly string[];
  /** The id of the wait whose `event` this is. A call with no body leaves it empty, so it cannot tell whether one came. */
  eventOf?: string;
}

/**
 * Under `for_each`, `item` and the port that is gone over both stand for one row, element, file or batch. Outside a
 * group a `run_if` is decided once, before there are items, and a loop's `until` sees what the stage has produced. So
 * pass the setting's `key` to get the names that it sees. In a table tool, `item` is a row.
 */
export function namesInScope(definition: AppDefinition, stage: Stage, key?: string): ScopeName[] {
  const named = (port: Port): ScopeName =>
    fromMaker(
      dataName(port.id, withSourceOptions(definition, port)),
      graphOf(definition).byId.get(parseFrom(soleSource(port) ?? "").owner),
    );
  const items = itemSource(definition, stage, key);
  const whole = items?.port && named(items.port);
  const item = (items?.isBatch ? whole : whole?.element) ?? { ...leaf("", "item", "any"), open: true };
  const over = loopsIn(definition, stage, key).includes(stage) ? stage.for_each?.over : undefined;
  const ports = stage.artifact_inputs.map(named).map((port) => {
    if (port.name !== over) return port;
    const part = (isBatched(stage.for_each) ? port : port.element) ?? { ...leaf("", "item", "any"), open: true };
    return { ...part, name: port.name, kind: port.kind };
  });
  const loop = key === "repeat" ? framesOf(definition).byId.get(frameId("loop", stage.id)) : undefined;
  const produced =
    key === "repeat" ? outputsOf(definition, stage, loop).map((def) => fromMaker(dataName(def.id, def), stage)) : [];
  const ended = (): Stage[] => [...(key === "repeat" ? [stage] : []), ...graphOf(definition).upstreamOf(stage)];
  const names: ScopeName[] = [
    ...(items ? [{ ...item, name: "item", kind: "item" } as const] : []),
    ...produced,
    ...ports,
    ...formNames(definition.input_schema),
    { name: "stages", kind: "group", type: "", members: () => ended().map(stageFacts) },
    ...flowNames(definition, stage),
  ];
  // Of two with one name, the first is meant.
  const firsts = new Map(names.toReversed().map((each) => [each.name, each]));
  return names.filter((each) => firsts.get(each.name) === each);
}

function fromMaker(name: ScopeName, maker: Stage | undefined): ScopeName {
  // After a group, a list holds the events of all its items.
  return maker && waitOf(maker)?.callback && !name.element ? { ...name, eventOf: maker.id } : name;
}

/** The port of which `item` is a part, in the setting `key`. In a group it is a port of the group's first stage. */
export function itemPort(definition: AppDefinition, stage: Stage, key?: string): Port | undefined {
  return itemSource(definition, stage, key)?.port;
}

function itemSource(
  definition: AppDefinition,
  stage: Stage,
  key: string | undefined,
): { port: Port | undefined; isBatch: boolean } | undefined {
  if (!isOfWholeStage(key) && dataToolOf(stage)?.operation)
    return { port: tablePorts(stage, (port) => portType(definition, port))[0], isBatch: false };
  const [looping] = loopsIn(definition, stage, key);
  const port = looping?.artifact_inputs.find(({ id }) => id === looping.for_each?.over);
  return looping && { port, isBatch: isBatched(looping.for_each) };
}

function isOfWholeStage(key: string | undefined): boolean {
  return key === "run_if" || key === "repeat";
}

/** The stages whose `for_each` has given a setting an item, the nearest first. */
function loopsIn(definition: AppDefinition, stage: Stage, key: string | undefined): Stage[] {
  const around = framesOf(definition).around(stage);
  // An `until` is decided when the groups within its loop have ended.
  const from = key === "repeat" ? around.findIndex(({ id }) => id === frameId("loop", stage.id)) : 0;
  const groups = around.slice(Math.max(0, from)).flatMap(({ kind, owner }) => (kind === "group" ? owner : []));
  // A group that is not yet joined to its last stage has its own error.
  const hasOwn =
    stage.for_each && (ownForEach(stage) ? !isOfWholeStage(key) : !groups.includes(stage) && key !== "repeat");
  return hasOwn ? [stage, ...groups] : groups;
}

export function flowNames(definition: AppDefinition, stage: Stage): ScopeName[] {
  const group = (name: string, members: () => ScopeName[]): ScopeName => ({ name, kind: "group", type: "", members });
  const text = (name: string): ScopeName => leaf(name, "property", "string");
  const outermost = framesOf(definition)
    .around(stage)
    .findLast(({ kind }) => kind === "loop");
  const lastRound = (source: Stage): ScopeName => {
    const facts = stageFacts(source);
    const outputs = (): ScopeName[] =>
      outputsOf(definition, source, sharedLoop(definition, stage, source)).map((def) => dataName(def.id, def));
    return { ...facts, members: () => [...outputs(), ...facts.members()] };
  };
  // A loop that cannot be made has its own error, and the names in it need none.
  const isInFaultyLoop =
    stage.repeat || framesOf(definition).overlaps.some(({ frame }) => frame.kind === "loop" && frame.stages.has(stage));
  const previous = { ...group("previous", () => [...(outermost?.stages ?? [])].map(lastRound)), open: !outermost };
  const loops = outermost || isInFaultyLoop ? [leaf("round", "property", "number"), previous] : [];
  return [
    ...loops,
    group("run", () => [text("id"), text("url")]),
    group("callbacks", () => callbacksFor(definition, stage).map(({ id }) => text(id))),
    ANY_VARIABLE,
  ];
}

/** Which there are is for `variableFindings` to say, since an App does not know. */
const ANY_VARIABLE: ScopeName = { name: VARS, kind: "group", type: "", members: () => [], open: true };

export function variableNames(variables: Variables): ScopeName {
  const members = Object.entries(variables).map(([name, value]) =>
    typeof value === "string"
      ? { ...leaf(name, "property", "string"), open: true }
      : leaf(name, "property", typeof value === "boolean" ? "boolean" : "number"),
  );
  return { ...ANY_VARIABLE, members: () => members, open: false };
}

/** For an editor that offers names: the same, with the variables that the workspace has. */
export function withVariables(names: ScopeName[], variables: Variables | undefined): ScopeName[] {
  return names.map((name) => (name === ANY_VARIABLE && variables ? variableNames(variables) : name));
}

/** The waits whose address a stage can hand out: those that have not ended, and are of its own round and item. */
export function callbacksFor(definition: AppDefinition, stage: Stage): Stage[] {
  return definition.stages.filter(
    (other) =>
      waitOf(other)?.callback &&
      other.uid !== stage.uid &&
      !graphOf(definition).upstreamOf(stage).has(other) &&
      framesOf(definition)
        .around(other)
        .every((frame) => framesOf(definition).around(stage).includes(frame)),
  );
}

/** A port that needs a column, whatever its values, still gets only those that its source allows. */
function withSourceOptions(definition: AppDefinition, port: Port): DataType | undefined {
  const type = portType(definition, port);
  if (!type || !port.columns) return type;
  const given = new Map(typeReaching(definition, port)?.columns?.map(({ name, options }) => [name, options]));
  return {
    ...type,
    columns: type.columns?.map((column) => ({ ...column, options: column.options ?? given.get(column.name) })),
  };
}

/** All that a field's `show_if` may use. */
export const formNames: (fields: readonly Field[]) => ScopeName[] = memoize((fields) => {
  const names = fields.map(fieldNames);
  return [...names, { name: FORM, kind: "group", type: "", members: () => names }];
});

/** Where a path leaves the known names: the index of the first unknown part, and what could have stood there. */
export function findUnknownName(
  names: readonly ScopeName[],
  path: readonly string[],
): { index: number; known: readonly ScopeName[] } | undefined {
  let owner: ScopeName | undefined;
  for (const [index, part] of path.entries()) {
    if (owner?.open) return undefined;
    const known = owner ? owner.members() : names;
    owner = known.find(({ name }) => name === part) ?? (/^\d+$/.test(part) ? owner?.element : undefined);
    if (!owner) return { index, known };
  }
  return undefined;
}

/** What a path stands for, if all of it is declared. */
export function nameAt(names: readonly ScopeName[], [head, ...rest]: readonly string[]): ScopeName | undefined {
  return rest.reduce(
    (owner, part) =>
      owner?.members().find(({ name }) => name === part) ?? (/^\d+$/.test(part) ? owner?.element : undefined),
    names.find(({ name }) => name === head),
  );
}

function leaf(name: string, kind: ScopeName["kind"], type: string): ScopeName {
  return { name, kind, type, members: () => [] };
}

function withLength(name: ScopeName): ScopeName {
  return { ...name, members: () => [leaf("length", "property", "number")] };
}

function listOf(list: ScopeName, element: ScopeName): ScopeName {
  return { ...withLength(list), element };
}

function fieldNames(declared: Field): ScopeName {
  const { id, type } = declared;
  if (type === "json") return { ...schemaName(id, declared.schema), kind: "field" };
  const field = leaf(id, "field", type);
  const options = "options" in declared ? declared.options.map(({ value }) => value) : undefined;
  const { holds } = fieldKindOf(declared);
  if (holds === "list") return listOf(field, { ...leaf("", "property", "string"), options });
  if (options) return { ...field, options };
  if (holds === "text") return withLength(field);
  if (holds !== "range") return field;
  return { ...field, members: () => [leaf("from", "property", "date"), leaf("to", "property", "date")] };
}

function dataName(name: string, type: DataType | undefined): ScopeName {
  const port = leaf(name, "port", type?.format ?? "any");
  if (type?.multiple) return listOf(port, dataName("", { ...type, multiple: false }));
  switch (type?.format) {
    case undefined:
      return { ...port, open: true };
    case "csv":
      return listOf(port, rowOf(type.columns ?? []));
    case "json":
      return { ...schemaName(name, type.schema), kind: "port", type: "json" };
    case "image":
    case "file":
      return { ...port, members: () => ["name", "mime", "base64"].map((key) => leaf(key, "property", "string")) };
    case "markdown":
    case "html":
    case "code":
      return withLength(port);
  }
}

export function rowOf(columns: Column[]): ScopeName {
  const members = (): ScopeName[] =>
    columns.map(({ name, type = "string", options }) => ({
      ...leaf(name, "column", type),
      options: type === "string" ? options : undefined,
    }));
  return { name: "", kind: "item", type: "row", members, open: columns.length === 0 };
}

function schemaName(name: string, given: unknown): ScopeName {
  const schema = isRecord(given) ? given : {};
  const types = typesOf(schema);
  const value = leaf(name, "property", types.join(" or ") || "any");
  if (types.includes("array")) return listOf(value, schemaName("", schema.items));
  if (types.length > 0 && !types.includes("object")) {
    const isText = types.every((type) => type === "string" || type === "null");
    return isText ? { ...value, options: stringsIn(schema.enum) } : value;
  }
  const declared = propertiesOf(schema);
  const keys = [...new Set([...declared.keys(), ...stringsIn(schema.required)])];
  const members = (): ScopeName[] => keys.map((key) => schemaName(key, declared.get(key)));
  return { ...value, members, open: declared.size === 0 || Boolean(schema.additionalProperties) };
}

function stageFacts(stage: Stage): ScopeName {
  const response = kindOf(stage).waitsForPerson ? [leaf("response", "property", "string")] : [];
  const options = routesOf(stage).map(({ id }) => id);
  const route = options.length > 0 ? [{ ...leaf("route", "property", "string"), options }] : [];
  const timedOut = waitOf(stage)?.callback ? [leaf("timed_out", "property", "boolean")] : [];
  return {
    ...leaf(stage.id, "stage", stage.stage_type),
    members: () => [leaf("failed", "property", "boolean"), ...response, ...route, ...timedOut],
  };
}

/** In a check's condition on a table: how many rows it has, and each row in turn. */
export const ROW_COUNT = "row_count";
export const ROW = "row";

/** What a check's condition may use: the artifact by its id, the keys of JSON by themselves, `input` and `vars`. */
export function namesInCheck({ input_schema }: AppDefinition, artifact: string, type: DataType): ScopeName[] {
  const whole = dataName(parseFrom(artifact).output, type);
  const form = formNames(input_schema).filter(({ kind, name }) => kind === "group" && name === FORM);
  if (type.format === "json") return [whole, ...form, ...(whole.element ? [] : whole.members()), ANY_VARIABLE];
  if (!whole.element) return [whole, ...form, ANY_VARIABLE];
  const count: ScopeName = { name: ROW_COUNT, kind: "property", type: "number", members: () => [] };
  return [count, { ...whole.element, name: ROW }, whole, ...form, ANY_VARIABLE];
}

interface ScopePath {
  path: string[];
  name: ScopeName;
}

/** Every name that can be written, each followed by its members. `input.x` is left out, as `x` says the same. */
export function scopePaths(names: readonly ScopeName[], within: readonly string[] = []): ScopePath[] {
  return names.flatMap((name) => {
    if (name.kind === "group" && name.name === FORM) return [];
    const path = [...within, name.name];
    const hasValue = name.kind !== "group" && name.kind !== "stage";
    return [...(hasValue ? [{ path, name }] : []), ...scopePaths(name.members(), path)];
  });
}
