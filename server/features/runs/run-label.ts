import type { Field, FormInput } from "../../../shared/app/field.ts";
import { type RunFile, titleOf } from "../../../shared/run/run-title.ts";
import type { Deposit } from "../../kernel/run-artifacts.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { findUploads } from "../files/uploads.ts";

interface Answered {
  runner_id: string;
  prior_run_id?: string | null;
  input: FormInput;
}

/** A run's title and files. A form without files costs no statement. */
export async function labelRun(
  db: Db,
  run: Answered,
  fields: readonly Field[],
  copies: readonly Deposit[],
): Promise<{ title: string | null; files: RunFile[] }> {
  const files = await filesOf(db, run, fields, copies);
  const title = titleOf(fields, run.input, files);
  return { title: title && storableText(title), files };
}

/**
 * A run's copy of a table or of many files is named for its field, so the names come from the uploads. Those expire:
 * a re-run then takes the names from the run before it, and a child run, which never had uploads, from its copies.
 */
async function filesOf(
  db: Db,
  run: Answered,
  fields: readonly Field[],
  copies: readonly Deposit[],
): Promise<RunFile[]> {
  const answers = fields
    .filter(({ type, id }) => type === "file" && Object.hasOwn(run.input, id))
    .map(({ id, uid }) => ({ uid, ids: [run.input[id]].flat().map(String) }));
  const ids = answers.flatMap((answer) => answer.ids);
  if (ids.length === 0) return [];
  const uploads = await findUploads(db, run.runner_id, ids);
  const earlier = uploads.length < ids.length && run.prior_run_id ? await filesOfRun(db, run.prior_run_id) : [];
  const known = new Map<string, RunFile>(
    [...earlier, ...uploads].map(({ id, name, size }) => [id, { id, name, size }]),
  );
  return answers.flatMap((answer) => {
    const named = answer.ids.flatMap((id) => known.get(id) ?? []);
    const copy = copies.find(({ def_uid }) => def_uid === answer.uid);
    if (named.length === answer.ids.length || !copy) return named;
    return [{ id: answer.ids[0] ?? "", name: copy.name, size: copy.size }];
  });
}

async function filesOfRun(db: Db, id: string): Promise<RunFile[]> {
  return (await db.selectFrom("runs").select("files").where("id", "=", id).executeTakeFirst())?.files ?? [];
}
