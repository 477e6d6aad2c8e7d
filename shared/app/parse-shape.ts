import { z } from "zod";
import { stageSchema } from "../kinds/registry.ts";
import { formatPath, type Issue, ok, type Result } from "../result.ts";
import { definitionSchema, type WrittenDefinition } from "./definition.ts";
import { didYouMean, nearestName } from "./nearest-name.ts";

const MOST_ISSUES = 200;

/** Parses with the schema, and words its complaints for someone who has never seen it. */
export function parseShape(raw: unknown, { stopsEarly = false } = {}): Result<WrittenDefinition> {
  // Only zod's error callback is told which schema refused a key, and so which keys were possible.
  const knownKeys = new Map<string, string[]>();
  const context: z.core.ParseContextInternal<z.core.$ZodIssue> = {
    abortEarly: stopsEarly,
    error: (issue) => {
      if (issue.inst instanceof z.ZodObject) knownKeys.set(formatPath(issue.path ?? []), Object.keys(issue.inst.shape));
      return describe(issue);
    },
  };
  const parsed = definitionSchema.safeParse(raw, context);
  if (parsed.success) return ok(parsed.data);
  const issues = parsed.error.issues.slice(0, MOST_ISSUES).flatMap((issue): Issue[] => {
    const path = formatPath(issue.path);
    if (issue.code !== "unrecognized_keys") return [{ path, message: issue.message }];
    return issue.keys.slice(0, MOST_ISSUES).map((key) => ({
      path: formatPath([...issue.path, key]),
      message: describeKey(key, knownKeys.get(path) ?? []),
    }));
  });
  return { ok: false, issues };
}

const KINDS_OF_VALUE = new Map([
  ["string", "text"],
  ["number", "a number"],
  ["int", "a whole number"],
  ["boolean", "true or false"],
  ["array", "a list"],
  ["object", "an object"],
  ["record", "an object"],
]);

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  const key = issue.path?.at(-1);
  const subject = typeof key === "string" ? `\`${key}\`` : "This";
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return `${subject} is required.`;
      return `${subject} must be ${KINDS_OF_VALUE.get(issue.expected) ?? issue.expected}.`;
    case "invalid_value":
      return describeChoice(subject, issue.input, issue.values);
    case "invalid_union":
      if (typeof issue.discriminator !== "string" || !Array.isArray(issue.options)) return undefined;
      return describeChoice(subject, Reflect.get(Object(issue.input), issue.discriminator), issue.options);
    case "too_small":
      return `${subject} must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    case "too_big":
      if (issue.origin === "string") return `${subject} holds up to ${issue.maximum} characters.`;
      if (issue.origin === "array") return `${subject} holds up to ${issue.maximum} entries.`;
      return `${subject} must be at most ${issue.maximum}.`;
    default:
      return undefined;
  }
}

function describeChoice(subject: string, given: unknown, choices: readonly unknown[]): string {
  const names = choices.map(String);
  const choose = `one of: ${names.join(", ")}.`;
  if (typeof given !== "string") return `${subject} must be ${choose}`;
  return `${subject} cannot be "${given.slice(0, 100)}". It must be ${choose}${didYouMean(nearestName(given, names))}`;
}

function describeKey(key: string, known: string[]): string {
  const kind = known.includes("stage_type") && stageSchema.options.find(({ shape }) => Object.hasOwn(shape, key));
  if (kind) return `\`${key}\` belongs to a stage whose \`stage_type\` is "${kind.shape.stage_type.value}".`;
  const nearest = nearestName(key, known);
  return `\`${key}\` is not a known key here.${nearest ? didYouMean(nearest) : ` The keys are: ${known.join(", ")}.`}`;
}
