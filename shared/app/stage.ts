import { z } from "zod";
import type { stageSchema } from "../kinds/registry.ts";
import { LIMITS } from "../limits.ts";
import { connectListSchema } from "./connect-ref.ts";
import { type Format, formatSchema, refinementShape } from "./data-type.ts";
import {
  deriveId,
  idAsWords,
  idSchema,
  newUid,
  type Position,
  positionSchema,
  uidSchema,
  type WithUid,
} from "./ids.ts";

export const STAGE_DEFAULTS = {
  timeout_ms: 180_000,
  retries: 0,
  max_steps: 25,
  concurrency: 4,
  max_rounds: 5,
} as const;

/** Timers overflow past 2^31 ms, a little under 25 days. */
const LONGEST_TIMEOUT_MS = 24 * 24 * 60 * 60 * 1000;

export const artifactDefSchema = z.strictObject({
  uid: uidSchema.optional(),
  id: idSchema,
  title: z.string().optional(),
  description: z.string().optional(),
  format: formatSchema,
  language: z.string().optional(),
  ...refinementShape,
});
export type ArtifactDef = WithUid<z.output<typeof artifactDefSchema>>;

const portSchema = z.strictObject({
  uid: uidSchema.optional(),
  id: idSchema.optional(),
  /** The edge: `stage.artifact`, or `input.field` for a file field. Of several, it takes the first that has anything. */
  from: z.union([z.string(), z.array(z.string()).min(1).max(LIMITS.sourcesOfAPort)], {
    error: ({ input }) => `\`from\` ${input === undefined ? "is required" : "must be text, or a list of texts"}.`,
  }),
  format: formatSchema.optional(),
  ...refinementShape,
  optional: z.boolean().optional(),
});
export type Port = WithUid<z.output<typeof portSchema>> & { id: string };

const onErrorSchema = z.enum(["fail", "skip"]);

const forEachSchema = z.strictObject({
  /** The id of one of the stage's ports. */
  over: z.string(),
  /** The id of a later stage. Each item then goes through all the stages from this one to that one. */
  through: z.string().optional(),
  concurrency: z.int().min(1).max(64).optional(),
  /** How many rows or elements go into one item. */
  batch_size: z.int().min(1).max(LIMITS.batchSize).optional(),
  /** Copied from each item into its result rows. */
  keep_columns: z.array(z.string()).optional(),
  on_error: onErrorSchema.optional(),
});
export type ForEach = z.output<typeof forEachSchema>;

const repeatSchema = z.strictObject({
  /** The id of the loop's first stage. */
  from: z.string(),
  /** A review without one goes round again when its reviewer requests changes. */
  until: z.string().optional(),
  max_rounds: z.int().min(1).max(LIMITS.rounds).optional(),
  on_limit: z.enum(["fail", "continue"]).optional(),
});
export type Repeat = z.output<typeof repeatSchema>;

export const routeSchema = z.strictObject({
  uid: uidSchema.optional(),
  id: idSchema,
  name: z.string().optional(),
  when: z.string().optional(),
  /** For a model that chooses. */
  description: z.string().optional(),
});
export type Route = WithUid<z.output<typeof routeSchema>>;

/** The ids of the stored tables that an agent or a script may use. */
export const stageTablesSchema = z.array(z.string().min(1)).max(LIMITS.tablesOfAStage).optional();

/** The keys that every stage kind has. */
export const stageBaseShape = {
  uid: uidSchema.optional(),
  id: idSchema,
  name: z.string().optional(),
  position: positionSchema.optional(),
  artifact_inputs: z.array(portSchema).max(LIMITS.portsInAStage).optional(),
  artifact_defs: z.array(artifactDefSchema).max(LIMITS.artifactsInAStage).optional(),
  /** Stages, or routes as `stage.route`. */
  after: z.array(z.string()).optional(),
  run_if: z.string().optional(),
  on_error: onErrorSchema.optional(),
  for_each: forEachSchema.optional(),
  repeat: repeatSchema.optional(),
  timeout_ms: z.int().min(1).max(LONGEST_TIMEOUT_MS).optional(),
  retries: z.int().min(0).max(20).optional(),
  skills: z.array(z.string()).optional(),
  connects: connectListSchema.optional(),
  tools: z.array(z.string()).optional(),
  idempotent: z.boolean().optional(),
  /** The runner is asked before each call that is not a read. */
  approve_writes: z.boolean().optional(),
};

export function newArtifact(stage: { artifact_defs: ArtifactDef[] }, format: Format): ArtifactDef {
  const taken = stage.artifact_defs.map(({ id }) => id);
  return { uid: newUid(), id: deriveId("result", taken), format };
}

/** A stage as its author may write it, in the plain form. */
export type WrittenStage = z.output<typeof stageSchema>;

interface FilledIn {
  uid: string;
  position: Position;
  artifact_inputs: Port[];
  artifact_defs: ArtifactDef[];
}
type Stored<S> = S extends { routes: unknown }
  ? Omit<S, keyof FilledIn | "routes"> & FilledIn & { routes: Route[] }
  : Omit<S, keyof FilledIn> & FilledIn;

/** A stage as stored: it has a uid and a position, and its ports are written out. */
export type Stage = Stored<WrittenStage>;
export type StageType = Stage["stage_type"];
export type StageOf<T extends StageType> = Extract<Stage, { stage_type: T }>;
export type ScriptLanguage = StageOf<"script">["script_lang"];

export const LANGUAGE_NAMES = { node: "JavaScript", python: "Python" };

/** What people call a stage: its name, or else its id as words. */
export function stageName({ id, name }: Pick<Stage, "id" | "name">): string {
  return name?.trim() || idAsWords(id);
}

/** What stands before the dot in `from` when the source is a file field. */
export const FORM = "input";

/** The two halves of a port's `from`: a stage and its artifact, or `input` and a field. Both are empty if malformed. */
export function parseFrom(from: string): { owner: string; output: string } {
  const [, owner = "", output = ""] = /^([^.]+)\.([^.]+)$/.exec(from) ?? [];
  return { owner, output };
}

/** What a port's `from` names, in the order of preference. */
export function sourcesOf({ from }: Pick<Port, "from">): readonly string[] {
  return typeof from === "string" ? [from] : from;
}

/** Nothing for a port that merges several. */
export function soleSource(port: Pick<Port, "from">): string | undefined {
  const [first, ...others] = sourcesOf(port);
  return others.length === 0 ? first : undefined;
}

/** The `from` that names these sources. With none, the port is not connected. */
export function asFrom(sources: readonly string[]): Port["from"] {
  return sources.length > 1 ? [...sources] : (sources[0] ?? "");
}

/** An entry of `after`. */
export function parseAfter(entry: string): { stage: string; route?: string } {
  const { owner, output } = parseFrom(entry);
  return owner ? { stage: owner, route: output } : { stage: entry };
}

/** Stands in `after` for a route that was removed before an edge from it arrived, so that its id is not known. */
export const REMOVED_ROUTE = "removed.route";

/** The `for_each` that repeats this stage alone, and starts no group. */
export function ownForEach({ for_each }: Pick<Stage, "for_each">): ForEach | undefined {
  return for_each?.through === undefined ? for_each : undefined;
}
