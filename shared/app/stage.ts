import type { z } from "zod";
import type { stageSchema } from "../kinds/registry.ts";
import { idAsWords, type Position } from "./ids.ts";
import type { ArtifactDef, Port } from "./stage-base.ts";

/** A stage as its author may write it, in the plain form. */
export type WrittenStage = z.output<typeof stageSchema>;

interface FilledIn {
  uid: string;
  position: Position;
  artifact_inputs: Port[];
  artifact_defs: ArtifactDef[];
}
type Stored<S> = S extends WrittenStage ? Omit<S, keyof FilledIn> & FilledIn : never;

/** A stage as stored: it has a uid and a position, and its ports are written out. */
export type Stage = Stored<WrittenStage>;
export type StageType = Stage["stage_type"];
export type StageOf<T extends StageType> = Extract<Stage, { stage_type: T }>;
export type ScriptLanguage = StageOf<"script">["script_lang"];

/** What people call a stage: its name, or else its id as words. */
export function stageName({ id, name }: Pick<Stage, "id" | "name">): string {
  return name?.trim() || idAsWords(id);
}
