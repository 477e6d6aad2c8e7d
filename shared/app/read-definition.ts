import { z } from "zod";
import { isRecord } from "../json.ts";
import { kindOf, routesOf, stageSchema } from "../kinds/registry.ts";
import { LIMITS } from "../limits.ts";
import { formatPath, type Issue, ok, type Result, refused } from "../result.ts";
import { resolveArtifactReferences } from "./artifact-references.ts";
import { type AppDefinition, definitionSchema, FORMAT_VERSION, type WrittenDefinition } from "./definition.ts";
import type { Example } from "./example.ts";
import { deriveId, idSchema, newUid, type WithUid } from "./ids.ts";
import { layOut } from "./layout.ts";
import { didYouMean, nearestName } from "./nearest-name.ts";
import { COLUMN_WIDTH, placeStages } from "./placement.ts";
import { wirePlainStage } from "./plain-wiring.ts";
import { asFrom, parseFrom, type Stage, sourcesOf, type WrittenStage } from "./stage.ts";
import { withoutToleratedKeys } from "./tolerated-keys.ts";

/** Wording a fault for each of more would block for too long, so such a document is told only its first. */
const MANY_VALUES = 15_000;

/**
 * The one way from a document to a definition. It refuses only what has the wrong shape: whether the App makes
 * sense is for `validate`. Uids and positions that the document leaves out come from `base`.
 */
export function readDefinition(raw: unknown, { base }: { base?: AppDefinition } = {}): Result<AppDefinition> {
  if (!isRecord(raw)) return refused({ path: "", message: "An App is a JSON object with a `name`." });
  const obstacle = newerFormat(raw) ?? exceededLimit(raw);
  if (obstacle) return refused(obstacle);
  const stopsEarly = JSON.stringify(raw).split(",", MANY_VALUES).length === MANY_VALUES;
  const written = parseShape(withoutToleratedKeys(raw), { stopsEarly });
  return written.ok ? ok(normalize(written.value, base)) : written;
}

function newerFormat({ format_version: version }: Record<string, unknown>): Issue | undefined {
  if (typeof version !== "number" || version <= FORMAT_VERSION) return undefined;
  return {
    path: "format_version",
    message: `This App is in format ${version}, from a newer Stagecraft. This one reads format ${FORMAT_VERSION}: upgrade it to open the App.`,
  };
}

function exceededLimit(raw: Record<string, unknown>): Issue | undefined {
  if (Array.isArray(raw.stages) && raw.stages.length > LIMITS.stages) {
    const message = `An App holds up to ${LIMITS.stages} stages, and this one has ${raw.stages.length}. Split it into several Apps.`;
    return { path: "stages", message };
  }
  // Depth comes first: measuring the size recurses.
  if (isNestedDeeperThan(raw, LIMITS.definitionDepth)) {
    return { path: "", message: `This App is nested more than ${LIMITS.definitionDepth} levels deep.` };
  }
  const text = JSON.stringify(raw);
  if (new TextEncoder().encode(text).length > LIMITS.definitionBytes) {
    const message = `An App holds up to ${LIMITS.definitionBytes / 2 ** 20} MB. Pass large data in through a file field.`;
    return { path: "", message };
  }
  if (text.split("{{", LIMITS.definitionTags + 2).length - 1 > LIMITS.definitionTags) {
    return { path: "", message: `An App holds up to ${LIMITS.definitionTags} {{…}} tags. Split it into several Apps.` };
  }
  return undefined;
}

function isNestedDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((held) => isNestedDeeperThan(held, levels - 1));
}

const MOST_ISSUES = 200;

/** Parses with the schema, and words its complaints for someone who has never seen it. */
function parseShape(raw: unknown, { stopsEarly = false } = {}): Result<WrittenDefinition> {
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

const ORIGIN = { x: 0, y: 0 };

/** Fills in what a writer may leave out: uids and positions, from `base` where it has them, and the plain form. */
function normalize(written: WrittenDefinition, base: AppDefinition | undefined): AppDefinition {
  const taken = new Set<string>();
  const before = new Map(base?.stages.map((stage) => [stage.uid, stage]));
  const stages = assignUids(written.stages, base?.stages, idOf, taken);
  let definition: AppDefinition = {
    ...written,
    input_schema: assignUids(written.input_schema, base?.input_schema, idOf, taken),
    stages: stages.map((stage) => fillIn(stage, before.get(stage.uid), taken)),
    examples: fillInExamples(written.examples, base?.examples ?? [], taken),
    notes: assignUids(written.notes, base?.notes, (note) => note.text, taken),
    form_position: written.form_position ?? base?.form_position ?? ORIGIN,
  };
  for (const [index, stage] of stages.entries()) {
    if (!stage.artifact_inputs) definition = inheritPortUids(wirePlainStage(definition, index), index, before, taken);
  }
  const unplaced = new Set(stages.filter(({ uid, position }) => !position && !before.has(uid)).map(({ uid }) => uid));
  return resolveArtifactReferences(position(definition, unplaced, Boolean(written.form_position ?? base)));
}

function idOf({ id }: { id: string }): string {
  return id;
}

function fillIn(written: WithUid<WrittenStage>, before: Stage | undefined, taken: Set<string>): Stage {
  const ports = (written.artifact_inputs ?? []).map((port) => ({
    ...port,
    id: port.id ?? defaultPortId(sourcesOf(port)[0] ?? ""),
    from: asFrom(sourcesOf(port)),
  }));
  const filled = {
    position: written.position ?? before?.position ?? ORIGIN,
    artifact_inputs: assignUids(ports, before?.artifact_inputs, idOf, taken),
    artifact_defs: [],
  };
  const stage: Stage =
    "routes" in written
      ? { ...written, ...filled, routes: assignUids(written.routes, routesOf(before), idOf, taken) }
      : { ...written, ...filled };
  const artifacts = written.artifact_defs?.length ? written.artifact_defs : kindOf(stage).impliedArtifacts(stage);
  return {
    ...stage,
    artifact_defs: assignUids<(typeof artifacts)[number] & { uid?: string }>(
      artifacts,
      before?.artifact_defs,
      idOf,
      taken,
    ),
  };
}

function fillInExamples(written: WrittenDefinition["examples"], base: Example[], taken: Set<string>): Example[] {
  return assignUids(written, base, idOf, taken).map((example) => {
    const known = base.find(({ uid }) => uid === example.uid)?.checks;
    return {
      ...example,
      checks: assignUids(example.checks, known, ({ artifact, kind }) => `${artifact} ${kind}`, taken),
    };
  });
}

/** A malformed `from` is for validation to report; the port needs a legal id meanwhile. */
function defaultPortId(from: string): string {
  return idSchema.safeParse(parseFrom(from).output).data ?? deriveId(from, []);
}

function inheritPortUids(
  definition: AppDefinition,
  index: number,
  before: ReadonlyMap<string, Stage>,
  taken: Set<string>,
): AppDefinition {
  const stage = definition.stages[index];
  const known = stage && before.get(stage.uid)?.artifact_inputs;
  if (!known) return definition;
  const ports = stage.artifact_inputs.map((port): Omit<typeof port, "uid"> & { uid?: string } => ({
    ...port,
    uid: undefined,
  }));
  return {
    ...definition,
    stages: definition.stages.with(index, { ...stage, artifact_inputs: assignUids(ports, known, idOf, taken) }),
  };
}

function position(definition: AppDefinition, unplaced: ReadonlySet<string>, isFormPlaced: boolean): AppDefinition {
  if (isFormPlaced) return placeStages(definition, unplaced);
  const placed = definition.stages.filter(({ uid }) => !unplaced.has(uid)).map((stage) => stage.position);
  const [leftmost] = placed.sort((a, b) => a.x - b.x);
  if (!leftmost) return layOut(definition);
  return placeStages({ ...definition, form_position: { x: leftmost.x - COLUMN_WIDTH, y: leftmost.y } }, unplaced);
}

/**
 * Gives each item its own uid, else that of the item in `base` with the same key, else a new one, and records it in
 * `taken`. An item copied in the JSON together with its uid counts as having none; the original keeps it.
 */
function assignUids<T extends { uid?: string }>(
  items: readonly T[],
  base: readonly WithUid<T>[] | undefined,
  keyOf: (item: T) => string,
  taken: Set<string>,
): WithUid<T>[] {
  const inherited = new Map<string, string[]>();
  for (const old of base ?? []) inherited.set(keyOf(old), [...(inherited.get(keyOf(old)) ?? []), old.uid]);
  const uids = new Map<number, string>();
  const offer = (choose: (item: T, known: string[]) => string | undefined): void => {
    for (const [index, item] of items.entries()) {
      const uid = uids.has(index) ? undefined : choose(item, inherited.get(keyOf(item)) ?? []);
      if (uid === undefined || taken.has(uid)) continue;
      taken.add(uid);
      uids.set(index, uid);
    }
  };
  offer((item, known) => known.find((uid) => uid === item.uid));
  offer((item) => item.uid);
  offer((_, known) => known.find((uid) => !taken.has(uid)));
  return items.map((item, index) => ({ ...item, uid: uids.get(index) ?? newUid() }));
}
