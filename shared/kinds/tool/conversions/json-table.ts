import { z } from "zod";
import type { Column, DataType } from "../../../app/data-type.ts";
import { typesOf } from "../../../app/fit.ts";
import { LONG_NUMBER_FORMAT } from "../../../app/learn-schema.ts";
import { didYouMean, nearestName } from "../../../app/nearest-name.ts";
import type { Fix } from "../../../app/problem.ts";
import { error, type Finding } from "../../../app/validation/finding.ts";
import { isExactNumber, isRecord, type JsonObject, jsonValue, stringifyJson } from "../../../json.ts";
import { soleReference, writeTemplatePath } from "../../../language/template.ts";
import { lookUp } from "../../../language/values.ts";
import { LIMITS } from "../../../limits.ts";
import { TOO_MANY_ROWS } from "../../../table/check-table.ts";
import { foldName, uniqueNames } from "../../../table/column-names.ts";
import { quote, quoteAll } from "../../../table/issue-list.ts";
import { nameClash } from "../../../table/operations/operation.ts";
import { sizeLimit, sizeOf, TableFault } from "../../../table/operations/typed-table.ts";
import { forEachInSteps, mapInSteps, type Steps } from "../../../table/steps.ts";
import type { Table } from "../../../table/table.ts";
import {
  type Conversion,
  declaredColumns,
  pickedColumnShape,
  portNamed,
  tableType,
  unpickedFindings,
} from "./conversion.ts";
import { asSchema, closedKeys, kindsOf, leavesOf, partOf, templateSchema } from "./template-schema.ts";

const pickSchema = z.strictObject({
  path: z.string().default("").describe("Within one element, as in user.name."),
  ...pickedColumnShape,
});
export type JsonPick = z.output<typeof pickSchema>;

const schema = z.strictObject({
  rows: jsonValue.default("").describe("A list of objects, as in {{reply.body.items}}."),
  columns: z.array(pickSchema).default([]).describe("Every value when left out."),
});
type Arguments = z.output<typeof schema>;

export const jsonTable: Conversion<Arguments> = {
  arguments: schema,
  templates: ["rows"],
  gap({ rows, columns }): string | undefined {
    if (rows === "") return "a list to make rows of";
    return columns.some(({ path }) => readPath(path).length === 0)
      ? "a path for each column"
      : nameClash(columns.map(nameOf));
  },
  summary: ({ rows }) => `A row for each of ${typeof rows === "string" ? rows.replace(/[{}]/g, "") : "a list"}`,
  type({ rows, columns }, around): DataType | undefined {
    const element = asSchema(templateSchema(rows, around).items);
    const made = columns.length > 0 ? pickedColumns(columns, element) : promisedColumns(element);
    return made.length > 0 ? tableType(made, declaredColumns(around.stage)) : undefined;
  },
  *findings({ rows, columns }, around, name): Iterable<Finding> {
    if (rows === "") return;
    const list = templateSchema(rows, around);
    const element = asSchema(list.items);
    const written = typeof rows === "string" ? `\`${rows}\`` : "`rows`";
    if (!mayBe(list, "array")) {
      const port = portNamed(rows, around.stage);
      const isFile = port && around.typeOf(port)?.format === "file";
      const what = isFile ? "a file that is not read. Give it the format json" : wordsFor(list);
      const [path, [inner]] = [typeof rows === "string" && soleReference(rows), listsIn(list)];
      const to = path && inner ? writeTemplatePath([...path, ...inner]) : undefined;
      const fix: Fix | undefined = to
        ? { kind: "replace_tag", stage: around.stage.uid, tag: String(rows), to }
        : undefined;
      yield error(
        "not_a_list",
        ["arguments", "rows"],
        `${name} needs a list, but ${written} is ${what}.${didYouMean(to)}`,
        { fix },
      );
    } else if (!mayBe(element, "object")) {
      const message = `${name} needs a list of objects, but each element of ${written} is ${wordsFor(element)}.`;
      yield error("not_a_list", ["arguments", "rows"], message);
    } else {
      for (const { path } of columns) yield* pathFindings(readPath(path), element, name);
    }
    if (columns.length > 0) yield* unpickedFindings(columns.map(nameOf), around.stage, name);
  },
};

const SEGMENT = /\[((?:\\.|[^\]\\])*)\]|[^.[]+/gs;

/** `user.name`, `tags[0]`, and `[a.b]` for a key that has a dot. */
export function readPath(path: string): string[] {
  return [...path.matchAll(SEGMENT)].map(([plain, bracketed]) => bracketed?.replace(/\\(.)/gs, "$1") ?? plain);
}

export function writePath(path: readonly string[]): string {
  return path.map((key) => (/^[^.[\]]+$/.test(key) ? key : `[${key.replace(/[\\\]]/g, "\\$&")}]`)).join(".");
}

export function nameOf({ path, as }: JsonPick): string {
  return as.trim() || readPath(path).join(".");
}

function mayBe(part: JsonObject, type: string): boolean {
  const types = typesOf(part);
  return types.length === 0 || types.includes(type);
}

const WORDS: Record<string, string> = { string: "text", object: "an object", array: "a list", boolean: "yes or no" };

function wordsFor(part: JsonObject): string {
  const [kind] = kindsOf(part);
  return kind ? (WORDS[kind] ?? "a number") : "null";
}

function listsIn(part: JsonObject): string[][] {
  return leavesOf(part).flatMap(({ path, schema }) =>
    kindsOf(schema).includes("array") && mayBe(asSchema(schema.items), "object") ? [path] : [],
  );
}

function schemaAt(element: JsonObject, path: string[]): JsonObject | undefined {
  return path.reduce<JsonObject | undefined>((part, key) => part && partOf(part, key), element);
}

function columnOf(name: string, part: JsonObject = {}): Column {
  const kinds = kindsOf(part);
  const isNumber = kinds.length > 0 && kinds.every((kind) => kind === "number" || kind === "integer");
  if (isNumber && part.format !== LONG_NUMBER_FORMAT) return { name, type: "number" };
  return kinds.join() === "boolean" ? { name, type: "boolean" } : { name };
}

function promisedColumns(element: JsonObject): Column[] {
  const leaves = leavesOf(element);
  return uniqueNames(leaves.map(({ path }) => path.join("."))).map((name, at) => columnOf(name, leaves[at]?.schema));
}

function pickedColumns(picks: JsonPick[], element: JsonObject): Column[] {
  return picks.map((pick) =>
    pick.type
      ? { name: nameOf(pick), type: pick.type }
      : columnOf(nameOf(pick), schemaAt(element, readPath(pick.path))),
  );
}

function* pathFindings(path: string[], element: JsonObject, name: string): Iterable<Finding> {
  for (const [at, key] of path.entries()) {
    const owner = schemaAt(element, path.slice(0, at));
    if (!owner) return;
    const keys = closedKeys(owner);
    if (partOf(owner, key) || (mayBe(owner, "object") && keys.length === 0)) continue;
    const nearest = nearestName(key, keys);
    const hint = didYouMean(nearest && writePath(path.with(at, nearest)));
    const message = `${name} picks \`${writePath(path)}\`, which the elements of its list do not have.${hint}`;
    return yield error("missing_column", ["arguments"], message);
  }
}

export interface JsonRows {
  list: unknown;
  /** What to call the list in a message. */
  label: string;
  picks: JsonPick[];
  /** The schema of each element, as far as it is declared. */
  element: JsonObject;
  declared: Column[];
}

/** Numbers keep their digits. It throws a `TableFault`. */
export function* tableFromJson({ list, label, picks, element, declared }: JsonRows): Steps<Table> {
  if (list === undefined) throw new TableFault(`${label} is missing, so there is no list to make rows of.`);
  if (!Array.isArray(list)) throw new TableFault(`${label} is ${valueKind(list)}, not a list.${listHint(list)}`);
  if (list.length > LIMITS.tableRows) throw new TableFault(TOO_MANY_ROWS.message);
  if (!list.every(isRecord)) {
    const at = list.findIndex((each) => !isRecord(each));
    throw new TableFault(`Element ${at + 1} of ${label} is ${valueKind(list[at])}. Each row must be an object.`);
  }

  const paths = picks.length > 0 ? picks.map(({ path }) => readPath(path)) : yield* pathsIn(list, element, declared);
  const columns = picks.length > 0 ? picks.map(nameOf) : uniqueNames(paths.map((path) => path.join(".")));
  if (list.length === 0) {
    const typed = tableType(
      columns.map((name) => ({ name })),
      declared,
    );
    return { columns: typed.columns?.map(({ name }) => name) ?? [], rows: [] };
  }
  if (columns.length === 0) throw new TableFault(`The elements of ${label} are empty, so there are no columns.`);

  // A path that nothing declares and no element has is more likely a slip than a column of blanks.
  const unseen = new Set(picks.length > 0 ? paths.filter((path) => !schemaAt(element, path)) : []);
  const count = sizeLimit("Pick fewer columns.");
  const rows = yield* mapInSteps(list, (values) => {
    const row = paths.map((path) => {
      const value = lookUp({ values }, path);
      if (unseen.has(path) && (value !== undefined || endsInNothing(values, path))) unseen.delete(path);
      return cellOf(value);
    });
    count(sizeOf(row), row.length);
    return row;
  });
  const [lacking] = unseen;
  if (!lacking) return { columns, rows };
  const found = quoteAll(Object.keys(list[0] ?? {}));
  throw new TableFault(`No element of ${label} has ${quote(writePath(lacking))}. The first has: ${found}.`);
}

/** As `assignee.name` does where nobody is assigned, and `tags.0` where there are none. */
function endsInNothing(values: Record<string, unknown>, path: string[]): boolean {
  return path.slice(1).some((key, at) => {
    const owner = lookUp({ values }, path.slice(0, at + 1));
    return owner === null || (Array.isArray(owner) && /^\d+$/.test(key) && owner.length <= Number(key));
  });
}

function cellOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" && !isExactNumber(value) ? stringifyJson(value) : String(value);
}

function valueKind(value: unknown): string {
  if (value === null) return "null";
  return isExactNumber(value) ? "a number" : wordsFor({ type: Array.isArray(value) ? "array" : typeof value });
}

function listHint(value: unknown): string {
  const lists = isRecord(value) ? Object.keys(value).filter((key) => Array.isArray(value[key])) : [];
  return lists.length > 0 ? ` The lists in it are: ${quoteAll(lists)}.` : "";
}

/** Where the elements have something. */
interface Place {
  path: string[];
  inside: Map<string, Place>;
  /** It is one column, even where it holds an object. */
  isWhole: boolean;
  hasValue: boolean;
}

/** Objects deeper than this stay in one cell, as JSON. */
const DEEPEST = 8;

/** The declared paths, and the others in the order first seen. */
function* pathsIn(list: Record<string, unknown>[], element: JsonObject, declared: Column[]): Steps<string[][]> {
  const names = new Set(declared.map(({ name }) => foldName(name)));
  let [places, values] = [0, 0];
  function enter({ path: within, inside }: Place, key: string): Place {
    const known = inside.get(key);
    if (known) return known;
    const path = [...within, key];
    const isWhole = path.length >= DEEPEST || names.has(foldName(path.join(".")));
    const place: Place = { path, inside: new Map(), isWhole, hasValue: false };
    inside.set(key, place);
    places++;
    return place;
  }
  function visit(record: Record<string, unknown>, owner: Place): void {
    for (const [key, value] of Object.entries(record)) {
      const place = enter(owner, key);
      values++;
      if (isRecord(value) && !place.isWhole) visit(value, place);
      else place.hasValue ||= value !== null;
    }
  }
  const gather = ({ inside }: Place): string[][] =>
    [...inside.values()].flatMap((place) =>
      place.hasValue || place.inside.size === 0 ? [place.path, ...gather(place)] : gather(place),
    );

  const root: Place = { path: [], inside: new Map(), isWhole: false, hasValue: false };
  for (const { path } of leavesOf(element)) path.reduce(enter, root).isWhole = true;
  values += places * list.length;
  yield* forEachInSteps(list, (record) => visit(record, root));
  // Objects keyed by their data make a table that grows with the square of their count.
  if (places * list.length > Math.max(values * 20, 1_000_000))
    throw new TableFault(`The elements have ${places} different keys between them. Pick the columns to keep.`);
  return gather(root);
}
