import { Ajv, type ErrorObject } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { isRecord, type Json, type JsonObject } from "../../shared/json.ts";
import { formatPath, type Issue } from "../../shared/result.ts";
import { IssueList, quote } from "../../shared/table/issue-list.ts";

/** What is wrong with a value. References, lookarounds and backreferences can make it take any time at all. */
export type Validator = (value: Json) => Issue[];

/** RE2 would read these in its own way: a backreference as an octal number, and `[[:alpha:]` as part of a class. */
const NOT_FOR_RE2 = /\\[1-9]|\[:/;

/** Throws if the schema cannot be used. */
export function compileSchema(schema: JsonObject): Validator {
  const Dialect = /draft-0[467]/.test(String(schema.$schema)) ? Ajv : Ajv2020;
  // One instance for each schema keeps one App's `$id` from clashing with another's.
  const ajv = new Dialect({
    allErrors: true,
    verbose: true,
    strict: false,
    ownProperties: true,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    code: { regExp: Object.assign((source: string) => compilePattern(source), { code: "compilePattern" }) },
  });
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    schemaType: "boolean",
    errors: false,
    validate: (isAsked: boolean, items: Json[]) => !isAsked || findRepeat(items) === undefined,
  });
  const validate = ajv.compile({ ...schema, $async: false });
  return (value) => {
    if (validate(value)) return [];
    const issues = new IssueList();
    for (const error of validate.errors ?? []) issues.add(describe(error));
    return issues.toIssues();
  };
}

/** An ECMAScript pattern, matched in time linear in the text wherever RE2 can express it. Ajv keys it by `toString`. */
function compilePattern(source: string): Pick<RegExp, "test"> & { toString(): string } {
  const native = new RegExp(source, "u");
  let engine: Pick<RegExp, "test"> | undefined;
  return {
    test(text: string): boolean {
      // Not before it is needed, since only a check has a time limit, and a short pattern can be a long program.
      engine ??= linear(native) ?? native;
      return engine.test(text);
    },
    toString: () => native.toString(),
  };
}

function linear(pattern: RegExp): RE2JS | undefined {
  try {
    return NOT_FOR_RE2.test(pattern.source) ? undefined : RE2JS.compile(RE2JS.translateRegExp(pattern));
  } catch {
    return undefined;
  }
}

/** The positions of the first two equal items. Ajv's own search compares every pair. */
function findRepeat(items: unknown[]): [number, number] | undefined {
  const seen = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const text = JSON.stringify(item, (_key, part: unknown) =>
      isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
    );
    const first = seen.get(text);
    if (first !== undefined) return [first, index];
    seen.set(text, index);
  }
  return undefined;
}

function placeOf(pointer: string): string {
  const segments = pointer.split("/").slice(1);
  const keys = segments.map((key) =>
    /^\d+$/.test(key) ? Number(key) : key.replaceAll("~1", "/").replaceAll("~0", "~"),
  );
  return formatPath(keys) || "The value";
}

function sketch(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

function describe({ instancePath, keyword, params, message, data }: ErrorObject): string {
  const place = placeOf(instancePath);
  if (keyword === "required") return `${place} lacks the property ${quote(params.missingProperty)}.`;
  if (keyword === "additionalProperties")
    return `${place} may not have the property ${quote(params.additionalProperty)}.`;
  if (keyword === "enum")
    return `${place} must be one of ${JSON.stringify(params.allowedValues)}, got ${sketch(data)}.`;
  if (keyword === "uniqueItems" && Array.isArray(data))
    return `${place} may not have duplicate items, but [${findRepeat(data)?.join("] and [")}] are the same.`;
  if (keyword === "const") return `${place} must be ${JSON.stringify(params.allowedValue)}, got ${sketch(data)}.`;
  return `${place} ${message}, got ${sketch(data)}.`;
}
