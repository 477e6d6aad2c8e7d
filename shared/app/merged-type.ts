import { isRecord, type Json, type JsonObject, sameJson } from "../json.ts";
import { type Column, type DataType, typeOf } from "./data-type.ts";
import { propertiesOf, stringsIn, typesFit, typesOf } from "./fit.ts";

/** What is sure of a port that takes either of two types. Where they clash, that is reported, and the first stands. */
export function commonType(a: DataType, b: DataType): DataType {
  if (a.format !== b.format) return a;
  const schema = a.schema && b.schema && commonSchema(a.schema, b.schema);
  return typeOf({ ...a, columns: commonColumns(a.columns, b.columns), schema });
}

/** How two types contradict each other, as what each would make of one thing. */
export function clashOf(a: DataType, b: DataType): { subject: string; sides: [string, string] } | undefined {
  const formatOf = ({ format, multiple }: DataType): string => (multiple ? "many files" : format);
  if (formatOf(a) !== formatOf(b)) return { subject: "", sides: [formatOf(a), formatOf(b)] };
  for (const { name, type = "string" } of a.columns ?? []) {
    const other = b.columns?.find((column) => column.name === name);
    const otherType = other?.type ?? "string";
    if (other && otherType !== type) return { subject: `the column \`${name}\``, sides: [type, otherType] };
  }
  const share = (first: string[], second: string[]): boolean =>
    first.length === 0 || second.length === 0 || first.some((name) => second.includes(name));
  const [columns, others] = [namesIn(a), namesIn(b)];
  if (!share(columns, others)) return { subject: "", sides: [listed(columns), listed(others)] };
  return schemaClash(a.schema, b.schema, "");
}

function namesIn({ columns = [] }: DataType): string[] {
  return columns.map(({ name }) => name);
}

function listed(columns: string[]): string {
  return `the columns ${columns.map((name) => `\`${name}\``).join(", ")}`;
}

function schemaClash(a: unknown, b: unknown, at: string): ReturnType<typeof clashOf> {
  if (!isRecord(a) || !isRecord(b)) return undefined;
  const [first = [], second = []] = [a, b].map((schema) => typesOf(schema).filter((type) => type !== "null"));
  if (!typesFit(first, second) && !typesFit(second, first))
    return { subject: at ? `the property \`${at}\`` : "its JSON", sides: [first.join(" or "), second.join(" or ")] };
  const others = propertiesOf(b);
  const clashes = [...propertiesOf(a)].map(([name, own]) =>
    schemaClash(own, others.get(name), at ? `${at}.${name}` : name),
  );
  return clashes.find(Boolean) ?? schemaClash(a.items, b.items, `${at}[]`);
}

/** A column that only one has may be missing. */
function commonColumns(a: Column[] | undefined, b: Column[] | undefined): Column[] | undefined {
  if (!a?.length || !b?.length) return undefined;
  const names = [...new Set([...a, ...b].map(({ name }) => name))];
  return names.map((name): Column => {
    const [first, second] = [a, b].map((columns) => columns.find((column) => column.name === name));
    if (!first || !second) return { name, ...(first ?? second), required: false };
    const { options: _, drop_time: __, ...column } = first;
    const options = first.options && second.options && [...new Set([...first.options, ...second.options])];
    return { ...column, ...(options && { options }), ...(second.required === false && { required: false }) };
  });
}

function commonSchema(a: Json | undefined, b: Json | undefined): JsonObject {
  if (!isRecord(a) || !isRecord(b)) return {};
  if (sameJson(a, b)) return a;
  const [first, second] = [typesOf(a), typesOf(b)];
  if (first.length === 0 || second.length === 0) return {};
  const types = [...new Set([...first, ...second])];
  const schema: JsonObject = { type: types.length === 1 ? (types[0] ?? null) : types };
  if (Array.isArray(a.enum) && Array.isArray(b.enum)) schema.enum = [...new Set([...a.enum, ...b.enum])];
  if (a.items && b.items) schema.items = commonSchema(a.items, b.items);
  if (isRecord(a.properties) && isRecord(b.properties)) {
    const others = new Map(Object.entries(b.properties));
    const shared = Object.entries(a.properties).map(([name, own]) => [
      name,
      commonSchema(own, others.get(name) ?? own),
    ]);
    schema.properties = { ...b.properties, ...Object.fromEntries(shared) };
    schema.required = stringsIn(a.required).filter((name) => stringsIn(b.required).includes(name));
  }
  return schema;
}
