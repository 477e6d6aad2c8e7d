import type { DataType } from "../../app/data-type.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { fieldKindOf } from "../../app/field.ts";
import { propertiesOf, stringsIn, typesOf } from "../../app/fit.ts";
import { frameOf } from "../../app/frames.ts";
import { deriveId, idSchema, RESERVED_IDS } from "../../app/ids.ts";
import { SOURCE_FILE } from "../../app/loop-items.ts";
import { didYouMean, nearestName } from "../../app/nearest-name.ts";
import { portType } from "../../app/port-types.ts";
import type { Fix } from "../../app/problem.ts";
import { type Port, parseFrom, type StageOf, soleSource, stageName } from "../../app/stage.ts";
import { flowNames, itemPort } from "../../app/stage-scope.ts";
import { error, type Finding } from "../../app/validation/finding.ts";
import { isRecord } from "../../json.ts";
import { type ScriptGroup, type ScriptReference, scriptFacts } from "../../language/script.ts";
import { foldName } from "../../table/column-names.ts";
import { codeSpells } from "./written-script.ts";

type Script = StageOf<"script">;

/** `alias` is what it was likely called before its id was changed. */
interface Declared {
  id: string;
  alias: string;
}

const AT = ["script_code"];

/** Checks that a script's code and its declarations agree, as far as the code shows. */
export function* scriptFindings(definition: AppDefinition, stage: Script): Iterable<Finding> {
  const reported = new Set<string>();
  for (const { group, ...word } of scriptFacts(stage).references) {
    const key = `${group}.${word.name}`;
    if (group === "vars" || reported.has(key) || partsOf(definition, stage, group).some(({ id }) => id === word.name))
      continue;
    reported.add(key);
    yield* undeclaredFindings(definition, stage, { ...word, group });
  }
  yield* stageFindings(definition, stage);
  yield* unmadeFindings(definition, stage);
}

/** A wrong name would hand out no address, or make every round look like the first. */
function* stageFindings(definition: AppDefinition, stage: Script): Iterable<Finding> {
  const reads = new Map(scriptFacts(stage).stages.map((read) => [`${read.of}.${read.name}`, read]));
  for (const [path, { of, name }] of reads) {
    const scope = flowNames(definition, stage).find((each) => each.name === of);
    const ids = scope?.members().map((member) => member.name) ?? [];
    if (scope?.open || ids.includes(name)) continue;
    const fault =
      of === "callbacks" ? "it can hand out the address of no such wait" : "no such stage is in a loop with it";
    const message = `${stageName(stage)} reads \`ctx.${path}\`, but ${fault}.${didYouMean(nearestName(name, ids))}`;
    yield error("undeclared_in_script", AT, message);
  }
}

function partsOf(
  definition: AppDefinition,
  stage: Script,
  group: ScriptGroup,
): { id: string; label?: string; title?: string; from?: Port["from"] }[] {
  if (group === "input") return definition.input_schema;
  return group === "artifacts" ? stage.artifact_inputs : stage.artifact_defs;
}

function* undeclaredFindings(
  definition: AppDefinition,
  stage: Script,
  { group, name, start }: ScriptReference & { group: Exclude<ScriptGroup, "vars"> },
): Iterable<Finding> {
  const declared = partsOf(definition, stage, group).map(
    ({ id, label, title, from }): Declared => ({
      id,
      alias: deriveId(label ?? title ?? parseFrom(soleSource({ from: from ?? "" }) ?? "").output, [], id),
    }),
  );
  const { references } = scriptFacts(stage);
  const unused = declared.filter(({ id }) => !references.some((other) => other.group === group && other.name === id));
  // A key too many may be on a path that never runs. Beside an artifact that is never returned, it is a wrong name.
  if (group === "result" && unused.length === 0) return;
  const candidates = group === "result" ? unused : declared;
  const meant =
    candidates.find(({ alias }) => alias === name)?.id ??
    nearestName(
      name,
      candidates.map(({ id }) => id),
    ) ??
    (group !== "input" && unused.length === 1 ? unused[0]?.id : undefined);
  const fix: Fix | undefined = meant
    ? { kind: "replace_in_script", stage: stage.uid, group, from: name, to: meant }
    : group === "input" && idSchema.safeParse(name).success && !RESERVED_IDS.includes(name)
      ? { kind: "add_field", id: name, required: true }
      : undefined;
  const where = `\`${name}\` on line ${stage.script_code.slice(0, start).split("\n").length}`;
  const fault = {
    input: `reads the field ${where}, but the form has no such field`,
    artifacts: `reads the port ${where}, but takes nothing of that name`,
    result: `returns ${where}, but declares no such artifact`,
  }[group];
  const others =
    declared.length > 0 && declared.length <= 5 ? ` It has ${declared.map(({ id }) => `\`${id}\``).join(", ")}.` : "";
  yield error("undeclared_in_script", AT, `${stageName(stage)} ${fault}.${didYouMean(meant) || others}`, { fix });
}

/** A column or a property must come from the code, or from something that the stage takes. */
function* unmadeFindings(definition: AppDefinition, stage: Script): Iterable<Finding> {
  const { spellsOutKeys, buildsObjects, names } = scriptFacts(stage);
  if (!spellsOutKeys || !stage.artifact_defs.some(({ columns, schema }) => columns ?? schema)) return;
  const given = namesGiven(definition, stage);
  const handsOn = given !== undefined && given.size > 0 && (names.has("artifacts") || names.has("item"));
  // With neither, all that it can return is an empty list, which fits any columns.
  if (!given || (!handsOn && !buildsObjects)) return;
  // A JSON answer can hold rows with any names.
  if (definition.input_schema.some(({ id, type }) => type === "json" && stage.script_code.includes(id))) return;
  const supplied = [...definition.input_schema, ...stage.artifact_inputs].map(({ id }) => id);
  const dates = definition.input_schema.some((field) => fieldKindOf(field).holds === "range") ? ["from", "to"] : [];
  const known = new Set([...given, ...[...supplied, ...dates, ...(stage.for_each?.keep_columns ?? [])].map(foldName)]);
  for (const [index, { id, uid, columns = [], schema }] of stage.artifact_defs.entries()) {
    const root = isRecord(schema?.items) ? schema.items : schema;
    const required = [
      ...columns.flatMap(({ name, required }) => (required === false ? [] : name)),
      ...stringsIn(root?.required),
    ];
    for (const name of required.filter(
      (each) => each.trim() && !known.has(foldName(each)) && !codeSpells(stage, each),
    )) {
      const what = `${columns.length > 0 ? "column" : "property"} \`${name}\``;
      const message = `${stageName(stage)} promises the ${what} in \`${id}\`, but its code never names it and nothing that it takes declares it.`;
      yield error("unmade_column", ["artifact_defs", index], message, { artifact: uid });
    }
  }
}

/** The columns and properties of a stage's ports, folded. Nothing when one of them may hold any. */
export function namesGiven(definition: AppDefinition, stage: Script): Set<string> | undefined {
  // It may hand on what an earlier round made.
  if (frameOf(definition, stage, "loop") && stage.script_code.includes("previous")) return undefined;
  const ports = new Set([...stage.artifact_inputs, ...[itemPort(definition, stage) ?? []].flat()]);
  const names = [...ports].flatMap((port) => namesIn(portType(definition, port)));
  return names.every((name) => name !== undefined) ? new Set(names.map(foldName)) : undefined;
}

/** `undefined` stands for any name. */
function namesIn(type: DataType | undefined): (string | undefined)[] {
  if (!type) return [undefined];
  const files = type.multiple ? [SOURCE_FILE, "name"] : [];
  if (type.format === "csv")
    return type.columns?.length ? [...files, ...type.columns.map(({ name }) => name)] : [undefined];
  if (type.format === "json") return [...files, ...propertyNames(type.schema)];
  // Text may itself be a table.
  return type.format === "image" ? [...files, "name", "mime", "bytes"] : [undefined];
}

function propertyNames(schema: unknown): (string | undefined)[] {
  if (!isRecord(schema)) return [undefined];
  const types = typesOf(schema);
  if (types.includes("array")) return propertyNames(schema.items);
  if (types.length > 0 && !types.includes("object")) return [];
  const properties = [...propertiesOf(schema)];
  if (properties.length === 0 || schema.additionalProperties) return [undefined];
  return [
    ...stringsIn(schema.required),
    ...properties.flatMap(([name, property]) => [name, ...propertyNames(property)]),
  ];
}
