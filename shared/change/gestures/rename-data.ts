import { portCarrying, sourceNamedBy } from "../../app/artifact-references.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { type Check, type Example, filesIn } from "../../app/example.ts";
import { graphOf } from "../../app/graph.ts";
import { lineageOf, passedPorts, portType, sourceType } from "../../app/port-types.ts";
import type { Fix } from "../../app/problem.ts";
import { FORM, type Port, parseFrom, type Stage, type StageOf, soleSource, sourcesOf } from "../../app/stage.ts";
import { itemPort, namesInCheck, namesInScope, ROW, type ScopeName } from "../../app/stage-scope.ts";
import { rewriteStageReferences, rewriteStageValues } from "../../app/stage-texts.ts";
import { type Json, jsonValue, parseJsonText, sameJson, stringifyJson } from "../../json.ts";
import { scriptOf, toolCallOf } from "../../kinds/registry.ts";
import { namesGiven, scriptFindings } from "../../kinds/script/code-rules.ts";
import { codeHas, codeTestsFor, writtenScript } from "../../kinds/script/written-script.ts";
import { dataToolOf, ownArguments, tablePorts } from "../../kinds/tool/data-tools.ts";
import { type Mapping, storeArguments, storeToolOf } from "../../kinds/tool/store/store-tools.ts";
import { rewriteComparisons, rewriteCondition } from "../../language/condition.ts";
import { scriptFacts } from "../../language/script.ts";
import { soleReference } from "../../language/template.ts";
import { foldName } from "../../table/column-names.ts";
import {
  type DataRename,
  needing,
  renamedColumn,
  renamedCsv,
  renamedJson,
  renamedPath,
  renamedType,
  renamedValue,
  renamesBetween,
} from "../data-rename.ts";
import { type Gesture, reuse, updateByUid, updateField, updateStage } from "../update.ts";

/** By the `from` whose data they change. */
type Renames = Map<string, DataRename[]>;

/** Where a path in a text leads: `path.slice(depth)` lies within `root`. */
interface Reach {
  renames: DataRename[];
  root: ScopeName | undefined;
  depth: number;
}

/**
 * Renames a column, a property or an allowed value of an artifact or a file field, and everywhere downstream. The
 * caller sees to it that the new name is free.
 */
export function renameData(from: string, rename: DataRename): Gesture {
  return (definition) => carry(definition, declare(definition, from, rename), new Map([[from, [rename]]]));
}

/** An edit to a table tool that gives one of its columns another name, which is then used downstream too. */
export function renamingColumns(stageUid: string, edit: Gesture): Gesture {
  return (before) => {
    const after = edit(before);
    const stage = graphOf(before).byUid.get(stageUid);
    const made = stage?.artifact_defs.map(({ id }) => `${stage.id}.${id}`) ?? [];
    return carry(before, after, new Map(made.map((from) => [from, columnRenames(before, after, from)])));
  };
}

/** Has a table tool use another column of one of its tables. */
export function replaceColumn({ stage, side, from, to }: Extract<Fix, { kind: "replace_column" }>): Gesture {
  return (definition) =>
    updateStage(definition, stage, (tool) => {
      const table = tablePorts(tool, (port) => portType(definition, port))[side];
      return withArguments(definition, tool, (port) => (port === table ? [{ path: [from], to }] : []));
    });
}

/** The script that would go on using the old name, where no problem could show that. */
export function scriptLeftBehind(definition: AppDefinition, from: string, rename: DataRename): Stage | undefined {
  return makerLeftBehind(definition, from, rename) ?? readerLeftBehind(definition, from, rename);
}

/** Data that declares nothing is not checked, so its reader goes unwarned, as do those after a script that rebuilds it. */
function readerLeftBehind(definition: AppDefinition, from: string, rename: DataRename): Stage | undefined {
  const renames: Renames = new Map([[from, [rename]]]);
  carry(definition, declare(definition, from, rename), renames);
  const taken = new Set(definition.stages.flatMap((stage) => stage.artifact_inputs.flatMap(sourcesOf)));
  return definition.stages.find((stage) => {
    const isBehind = (each: DataRename): boolean =>
      isInCode(definition, stage, each) && !isInCode(definition, stage, reversed(each));
    const ports = stage.artifact_inputs.filter((port) => renames.get(soleSource(port) ?? "")?.some(isBehind));
    if (ports.length === 0) return false;
    const made = rebuildsRows(stage) ? stage.artifact_defs.map(({ id }) => `${stage.id}.${id}`) : [];
    return [...ports.flatMap(sourcesOf), ...made].some((each) => taken.has(each) && isUndeclared(definition, each));
  });
}

function reversed(rename: DataRename): DataRename {
  const { path, value, to } = rename;
  return { ...(value === undefined ? { path: path.with(-1, to) } : { path, value: to }), to: oldWord(rename) };
}

function rebuildsRows(stage: Stage): boolean {
  const script = scriptOf(stage);
  return script !== undefined && scriptFacts(script).buildsObjects;
}

/** A table or JSON that may hold any names. */
function isUndeclared(definition: AppDefinition, from: Port["from"]): boolean {
  const { format, columns = [], schema = {} } = sourceType(definition, from) ?? {};
  return (format === "csv" || format === "json") && columns.length + Object.keys(schema).length === 0;
}

function makerLeftBehind(definition: AppDefinition, from: string, rename: DataRename): Stage | undefined {
  const { origin } = lineageOf(definition, from);
  const script = origin?.kind === "artifact" ? writtenScript(definition, origin.stage) : undefined;
  const yields = (word: string): boolean =>
    script !== undefined && (codeHas(script, word) || Boolean(namesGiven(definition, script)?.has(foldName(word))));
  if (!script || !yields(oldWord(rename)) || yields(rename.to)) return undefined;
  const after = declare(definition, from, rename);
  const renamed = scriptOf(graphOf(after).byUid.get(script.uid));
  const findings = renamed ? [...scriptFindings(after, renamed)] : [];
  return findings.some(({ message }) => message.includes(`\`${rename.to}\``)) ? undefined : script;
}

function oldWord({ path, value }: DataRename): string {
  return value ?? path.at(-1) ?? "";
}

function declare(definition: AppDefinition, from: string, rename: DataRename): AppDefinition {
  const { origin } = lineageOf(definition, from);
  if (!origin) return definition;
  if (origin.kind === "field")
    return updateField(definition, origin.field.uid, () => renamedType([rename], origin.field));
  return updateStage(definition, origin.stage.uid, (stage) => ({
    ...stage,
    artifact_defs: updateByUid(stage.artifact_defs, origin.artifact.uid, (artifact) => renamedType([rename], artifact)),
  }));
}

function columnRenames(before: AppDefinition, after: AppDefinition, from: string): DataRename[] {
  return renamesBetween(sourceType(before, from)?.columns, sourceType(after, from)?.columns);
}

/** Stage by stage, since what a table tool or a loop produces follows from what it takes. */
function carry(before: AppDefinition, edited: AppDefinition, renames: Renames): AppDefinition {
  let after = edited;
  // A port that merges sources keeps the old name too, since the others still have it.
  const through = (port: Port | undefined): DataRename[] => renames.get((port && soleSource(port)) ?? "") ?? [];
  for (const stage of graphOf(before).order) {
    if ([...stage.artifact_inputs, itemPort(before, stage)].every((port) => through(port).length === 0)) continue;
    const passed = passedOn(before, stage, through);
    after = updateStage(after, stage.uid, () => ({
      ...withArguments(before, withTexts(before, stage, through), through),
      artifact_inputs: stage.artifact_inputs.map((port) => withNeeds(before, stage, port, through(port))),
      artifact_defs: stage.artifact_defs.map((artifact) => renamedType(passed, artifact)),
      ...keptColumns(stage, through),
    }));
    for (const port of passedPorts(stage)) renames.set(`${stage.id}.${port.id}`, through(port));
    for (const artifact of stage.artifact_defs) {
      const from = `${stage.id}.${artifact.id}`;
      const declared = passed.filter((rename) => !sameJson(artifact, renamedType([rename], artifact)));
      const unseen = isUndeclared(before, from) ? leftInRows(before, stage, through) : [];
      renames.set(from, [...declared, ...unseen, ...columnRenames(before, after, from)]);
    }
  }
  return reuse(before, { ...after, examples: after.examples.map((example) => carryExample(before, example, renames)) });
}

type Through = (port: Port | undefined) => DataRename[];

/** The renames that a stage's own declarations follow: of kept columns, and of what a script hands on unread. */
function passedOn(definition: AppDefinition, stage: Stage, through: Through): DataRename[] {
  const kept = through(loopedPort(stage)).filter(({ path }) => stage.for_each?.keep_columns?.includes(path[0] ?? ""));
  const script = scriptOf(stage);
  if (!script) return kept;
  return [...kept, ...givenOnce(definition, script, through).filter((rename) => !isInCode(definition, script, rename))];
}

/** The renames that reach what a stage produces without declaring it: the rows that a table tool or a script hands on. */
function leftInRows(definition: AppDefinition, stage: Stage, through: Through): DataRename[] {
  if (dataToolOf(stage)?.conversion) return [];
  if (dataToolOf(stage)) return stage.artifact_inputs.flatMap(through);
  const script = scriptOf(stage);
  if (!script) return [];
  return givenOnce(definition, script, through).filter(
    (rename) => !rebuildsRows(script) || !isInCode(definition, script, rename),
  );
}

/** Without those whose old name another of the script's ports still declares. */
function givenOnce(definition: AppDefinition, stage: StageOf<"script">, through: Through): DataRename[] {
  const others = namesGiven(definition, {
    ...stage,
    artifact_inputs: stage.artifact_inputs.filter((port) => through(port).length === 0),
  });
  return stage.artifact_inputs.flatMap(through).filter(({ path }) => !others?.has(foldName(path.at(-1) ?? "")));
}

function isInCode(definition: AppDefinition, stage: Stage, rename: DataRename): boolean {
  const script = writtenScript(definition, stage);
  if (!script) return false;
  return rename.value === undefined ? codeHas(script, oldWord(rename)) : codeTestsFor(script, rename.value);
}

/** Code is not rewritten. Its port is made to need the old name instead, which is an error until its author has seen to it. */
function withNeeds(definition: AppDefinition, stage: Stage, port: Port, renames: DataRename[]): Port {
  const source = isUndeclared(definition, port.from) ? undefined : sourceType(definition, port.from);
  const held = renames.filter((rename) => isInCode(definition, stage, rename));
  const needs = held.reduce((current, { path }) => (source ? needing(current, source, path) : current), port);
  return renamedType(
    renames.filter((rename) => !held.includes(rename)),
    needs,
  );
}

function loopedPort(stage: Stage): Port | undefined {
  return stage.artifact_inputs.find(({ id }) => id === stage.for_each?.over);
}

function keptColumns(stage: Stage, through: Through): Pick<Stage, "for_each"> {
  const keep_columns = stage.for_each?.keep_columns?.map((name) => renamedColumn(through(loopedPort(stage)), name));
  return stage.for_each && keep_columns ? { for_each: { ...stage.for_each, keep_columns } } : {};
}

function withTexts(definition: AppDefinition, stage: Stage, through: Through): Stage {
  function reach(path: readonly string[], key: string): Reach {
    const source = sourceNamedBy(path);
    const carrier = source && portCarrying(definition, stage.artifact_inputs, source.from);
    const head = carrier?.id ?? path[0];
    const port =
      head === "item" ? itemPort(definition, stage, key) : stage.artifact_inputs.find(({ id }) => id === head);
    const root = namesInScope(definition, stage, key).find(({ name }) => name === head);
    return { renames: through(port), root, depth: carrier ? path.length - source.rest.length : 1 };
  }
  // Values first, while their names are still the old ones.
  const reworded = rewriteStageValues(stage, (path, value, key) => valueWithin(reach(path, key), path, value));
  return rewriteStageReferences(reworded, (path, key) => pathWithin(reach(path, key), path));
}

function pathWithin({ renames, root, depth }: Reach, path: readonly string[]): string[] | undefined {
  const renamed = [...path.slice(0, depth), ...renamedPath(renames, root, path.slice(depth))];
  return sameJson(renamed, path) ? undefined : renamed;
}

function valueWithin({ renames, root, depth }: Reach, path: readonly string[], value: string): string | undefined {
  return renamedValue(renames, root, path.slice(depth), value);
}

function withArguments(definition: AppDefinition, taker: Stage, through: Through): Stage {
  const stage = toolCallOf(taker);
  if (!stage) return taker;
  if (storeToolOf(stage)) return withMapping(definition, stage, through);
  const settings = dataToolOf(stage)?.settings;
  const args = settings?.arguments.safeParse(ownArguments(stage));
  if (!settings?.renamed || !args?.success) return stage;
  const tables = tablePorts(stage, (port) => portType(definition, port));
  const renamed = settings.renamed(args.data, (column, side = 0) => renamedColumn(through(tables[side]), column), {
    inputs: tables.map((port) => {
      const columns = port && portType(definition, port)?.columns;
      return columns?.length ? columns : undefined;
    }),
    renameValue: (column, value) => String(renamedJson(through(tables[0]), value, [column])),
  });
  const changed = Object.entries(renamed).filter(
    ([key, value]) => !sameJson(value, Reflect.get(Object(args.data), key)),
  );
  const written: StageOf<"tool">["arguments"] = Object.fromEntries(
    changed.map(([key, value]) => [key, jsonValue.parse(value)]),
  );
  return { ...stage, arguments: { ...stage.arguments, ...written } };
}

/** A stored table keeps its own names, so a renamed column goes on being stored under the old one. */
function withMapping(definition: AppDefinition, stage: StageOf<"tool">, through: Through): Stage {
  const { rows, columns: mapping } = storeArguments(stage);
  const [name, ...rest] = (typeof rows === "string" && soleReference(rows)) || [];
  const port = name === "item" ? itemPort(definition, stage) : stage.artifact_inputs.find(({ id }) => id === name);
  if (!port || rest.length > 0) return stage;
  const lines: Mapping = mapping ?? portType(definition, port)?.columns?.map(({ name }) => ({ column: name })) ?? [];
  const columns = lines.map((line) => {
    const column = renamedColumn(through(port), line.column);
    return column === line.column ? line : { column, as: line.as ?? line.column };
  });
  return sameJson(columns, lines) ? stage : { ...stage, arguments: { ...stage.arguments, columns } };
}

function carryExample(definition: AppDefinition, example: Example, renames: Renames): Example {
  const answers = Object.entries(example.input).map(([id, answer]) => {
    const from = `${FORM}.${id}`;
    const files = filesIn(answer).map((file) => ({ ...file, text: renamedText(definition, from, renames, file.text) }));
    return [id, files.length === 0 ? answer : Array.isArray(answer) ? files : files[0]];
  });
  const checks = example.checks.map((check) => ({ ...check, value: carriedValue(definition, check, renames) }));
  return { ...example, input: Object.fromEntries(answers), checks };
}

function carriedValue(definition: AppDefinition, { artifact, kind, value }: Check, all: Renames): Json {
  const [type, renames = []] = [sourceType(definition, artifact), all.get(artifact)];
  if (!type || renames.length === 0) return value;
  if (kind === "equals")
    return typeof value === "string" ? renamedText(definition, artifact, all, value) : renamedJson(renames, value);
  if (kind !== "condition" || typeof value !== "string") return value;
  const names = namesInCheck(definition, artifact, type);
  const named = (head: string | undefined): ScopeName | undefined => names.find(({ name }) => name === head);
  const { output } = parseFrom(artifact);
  const reach = ([head]: readonly string[]): Reach => {
    if (head === output || (head === ROW && type.format === "csv")) return { renames, root: named(head), depth: 1 };
    return { renames: head === FORM || type.format === "csv" ? [] : renames, root: named(output), depth: 0 };
  };
  const reworded = rewriteComparisons(value, (path, compared) => valueWithin(reach(path), path, compared));
  return rewriteCondition(reworded, (path) => {
    // A key of JSON stands by itself, which only a plain word can.
    const renamed = pathWithin(reach(path), path);
    return renamed && !/^[A-Za-z_]\w*$/.test(renamed[0] ?? "") ? [output, ...renamed] : renamed;
  });
}

function renamedText(definition: AppDefinition, from: string, all: Renames, text: string): string {
  const renames = all.get(from) ?? [];
  if (renames.length === 0) return text;
  if (sourceType(definition, from)?.format === "csv") return renamedCsv(renames, text);
  try {
    const json = jsonValue.parse(parseJsonText(text));
    const renamed = renamedJson(renames, json);
    return sameJson(json, renamed) ? text : stringifyJson(renamed);
  } catch (error) {
    if (error instanceof SyntaxError) return text;
    throw error;
  }
}
