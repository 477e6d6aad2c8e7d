import type { FieldType } from "../../../shared/app/field.ts";
import { idAsWords } from "../../../shared/app/ids.ts";
import type { ScopeName } from "../../../shared/app/stage-scope.ts";
import { isJsonNumber, isRecord, type Json, type JsonObject } from "../../../shared/json.ts";
import { writeTemplatePath } from "../../../shared/language/template-names.ts";
import { memoize } from "../../../shared/memoize.ts";
import { inOneLine } from "../../../shared/run/run-title.ts";
import { EVENT } from "../../../shared/triggers/event-key.ts";
import { readRules, writeRules } from "../../editor/panels/conditions/rules.ts";
import { type RuleSubject, ruleSubjects, subjectAt } from "../../editor/panels/conditions/subjects.ts";
import { formatCount } from "../../ui/quantities.ts";

/** A value within an event, and the way to it. */
export interface Part {
  path: string[];
  value: Json;
}

export function hasParts(value: Json): value is Json[] | JsonObject {
  return Array.isArray(value) || isRecord(value);
}

const keysOf = memoize((record: JsonObject) => Object.keys(record));

export function countParts(value: Json): number {
  return !hasParts(value) ? 0 : Array.isArray(value) ? value.length : keysOf(value).length;
}

/** Of a call, what the sender had to say comes before how it was sent. */
const ENVELOPE = ["query", "headers", "method", "format"];

/** The first of a value's own parts. */
export function partsOf({ path, value }: Part, most: number): Part[] {
  if (!hasParts(value)) return [];
  if (Array.isArray(value))
    return value.slice(0, most).map((each, at) => ({ path: [...path, String(at)], value: each }));
  const keys = keysOf(value).slice(0, most);
  if (path.length === 1) keys.sort((a, b) => ENVELOPE.indexOf(a) - ENVELOPE.indexOf(b));
  return keys.map((key) => ({ path: [...path, key], value: value[key] ?? null }));
}

/** Its parts and theirs, the nearest first. An event may hold millions, so it stops at `most`. */
export function nearestParts(whole: Part, most: number, elements = most): Part[] {
  const found = partsOf(whole, most);
  for (const part of found) {
    const room = most - found.length;
    if (room <= 0) break;
    if (part.path.length < DEEPEST)
      found.push(...partsOf(part, Array.isArray(part.value) ? Math.min(room, elements) : room));
  }
  return found;
}

const DEEPEST = 20;
const MOST_NAMES = 600;

/** What a template or a condition can name, going by one event. Another event may hold more, so any path is known. */
export function namesIn(event: Json): ScopeName[] {
  const members = new Map<string, ScopeName[]>();
  function nameOf({ path, value }: Part): ScopeName {
    const own: ScopeName[] = [];
    members.set(JSON.stringify(path), own);
    return { name: path.at(-1) ?? "", kind: "property", type: typeOf(value), open: true, members: () => own };
  }
  const whole = { path: [EVENT], value: event };
  const root = nameOf(whole);
  for (const part of nearestParts(whole, MOST_NAMES, 1))
    members.get(JSON.stringify(part.path.slice(0, -1)))?.push(nameOf(part));
  return [root];
}

function typeOf(value: Json): string {
  if (hasParts(value)) return Array.isArray(value) ? "array" : "object";
  return isJsonNumber(value) ? "number" : typeof value === "boolean" ? "boolean" : "string";
}

export function templateOf({ path }: Pick<Part, "path">): string {
  return `{{${writeTemplatePath(path)}}}`;
}

/** In a line, however large it is. */
export function glimpse(value: Json, longest = 160): string {
  if (hasParts(value)) return formatCount(countParts(value), Array.isArray(value) ? "item" : "value");
  return inOneLine(String(value ?? ""), longest) || "empty";
}

/** `when`, which now also asks that a part be as it is in this event. Undefined for a part that no rule can say. */
export function withRuleFor(when: string, { path, value }: Part): string | undefined {
  if (typeof value === "object" && value !== null) return undefined;
  if (typeof value === "string" && value.length > 200) return undefined;
  const rule = writeRules({ join: "&&", rules: [{ path, steps: [], operator: "==", value }] });
  if (when.trim() === "") return rule;
  return readRules(when)?.join === "&&" ? `${when} && ${rule}` : `(${when}) && ${rule}`;
}

/** What a filter can be about: the sample's values, and those that it names already, which the sample may lack. */
export function filterSubjects(names: readonly ScopeName[], when: string): RuleSubject[] {
  const subjects = ruleSubjects(names, []).filter(({ path }) => path.length > 1);
  for (const { path, value } of readRules(when)?.rules ?? []) {
    if (path[0] !== EVENT || subjectAt(path, subjects)) continue;
    const leaf = typeof value === "number" || typeof value === "boolean" ? value : "";
    const event = path.slice(1).reduceRight<Json>((inner, key) => ({ [key]: inner }), leaf);
    const subject = subjectAt(path, ruleSubjects(namesIn(event), []));
    if (subject) subjects.push(subject);
  }
  return subjects;
}

export interface FieldSeed {
  type: FieldType;
  label: string;
  multiple?: boolean;
}

/** The field that would take a part. `hasFiles`: the event's `files` are files, as a webhook's and a message's are. */
export function fieldFor({ path, value }: Part, hasFiles: boolean): FieldSeed {
  const name = path.findLast((key) => !/^\d+$/.test(key)) ?? EVENT;
  const label = idAsWords(
    name
      .slice(0, 60)
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .replaceAll("-", " ")
      .toLowerCase(),
  );
  if (hasFiles && path[1] === "files" && path.length <= 3 && hasParts(value)) {
    return Array.isArray(value) ? { type: "file", label, multiple: true } : { type: "file", label: "File" };
  }
  if (hasParts(value)) return { type: "json", label };
  if (typeof value === "number") return { type: "number", label };
  if (typeof value === "boolean") return { type: "boolean", label };
  const isLong = typeof value === "string" && (value.length > 120 || value.includes("\n"));
  return { type: isLong ? "textarea" : "text", label };
}
