import type { Field, FormInput } from "../../shared/app/field.ts";
import type { FieldSeed } from "./events/event-parts.ts";

/** What the editor lends to a trigger's panel. Anywhere else a trigger fills the form as it is saved. */
export interface TriggerDraft {
  fields: Field[];
  /** Resolves once the server has the draft as it is on screen. */
  flush(): Promise<void>;
  addField(seed: FieldSeed): Field | undefined;
  test(input: FormInput): void;
  isStartingTest: boolean;
}
