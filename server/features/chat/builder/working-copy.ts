import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { isError, validate } from "../../../../shared/app/validate.ts";
import { isRecord } from "../../../../shared/json.ts";
import { describeIssue, type Issue, ok, type Result, refused } from "../../../../shared/result.ts";
import type { ToolAnswer } from "../../../agent/index.ts";
import { savingErrors, storedDefinitionSchema } from "../../apps/index.ts";
import type { ChatChange } from "../chat-change.ts";
import { newErrorFinder } from "../draft-change.ts";
import { holdLooseEdits, releaseLooseEdits } from "../turn/loose-edits.ts";
import type { Turn } from "../turn/turn.ts";
import { baseSchema, handIn } from "./hand-in.ts";
import { flowShifts } from "./stage-edits.ts";

const MOST_LISTED = 15;

export const copyStateSchema = z.object({
  base: baseSchema.nullable(),
  definition: storedDefinitionSchema.nullable(),
  /** It holds edits that have not been handed in. */
  is_edited: z.boolean(),
});
export type CopyState = z.output<typeof copyStateSchema>;

/** Stored journals know the state as `bench`. */
const outcomeSchema = z.object({ bench: copyStateSchema.optional(), ok: z.boolean(), text: z.string() });
type Outcome = z.output<typeof outcomeSchema>;

type Edit = (definition: AppDefinition) => Result<AppDefinition>;

/** The App as the builder has it during one turn. Edits make random uids, so each outcome is journaled whole. */
export class WorkingCopy {
  readonly #turn: Turn;
  #state: CopyState;
  #working: Promise<unknown> = Promise.resolve();

  constructor(turn: Turn, state: CopyState) {
    this.#turn = turn;
    this.#state = state;
  }

  get definition(): AppDefinition | null {
    return this.#state.definition;
  }

  get isEdited(): boolean {
    return this.#state.is_edited;
  }

  edit(step: string, edit: Edit): Promise<ToolAnswer> {
    return this.#inOrder(step, async (change) => {
      const edited = this.#current(edit);
      if (!edited.ok) return { ok: false, text: listed("Nothing was changed:", edited.issues) };
      const errors = await this.#errorsOf(change.db, edited.value);
      const { base, definition: before } = this.#state;
      if (base)
        await holdLooseEdits(change, { of: "app", base, definition: edited.value, is_valid: errors.length === 0 });
      const shifts = before && errors.length === 0 ? flowShifts(before, edited.value).slice(0, MOST_LISTED) : [];
      const text =
        errors.length > 0 ? listed("Done. Mend these before you finish:", errors) : ["Done.", ...shifts].join(" ");
      return { bench: { ...this.#state, definition: edited.value, is_edited: true }, ok: true, text };
    });
  }

  /** Hands in a whole definition. Top-level keys that it leaves out, such as the notes, stay as they are. */
  save(step: string, document: Result<unknown>): Promise<ToolAnswer> {
    return this.#inOrder(step, (change) => {
      if (!document.ok) return this.#handIn(change, step, document);
      const base = this.#state.definition ?? undefined;
      const whole = isRecord(document.value) ? { ...base, ...document.value } : document.value;
      return this.#handIn(change, step, readDefinition(whole, { base }));
    });
  }

  handInEdits(step: string): Promise<ToolAnswer> {
    return this.#inOrder(step, (change) => this.#handIn(change, step, this.#current(ok)));
  }

  /** The calls of one reply start together, but each builds on the one before it. */
  #inOrder(step: string, work: (change: ChatChange) => Promise<Outcome>): Promise<ToolAnswer> {
    const done = this.#working.then(async () => {
      const { bench, ...answer } = await this.#turn.journal.commit(step, outcomeSchema, work);
      this.#state = bench ?? this.#state;
      return answer;
    });
    this.#working = done;
    return done;
  }

  #current(edit: Edit): Result<AppDefinition> {
    const { definition } = this.#state;
    return definition ? edit(definition) : refused({ path: "", message: "There is no App yet. Call save_app." });
  }

  async #handIn(change: ChatChange, step: string, read: Result<AppDefinition>): Promise<Outcome> {
    const errors = read.ok ? await this.#errorsOf(change.db, read.value) : read.issues;
    if (!read.ok || errors.length > 0) return { ok: false, text: listed("The App is not valid yet:", errors) };
    const definition = read.value;
    const caller = { ...this.#turn, db: change.db };
    const { base, text } = await handIn(change, caller, { base: this.#state.base, definition, step });
    await releaseLooseEdits(change);
    const warnings = base.is_own
      ? validate(definition, caller.capabilities).filter((problem) => !isError(problem))
      : [];
    const advice = warnings.length > 0 ? listed("\nMend these warnings and save it again:", warnings) : "";
    return { bench: { base, definition, is_edited: false }, ok: true, text: text + advice };
  }

  async #errorsOf(db: ChatChange["db"], definition: AppDefinition): Promise<Issue[]> {
    const { base, definition: before } = this.#state;
    if (base && "draft" in base) {
      const findErrors = await newErrorFinder({ ...this.#turn, db }, base.app_id, [base.draft]);
      return findErrors(definition);
    }
    const replaces = base && before ? { appId: base.app_id, definition: before } : undefined;
    const errors: Issue[] = await savingErrors({ ...this.#turn, db }, definition, replaces);
    // A person may start with a blank App, but nobody asks the builder for one.
    const isBlank = !base && definition.stages.length === 0;
    return isBlank ? [...errors, { path: "stages", message: "The App needs at least one stage." }] : errors;
  }
}

function listed(heading: string, issues: Issue[]): string {
  const more = issues.length > MOST_LISTED ? [`- and ${issues.length - MOST_LISTED} more`] : [];
  return [heading, ...issues.slice(0, MOST_LISTED).map((issue) => `- ${describeIssue(issue)}`), ...more].join("\n");
}
