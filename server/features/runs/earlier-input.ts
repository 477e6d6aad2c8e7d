import { z } from "zod";
import {
  type Field,
  type FormInput,
  fieldKindOf,
  fieldSchema,
  fieldValueSchema,
  readFieldValue,
} from "../../../shared/app/field.ts";
import { type Answer, answersFor, visibleFields } from "../../../shared/app/form-input.ts";
import { mustBeTicked } from "../../../shared/fields/boolean.ts";
import { findArtifacts, latestRun } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { loadDefinition, requireApp, runDefinition } from "../apps/index.ts";
import { findUploads, markUsed, uploadStored } from "../files/index.ts";
import { requireOwnRun } from "./run-access.ts";

export const filledFormSchema = z.object({
  input_schema: z.array(fieldSchema.and(z.object({ uid: z.string() }))).describe("The form that the run answered"),
  input: z.record(z.string(), fieldValueSchema),
  dry_run: z.boolean(),
});

/** A run's form as it was filled in, with each file as an upload that a new run can take. */
export async function inputOfRun(db: Db, actor: Actor, id: string): Promise<z.output<typeof filledFormSchema>> {
  const run = await requireOwnRun(db, actor, id);
  const { input_schema } = await runDefinition(db, run);
  const given = new Map(Object.entries(run.input));
  const copies = await findArtifacts(db, { run_id: run.id, role: "input" });
  const input: FormInput = {};
  for (const field of visibleFields(input_schema, run.input)) {
    const answer = given.get(field.id);
    // A field that was shown and has no value was left empty, or cleared of its default.
    input[field.id] = answer ?? fieldKindOf(field).cleared;
    if (field.type !== "file" || answer === undefined) continue;
    const ids = [answer].flat().map(String);
    if ((await findUploads(db, actor.id, ids)).length === ids.length) {
      await markUsed(db, ids);
      continue;
    }
    // An upload is not kept for good, and a child run never had one.
    const copy = copies.find(({ def_uid }) => def_uid === field.uid);
    const made = await uploadStored(db, actor.id, copy ? [copy] : []);
    input[field.id] = field.multiple ? made : (made[0] ?? "");
  }
  return { input_schema, input, dry_run: run.dry_run };
}

/** What the caller last filled in by hand, as far as it still fits this version's form. */
export async function lastInput(db: Db, actor: Actor, appId: string, version: number): Promise<FormInput> {
  const app = await requireApp(db, actor, appId, "read");
  const run = await latestRun(db, {
    app_id: app.id,
    runner_id: actor.id,
    trigger: "manual",
    is_test: false,
    is_public: false,
  });
  if (!run) return {};
  const given = new Map(Object.entries(run.input));
  // A field that was shown and has no value was left empty, or cleared of its default.
  const answers = visibleFields((await runDefinition(db, run)).input_schema, run.input).map(
    ({ id, uid, type }): Answer => ({ uid, type, value: given.get(id) ?? fieldKindOf({ type }).cleared }),
  );
  const { input_schema } = await loadDefinition(db, app.id, version);
  const fits = (field: Field): boolean =>
    answers.some(({ uid, value }) => uid === field.uid && (value === "" || "value" in readFieldValue(field, value)));
  return answersFor(
    input_schema.filter((field) => !isAskedAfresh(field) && fits(field)),
    answers,
  );
}

/** Last week's file, consent or "last 7 days" would be sent again unnoticed. */
function isAskedAfresh(field: Field): boolean {
  return (
    field.type === "file" || mustBeTicked(field) || ("dynamic_default" in field && field.dynamic_default !== undefined)
  );
}
