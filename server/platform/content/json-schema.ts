import { createContext, Script } from "node:vm";
import { Ajv, type ErrorObject } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { isRecord, type Json, type JsonObject, stringifyJson } from "../../../shared/json.ts";
import { formatPath, type Issue } from "../../../shared/result.ts";
import { IssueList, quote } from "../../../shared/table/issue-list.ts";
import { askedBy, findRepeat, forAjv, NUMBER_KEYWORDS, useExactKeywords } from "./exact-keywords.ts";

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
  useExactKeywords(ajv);
  const validate = ajv.compile(Object(forAjv({ ...schema, $async: false })));
  return (value) => {
    // In a list, so that a number which is the whole value has a place to be looked up in.
    const parentData: Json[] = Object(forAjv([value]));
    const [data = null] = parentData;
    const place = { instancePath: "", parentData, parentDataProperty: 0, rootData: Object(data), dynamicAnchors: {} };
    if (validate(data, place)) return [];
    const issues = new IssueList();
    for (const error of validate.errors ?? []) issues.add(describe(error, value));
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

function keysOf(pointer: string): (string | number)[] {
  const segments = pointer.split("/").slice(1);
  return segments.map((key) =>
    /^(0|[1-9]\d{0,8})$/.test(key) ? Number(key) : key.replaceAll("~1", "/").replaceAll("~0", "~"),
  );
}

function sketch(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return isRecord(value) ? "an object" : String(value);
}

function describe(error: ErrorObject, whole: Json): string {
  const { keyword, params, message } = error;
  const keys = keysOf(error.instancePath);
  const place = formatPath(keys) || "The value";
  // Under `propertyNames`, what failed is a key of the object that the path leads to.
  const data =
    typeof error.data === "string" ? error.data : keys.reduce((held, key) => Reflect.get(Object(held), key), whole);
  if (keyword === "required") return `${place} lacks the property ${quote(params.missingProperty)}.`;
  if (keyword === "additionalProperties")
    return `${place} may not have the property ${quote(params.additionalProperty)}.`;
  if (keyword === "uniqueItems" && Array.isArray(data))
    return `${place} may not have duplicate items, but [${findRepeat(data)?.join("] and [")}] are the same.`;
  const relation = keyword === "enum" ? "one of" : NUMBER_KEYWORDS.get(keyword)?.must;
  if (relation) return `${place} must be ${relation} ${stringifyJson(askedBy(error))}, got ${sketch(data)}.`;
  if (keyword === "const") return `${place} must be ${stringifyJson(askedBy(error))}, got ${sketch(data)}.`;
  return `${place} ${message}, got ${sketch(data)}.`;
}

const CALL = new Script("work()");
const context = createContext();

/** Runs synchronous work, and gives undefined if it had to be stopped. That stops even a regular expression. */
export function withinTime<T>(limitMs: number, work: () => T): T | undefined {
  try {
    context.work = work;
    return CALL.runInContext(context, { timeout: limitMs });
  } catch (error) {
    if (isRecord(error) && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
