import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import {
  type Example,
  type ExampleInput,
  exampleInputSchema,
  exampleName,
  filesIn,
} from "../../../shared/app/example.ts";
import { type FileField, type FormInput, fieldKindOf, fieldName, readFieldValue } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/stage.ts";
import type { CheckedEdition } from "../../../shared/checks/check-run.ts";
import { readBlob } from "../../platform/blobs/index.ts";
import { bytesToText } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { createUpload, findUpload, storeUpload, uploadStored } from "../files/index.ts";
import { exampleFor, loadEdition, loadSuite } from "./suite.ts";

const LARGEST_INLINE_KB = 200;

/** An example as answers to a form. Its files become uploads of the person's own. */
export async function answersOf(
  db: Db,
  userId: string,
  { input_schema }: AppDefinition,
  example: Example,
  savedId: string | null,
): Promise<Record<string, unknown>> {
  const answers = new Map<string, unknown>(Object.entries(example.input));
  for (const field of input_schema) {
    if (field.type !== "file") continue;
    const ids = savedId ? await uploadKeptFiles(db, userId, savedId, field) : [];
    for (const { name, text } of filesIn(answers.get(field.id))) {
      ids.push((await createUpload(db, userId, { name, mime: "text/plain", bytes: Buffer.from(text) })).id);
    }
    // Any other answer would be taken for the id of one of the runner's own uploads.
    answers.set(field.id, ids.length > 1 ? ids : ids[0]);
  }
  return Object.fromEntries(answers);
}

async function uploadKeptFiles(db: Db, owner_id: string, example_id: string, field: FileField): Promise<string[]> {
  const files = await db
    .selectFrom("saved_example_files")
    .selectAll()
    .where((eb) => eb.and({ example_id, def_uid: field.uid }))
    .where("stage_uid", "is", null)
    .orderBy("position")
    .execute();
  return uploadStored(db, owner_id, files);
}

/** The answers that a form can show: those that fit their fields, and those that were left empty. */
function fittingAnswers({ input_schema }: AppDefinition, given: Record<string, unknown>): FormInput {
  const answers = new Map(Object.entries(given));
  return Object.fromEntries(
    input_schema.flatMap((field) => {
      const answer = answers.get(field.id);
      if (answer === "") return [[field.id, fieldKindOf(field).cleared]];
      const reading = readFieldValue(field, answer);
      return "value" in reading ? [[field.id, reading.value]] : [];
    }),
  );
}

/** A filled-in form as an example's input: each upload is read as its field reads it, and written out as text. */
async function inputFromForm(
  db: Db,
  userId: string,
  { input_schema }: AppDefinition,
  form: ExampleInput,
): Promise<ExampleInput> {
  const answers = new Map<string, unknown>(Object.entries(form));
  for (const field of input_schema) {
    const answer = answers.get(field.id);
    if (field.type !== "file" || !answer) continue;
    const files = await Promise.all([answer].flat().map((id) => inlineFile(db, userId, String(id), field)));
    answers.set(field.id, Array.isArray(answer) ? files : files[0]);
  }
  return exampleInputSchema.parse(Object.fromEntries(answers));
}

async function inlineFile(
  db: Db,
  userId: string,
  id: string,
  field: FileField,
): Promise<{ name: string; text: string }> {
  const refuse = (message: string): Refusal => invalidAt(`${FORM}.${field.id}`, message);
  const stored = await storeUpload(db, userId, id, field);
  if (!stored.ok) throw refuse(stored.issues.map(({ message }) => message).join(" "));
  const { size, blob_hash, mime, format, languages } = stored.value;
  const isSmall = size <= LARGEST_INLINE_KB * 1000 && mime !== "application/pdf";
  const text = isSmall ? bytesToText(await readBlob(db, blob_hash), undefined, languages)?.text : undefined;
  if (text === undefined) {
    throw refuse(
      `An example in the App holds text files of up to ${LARGEST_INLINE_KB} kB, and ${fieldName(field)} is not one. Run the App with it, and save that run as an example.`,
    );
  }
  const name = (await findUpload(db, userId, id))?.name ?? stored.value.name;
  return { name: name.replace(/\.(xls[xm]|tsv|docx|pdf)$/i, format === "csv" ? ".csv" : ".txt"), text };
}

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
