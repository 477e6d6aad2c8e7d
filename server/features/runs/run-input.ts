import { isDeepStrictEqual } from "node:util";
import { typeOf } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FileField } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { type Issue, ok, type Result } from "../../../shared/result.ts";
import { copyArtifact, findArtifacts, type NewArtifact, type RunRow } from "../../kernel/index.ts";
import { today } from "../../platform/config/index.ts";
import { conform, loadContent, type StoredContent, storeContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { findUploads, storeUpload, storeUploads } from "../files/index.ts";
import type { Answers } from "../reruns/index.ts";
import { schemaIssues } from "./answer-schemas.ts";

/** Checks the form and reads its files, so that bad input is refused before a run exists. */
export async function prepareInput(
  db: Db,
  actor: Actor,
  definition: AppDefinition,
  given: unknown,
  prior?: RunRow,
): Promise<Answers> {
  const answers = given ?? (prior && (await priorAnswers(db, prior, definition)));
  const resolved = resolveInput(definition.input_schema, answers, { today: today() });
  if (!resolved.ok) {
    const code = resolved.issues.some(({ missing }) => missing) ? "required_input_missing" : "invalid";
    throw refuseInput(code, resolved.issues);
  }

  const input = resolved.value;
  const files: NewArtifact[] = [];
  const issues = await schemaIssues(definition.input_schema, input);
  for (const field of definition.input_schema) {
    if (field.type !== "file" || !Object.hasOwn(input, field.id)) continue;
    const read = await readFile(db, actor, field, [input[field.id]].flat().map(String), prior);
    if (read.ok) files.push(copyArtifact(read.value, field));
    else issues.push(...read.issues.map(({ message }) => ({ path: `${FORM}.${field.id}`, message })));
  }
  if (issues.length > 0) throw refuseInput("invalid", issues);
  return { input, files };
}

function refuseInput(code: "required_input_missing" | "invalid", issues: Issue[]): Refusal {
  const more = issues.length > 1 ? ` There are ${issues.length} problems in all.` : "";
  return new Refusal(
    code,
    `${issues[0]?.message}${more}`,
    issues.map(({ path, message }) => ({ path, message })),
  );
}

/** Matched by uid, so a renamed field keeps its answer, and a field that was left empty stays so. */
async function priorAnswers(db: Db, prior: RunRow, definition: AppDefinition): Promise<Record<string, unknown>> {
  const answers = new Map(Object.entries(prior.input));
  const then = new Map(
    (await runDefinition(db, prior)).input_schema.map(({ uid, id }) => [uid, answers.get(id) ?? ""]),
  );
  return Object.fromEntries(definition.input_schema.map(({ uid, id }) => [id, then.get(uid) ?? answers.get(id)]));
}

/** A re-run falls back on the prior run's copy, since an upload is not kept for good and a child run never had one. */
async function readFile(
  db: Db,
  actor: Actor,
  field: FileField,
  ids: string[],
  prior?: RunRow,
): Promise<Result<StoredContent>> {
  const isAsBefore = prior && Object.values(prior.input).some((answer) => isDeepStrictEqual([answer].flat(), ids));
  if (isAsBefore && (await findUploads(db, actor.id, ids)).length < ids.length) {
    const copy = (await findArtifacts(db, { run_id: prior.id, role: "input" })).find(
      ({ def_uid }) => def_uid === field.uid,
    );
    const content = copy && (await conform(await loadContent(db, copy), typeOf(field)));
    if (content) return content.ok ? ok(await storeContent(db, content.value, field.id)) : content;
  }
  return field.multiple ? storeUploads(db, actor.id, ids, field) : storeUpload(db, actor.id, String(ids[0]), field);
}
