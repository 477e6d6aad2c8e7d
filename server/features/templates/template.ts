import type { z } from "zod";
import type { definitionSchema } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import type { TriggerKind } from "../../../shared/triggers/trigger.ts";
import type { TriggerEdit } from "../triggers/index.ts";

/** By the ids in the template. */
export interface SampleOutput {
  stage: string;
  artifact: string;
  text: string;
}

/** Given as its text, or made when it is asked for. A field of many files may have several. */
export type SampleFile = { field: string; name: string; mime: string } & (
  | { text: string }
  | { bytes(): Promise<Uint8Array> }
);

/** A built-in App to fork. */
export interface Template {
  id: string;
  /** As an author would write it. Reading it gives each fork its uids and layout. */
  document: z.input<typeof definitionSchema>;
  /** A fork gets it, paused. */
  trigger?: Pick<TriggerEdit, "name" | "config" | "when" | "input"> & { kind: TriggerKind };
  /** Model-written answers that fill in the form. */
  sample: { input: FormInput; files?: SampleFile[] };
  /** Model-written stand-ins for what its agents, and its stages that read outside, produce. A fork has them pinned, to be tried with no model. */
  sampleOutputs?: SampleOutput[];
}
