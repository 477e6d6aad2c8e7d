import { type Field, type FormInput, fieldKindOf, readFieldValue } from "../../../shared/app/field.ts";
import { type Answer, answersFor, visibleFields } from "../../../shared/app/form-input.ts";
import { mustBeTicked } from "../../../shared/fields/boolean.ts";
import { latestRun } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { loadDefinition, requireApp, runDefinition } from "../apps/index.ts";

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
