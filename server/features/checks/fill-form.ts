import { z } from "zod";
import { type ExampleInput, exampleName } from "../../../shared/app/example.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import type { CheckedEdition } from "../../../shared/checks/check-run.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { answersOf, fittingAnswers, inputFromForm } from "./example-form.ts";
import { exampleFor, loadEdition, loadSuite } from "./suite.ts";

interface Form {
  app_id: string;
  version: CheckedEdition;
}

export const exampleChoiceSchema = z.object({ uid: z.string(), name: z.string() });

/** The examples that can fill an edition's form for this person. */
export async function exampleChoices(
  db: Db,
  actor: Actor,
  form: Form,
): Promise<z.output<typeof exampleChoiceSchema>[]> {
  const app = await requireApp(db, actor, form.app_id, "read");
  const suite = await loadSuite(db, actor, app, await loadEdition(db, actor, app, form.version));
  return suite.map(({ example }) => ({ uid: example.uid, name: exampleName(example) }));
}

export async function fillForm(db: Db, actor: Actor, form: Form & { uid: string }): Promise<FormInput> {
  const app = await requireApp(db, actor, form.app_id, "read");
  const definition = await loadEdition(db, actor, app, form.version);
  const entry = (await loadSuite(db, actor, app, definition)).find(({ example }) => example.uid === form.uid);
  if (!entry) throw new Refusal("not_found", "There is no such example, or it is not yours to see.");
  const answers = await answersOf(db, actor.id, definition, exampleFor(entry, definition), entry.saved?.id ?? null);
  return fittingAnswers(definition, answers);
}

export async function inputFromDraftForm(db: Db, actor: Actor, appId: string, form: FormInput): Promise<ExampleInput> {
  const app = await requireApp(db, actor, appId, "edit");
  return inputFromForm(db, actor.id, await loadEdition(db, actor, app, "draft"), form);
}
