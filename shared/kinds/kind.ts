import type { Capabilities, ToolDescription } from "../app/capabilities.ts";
import type { ColumnType, DataType } from "../app/data-type.ts";
import type { Field } from "../app/field.ts";
import type { Fix } from "../app/problem.ts";
import type { StatedReach } from "../app/reach.ts";
import type { ArtifactDef, Port, Route, Stage, StageOf, StageType } from "../app/stage.ts";
import type { Finding } from "../app/validation/finding.ts";

// Each of these is any stage that has the settings, whatever its kind is called.
export type ModelStage = Extract<Stage, { goal: string }>;
export type ScriptStage = Extract<Stage, { script_code: string }>;
export type ReviewStage = Extract<Stage, { human_message: string }>;
export type ToolStage = Extract<Stage, { tool: string }>;
export type WaitStage = Extract<Stage, { stage_type: "wait" }>;
export type ChildAppStage = Extract<Stage, { app_id: string }>;

/** A `stored_condition` is about the rows of a stored table. */
export type Language = "template" | "condition" | "stored_condition";

/** What a new stage has before its kind adds to it. */
type BareStage = Pick<Stage, "uid" | "id" | "name" | "position" | "artifact_inputs" | "artifact_defs">;

export interface RuleContext {
  /** What messages call the stage. */
  name: string;
  /** Absent when a definition is validated away from any server. */
  capabilities: Capabilities | undefined;
  /** The tools that the stage may call. */
  tools: ToolDescription[];
  typeOf: (port: Port) => DataType | undefined;
  fields: readonly Field[];
  /** Gives a column another type where the port's table is declared, if it is declared anywhere. */
  retypeFix: (port: Port, column: string, type: ColumnType) => Fix | undefined;
}

/** All that code outside `kinds/` knows about one kind of stage. */
export interface StageKind<T extends StageType, Schema = unknown> extends Traits<T> {
  schema: Schema;
  /** What a new stage is called. */
  label: string;
  /** `preset` is one of the kind's ready-made starts, such as a data tool. */
  create: (bare: BareStage, preset: string | undefined) => StageOf<T>;
  /** What the stage does, in words for chat. `shown` shortens a text of the author's. */
  describe: (stage: StageOf<T>, shown: (text: string) => string) => string;
  /** The settings in which every string is a template. */
  templateKeys: readonly (keyof StageOf<T> & string)[];
  validate: (stage: StageOf<T>, context: RuleContext) => Iterable<Finding>;
}

interface Traits<T extends StageType> {
  /** Its ports come out again as artifacts, under the same ids, even when its `run_if` skips it. One port is enough. */
  passesPorts: boolean;
  /** A person answers it, and may leave a `response`. It costs nothing, and has neither a timeout nor retries. */
  waitsForPerson: boolean;
  /** It can call the tools of its skills and connects. */
  usesTools: boolean;
  /** It reads the files in its ports, and does not only hand them on. */
  readsFiles: boolean;
  /** Its executor can take this port's table unread, and go through it a chunk at a time. */
  streamsTable: (stage: StageOf<T>, portId: string, hasSkills: boolean) => boolean;
  /** Other keys under which an author may write a text setting. */
  aliases: Readonly<Record<string, string>>;
  /** Its author has yet to say what it does. */
  isBlank: (stage: StageOf<T>) => boolean;
  /** The language of a string under `templateKeys`. Undefined leaves it as plain text. */
  languageAt: (stage: StageOf<T>, path: readonly (string | number)[]) => Language | undefined;
  /** Its ways out of the App, which people are asked to allow. */
  reach: (stage: StageOf<T>) => StatedReach;
  /** A model does its work. */
  modelCall: (stage: StageOf<T>) => ModelStage | undefined;
  /** It runs its author's code, which goes by ids that no rename can follow. */
  script: (stage: StageOf<T>) => ScriptStage | undefined;
  /** It puts a message before reviewers. */
  review: (stage: StageOf<T>) => ReviewStage | undefined;
  /** It is one call of one tool, and fails when that call does. */
  toolCall: (stage: StageOf<T>) => ToolStage | undefined;
  /** It runs another App, whose fields and results its ports and artifacts match by id. */
  childApp: (stage: StageOf<T>) => ChildAppStage | undefined;
  /** The ids of the Apps that its model can call as tools. */
  appTools: (stage: StageOf<T>) => readonly string[];
  /** It takes one of these, and only the stages on that one run. */
  routes: (stage: StageOf<T>) => readonly Route[];
  /** It holds the run for a time, or until a callback comes. */
  wait: (stage: StageOf<T>) => WaitStage | undefined;
  /** The artifacts that it has even if its author declares none. */
  impliedArtifacts: (stage: StageOf<T>) => Omit<ArtifactDef, "uid">[];
}

const none = (): undefined => undefined;

export const DEFAULT_TRAITS: Traits<StageType> = {
  passesPorts: false,
  waitsForPerson: false,
  usesTools: false,
  readsFiles: true,
  streamsTable: () => false,
  aliases: {},
  isBlank: () => false,
  languageAt: () => "template",
  reach: () => ({}),
  modelCall: none,
  script: none,
  review: none,
  toolCall: none,
  childApp: none,
  appTools: () => [],
  routes: () => [],
  wait: none,
  impliedArtifacts: () => [],
};
