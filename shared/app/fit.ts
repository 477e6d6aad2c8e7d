import { isRecord } from "../json.ts";
import type { Column, ColumnType, DataType, Format } from "./data-type.ts";

export type Misfit =
  | { kind: "format"; wanted: Format; given: Format }
  | { kind: "missing_column"; column: Column }
  | { kind: "optional_column"; column: Column }
  | { kind: "column_type"; column: Column; given: ColumnType }
  | { kind: "column_options"; column: Column; extra: string[] }
  | SchemaMisfit;

/** The reasons why a source does not satisfy a port; none when it does, or when only a run can tell. */
export function fit(source: DataType, port: Partial<DataType>): Misfit[] {
  if (port.format === "file") return [];
  const wanted = port.format ?? impliedFormat(port) ?? source.format;
  if (wanted !== source.format) return [{ kind: "format", wanted, given: source.format }];
  if (isLeftToTheRun(source, port)) return [];
  if (wanted === "json") return schemaMisfits(source.schema, port.schema);
  const given = new Map(source.columns?.map((column) => [column.name, column]));
  return (port.columns ?? []).flatMap((column) => columnMisfits(given.get(column.name), column));
}

/** The port asks for columns or a schema, and its source declares none. */
export function isLeftToTheRun(source: DataType, port: Partial<DataType>): boolean {
  if (source.format === "csv") return Boolean(port.columns?.length) && !source.columns?.length;
  return source.format === "json" && hasKeys(port.schema) && !hasKeys(source.schema);
}

/** One sentence, given what to call the stage that takes the data and whatever gives it. */
export function describeMisfit(misfit: Misfit, { taker, giver }: { taker: string; giver: string }): string {
  switch (misfit.kind) {
    case "format":
      return `${taker} needs ${misfit.wanted}, but ${giver} produces ${misfit.given}.`;
    case "missing_column":
      return `${taker} needs the column \`${misfit.column.name}\`, which ${giver} does not produce.`;
    case "optional_column":
      return `${taker} needs the column \`${misfit.column.name}\`, which ${giver} may leave out.`;
    case "column_type": {
      const { name, type = "string" } = misfit.column;
      return `${taker} needs the column \`${name}\` as a ${type}, but ${giver} produces it as a ${misfit.given}.`;
    }
    case "column_options":
      return `${taker} does not accept ${misfit.extra.join(", ")} in the column \`${misfit.column.name}\`, which ${giver} may produce.`;
    case "missing_property":
      return `${taker} needs the property \`${misfit.property}\`, which ${giver} does not promise.`;
    case "property_type": {
      const what = misfit.property ? `the property \`${misfit.property}\`` : "its JSON";
      return `${taker} needs ${what} as ${misfit.wanted}, but ${giver} produces ${misfit.given}.`;
    }
  }
}

function impliedFormat({ columns, schema }: Partial<DataType>): Format | undefined {
  if (columns?.length) return "csv";
  return hasKeys(schema) ? "json" : undefined;
}

function hasKeys(schema: DataType["schema"]): boolean {
  return Object.keys(schema ?? {}).length > 0;
}

function columnMisfits(given: Column | undefined, column: Column): Misfit[] {
  const isNeeded = column.required !== false;
  if (!given) return isNeeded ? [{ kind: "missing_column", column }] : [];
  const givenType = given.type ?? "string";
  if (givenType !== (column.type ?? "string")) return [{ kind: "column_type", column, given: givenType }];
  if (isNeeded && given.required === false) return [{ kind: "optional_column", column }];
  const allowed = new Set(column.options);
  const extra = allowed.size > 0 ? (given.options ?? []).filter((option) => !allowed.has(option)) : [];
  return extra.length > 0 ? [{ kind: "column_options", column, extra }] : [];
}

type SchemaMisfit =
  | { kind: "missing_property"; property: string }
  /** `property` is empty for the value as a whole. */
  | { kind: "property_type"; property: string; wanted: string; given: string };

/** What such a schema promises cannot be read off its `properties`, so the run checks the value instead. */
const INDIRECT_KEYWORDS = ["$ref", "allOf", "anyOf", "oneOf"];

/** Where the JSON Schema `given` fails to promise what `wanted` requires. */
function schemaMisfits(given: unknown, wanted: unknown, at = ""): SchemaMisfit[] {
  if (!isRecord(wanted)) return [];
  const promise = isRecord(given) ? given : {};
  if (INDIRECT_KEYWORDS.some((keyword) => keyword in promise)) return [];
  if (!typesFit(typesOf(promise), typesOf(wanted))) {
    const [want, give] = [typesOf(wanted).join(" or "), typesOf(promise).join(" or ") || "any value"];
    return [{ kind: "property_type", property: at, wanted: want, given: give }];
  }
  const inside = (name: string): string => (at ? `${at}.${name}` : name);
  const promised = new Set(stringsIn(promise.required));
  const missing = stringsIn(wanted.required).filter((name) => !promised.has(name));
  const offered = propertiesOf(promise);
  return [
    ...missing.map((name): SchemaMisfit => ({ kind: "missing_property", property: inside(name) })),
    ...[...propertiesOf(wanted)]
      .filter(([name]) => (offered.has(name) || promised.has(name)) && !missing.includes(name))
      .flatMap(([name, schema]) => schemaMisfits(offered.get(name), schema, inside(name))),
    ...schemaMisfits(promise.items, wanted.items, `${at}[]`),
  ];
}

export function propertiesOf(schema: Record<string, unknown>): Map<string, unknown> {
  return new Map(isRecord(schema.properties) ? Object.entries(schema.properties) : []);
}

/** The types that a schema allows, stated or implied. Empty when it does not say. */
export function typesOf(schema: Record<string, unknown>): string[] {
  if (schema.type !== undefined) return stringsIn([schema.type].flat());
  const listed = "const" in schema ? [schema.const] : schema.enum;
  if (Array.isArray(listed)) return [...new Set(listed.map(typeOfValue))];
  if ("properties" in schema || "required" in schema) return ["object"];
  return "items" in schema ? ["array"] : [];
}

export function stringsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((element) => typeof element === "string") : [];
}

export function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

export function typesFit(given: string[], wanted: string[]): boolean {
  const accepts = (type: string): boolean => wanted.includes(type) || (type === "integer" && wanted.includes("number"));
  return wanted.length === 0 || (given.length > 0 && given.every(accepts));
}
