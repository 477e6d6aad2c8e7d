import { setImmediate } from "node:timers/promises";
import { type Json, type JsonObject, stringifyJson } from "../../../shared/json.ts";
import { type Issue, ok, type Result, reasonOf, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { jsonChunks } from "../json/index.ts";
import { inThread } from "../threads/index.ts";
import type checkWithinTime from "./check-json.thread.ts";
import { parsingSize } from "./content.ts";
import { compileSchema, type Validator, withinTime } from "./json-schema.ts";

/** A check that takes longer than this starts again in a thread. */
const INLINE_MS = 20;
/** For this long after that, the schema's other checks go straight there, so that their tries do not add up. */
const SHUNNED_MS = 2000;
/** In a thread. It has a second more for each MB of the value. */
const LIMIT_MS = 2000;
/** In characters. A shorter schema compiles at once. */
const LONG_SCHEMA = 10_000;
const TOO_SLOW =
  "Checking this value against its JSON schema took too long, and was stopped. The usual cause is a pattern that has a lookaround or a backreference, and one repetition inside another, like (a+)+.";

/** With no value, the schema is only compiled. */
export interface SchemaJob {
  /** Both are JSON text, since a thread's copy of an exact number would be a plain object. */
  schema: string;
  json: Uint8Array | undefined;
  limitMs: number;
}

/** What is wrong with the value, or else why the schema cannot be used. */
export type Verdict = { issues: Issue[] } | { fault: string };

/** These are keyed by the definition's own object, so an entry lives as long as the definition does. */
const validators = new WeakMap<JsonObject, Validator>();
const shunnedUntil = new WeakMap<JsonObject, number>();

export async function checkJson(value: Json, schema: JsonObject | undefined): Promise<Result<Json>> {
  if (!schema) return ok(value);
  const verdict = await judge(schema, value);
  if (!verdict) return refused(wholeIssue(TOO_SLOW));
  if ("fault" in verdict) return refused(wholeIssue(`The declared JSON schema cannot be used: ${verdict.fault}`));
  return verdict.issues.length === 0 ? ok(value) : refused(...verdict.issues);
}

/** Why a schema cannot be used, if it cannot. */
export async function schemaFault(schema: JsonObject): Promise<string | undefined> {
  // An App's schemas are asked about one after another, and it may have hundreds.
  await setImmediate();
  const verdict = (await judge(schema)) ?? { fault: "It is too large." };
  return "fault" in verdict ? verdict.fault : undefined;
}

/** Undefined if it had to be stopped. */
async function judge(schema: JsonObject, value?: Json): Promise<Verdict | undefined> {
  if ((shunnedUntil.get(schema) ?? 0) <= performance.now()) {
    const verdict = judgeInline(schema, value);
    if (verdict) return verdict;
    // Stopping it may have left a pattern's automaton half built.
    validators.delete(schema);
    shunnedUntil.set(schema, performance.now() + SHUNNED_MS);
  }
  const json = value === undefined ? undefined : Buffer.concat(await jsonChunks(value));
  const size = json?.length ?? 0;
  const job: SchemaJob = { schema: stringifyJson(schema), json, limitMs: LIMIT_MS + Math.floor(size / 1000) };
  return inThread<typeof checkWithinTime>("check-json", job, { bytes: parsingSize("json", size) });
}

function judgeInline(schema: JsonObject, value?: Json): Verdict | undefined {
  try {
    const validator = validators.get(schema) ?? compileInline(schema);
    if (!validator) return undefined;
    validators.set(schema, validator);
    return value === undefined ? { issues: [] } : withinTime(INLINE_MS, () => ({ issues: validator(value) }));
  } catch (error) {
    return { fault: reasonOf(error) };
  }
}

function compileInline(schema: JsonObject): Validator | undefined {
  const isShort = JSON.stringify(schema).length < LONG_SCHEMA;
  return isShort ? compileSchema(schema) : withinTime(INLINE_MS, () => compileSchema(schema));
}
