import { isExactNumber, isRecord, stringifyJson } from "../json.ts";
import type { ColumnReading } from "../table/cell-value.ts";

/** What the names in a template or a condition stand for. */
export interface Scope {
  /** Fields and ports by id, and `input`, `item` and `stages`. Only own properties are read. */
  values: Record<string, unknown>;
  /** How a bare name, or `previous.STAGE.ARTIFACT`, is written into text, where that is not just its value: a table is written as CSV. */
  textOf?: (name: string) => string | undefined;
  /** How a name is read, where it stands for a cell of a table. */
  columnOf?: (path: readonly string[]) => ColumnReading | undefined;
  /** What `now()` and `today()` read, in milliseconds since 1970. Whatever is replayed gives a stored one. Without it, the time it is. */
  now?: number;
  /** Set by a template, within its `{{#each}}`. */
  loops?: Loops;
}

/** Where a loop has got to. */
export interface Turn {
  list: readonly unknown[];
  index: number;
}

export interface Loops {
  /** The outermost first. */
  turns: readonly Turn[];
  /** Throws once the template has done all the work that it may. */
  spend(steps: number): void;
}

/** Reads own properties only, so `constructor` and `__proto__` are names like any other. */
export function lookUp(scope: Scope, path: readonly string[]): unknown {
  return valueWithin(scope.values, path);
}

export function valueWithin(whole: unknown, path: readonly string[]): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      value === null || value === undefined || isExactNumber(value) ? undefined : ownProperty(Object(value), key),
    whole,
  );
}

function ownProperty(owner: object, key: string): unknown {
  return Object.hasOwn(owner, key) ? Reflect.get(owner, key) : undefined;
}

const EMPTY_FILES = new WeakSet<object>();

/** For a file that holds nothing, such as a table of no rows, which its name and its header's bytes do not show. */
export function markEmpty<File extends object>(file: File): File {
  EMPTY_FILES.add(file);
  return file;
}

/** The one meaning of "empty", for `== null`, `!`, `{{#if}}` and a bare name alike. 0 and false are values. */
export function isEmpty(value: unknown): boolean {
  if (value === null || value === undefined) return true;
  if (typeof value === "string") return value.trim() === "";
  if (typeof value !== "object") return false;
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length === 0;
  return EMPTY_FILES.has(value) || Object.keys(value).length === 0;
}

export function isTruthy(value: unknown): boolean {
  return Boolean(value) && !isEmpty(value);
}

export function valueAsText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object" || isExactNumber(value)) return String(value);
  const isPlainList =
    Array.isArray(value) && value.every((element) => typeof element !== "object" || isExactNumber(element));
  return isPlainList ? value.join(", ") : stringifyJson(value);
}

const QUOTED_CHARACTERS = 200;

/** Short, however large the value is. */
export function valueInWords(value: unknown): string {
  if (value === undefined) return "is missing";
  if (isEmpty(value)) return "is empty";
  if (Array.isArray(value) && value.every(isRecord))
    return `has ${value.length} ${value.length === 1 ? "row" : "rows"}`;
  const isFile = isRecord(value) && "mime" in value && ("base64" in value || "bytes" in value);
  const json = stringifyJson(isFile ? value.name : value) ?? "";
  const quoted = json.length > QUOTED_CHARACTERS ? `${json.slice(0, QUOTED_CHARACTERS)}…` : json;
  return isFile ? `is the file ${quoted}` : `is ${quoted}`;
}
