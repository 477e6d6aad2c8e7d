import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import type { Field, FormInput } from "../../../shared/app/field.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { type RunFile, titleOf } from "../../../shared/run/run-title.ts";
import {
  findRun,
  isRehearsal,
  type NewArtifact,
  type NewRun,
  type RunRow,
  type StageSeed,
} from "../../kernel/index.ts";
import { type Db, newId, storableText } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { type AppSource, admitRun } from "../connects/index.ts";
import { findUploads } from "../files/index.ts";
import { inheritClaims } from "../kept-rows/index.ts";
import type { Answers } from "../reruns/index.ts";
import { type VariableSource, variableSource } from "../variables/index.ts";
import { requireRun } from "./run-access.ts";
import { variablesForRun } from "./run-variables.ts";

/** What a trigger knows of a run that it starts. By default it is a real run, in which every stage takes its turn. */
export type Launch = Answers &
  Omit<
    NewRun,
    | "id"
    | "is_test"
    | "dry_run"
    | "seeds"
    | "connects"
    | "shared_grants"
    | "title"
    | "files"
    | "inputFiles"
    | "error"
    | "alongside"
    | "vars"
  > &
  Partial<Pick<NewRun, "is_test" | "dry_run" | "seeds">> & {
    /** Where something was already decided by them, such as what to reuse. */
    variables?: VariableSource;
  };

/**
 * The one way to start a run. `db` may be the pool, or a transaction that the run is to be part of. Nothing is stored,
 * and `created` is false, when its idempotency key has been taken.
 */
export async function launchRun(
  { db, skills, kernel }: Pick<Services, "db" | "skills" | "kernel">,
  launch: Launch,
): Promise<{ id: string; created: boolean }> {
  const run = await toNewRun(db, skills.describe(launch.is_public ? null : launch.runner_id), launch);
  return { id: run.id, created: await kernel.launch(db, run) };
}

/**
 * All of a launch but storing it, which for a child run is part of its parent's step. A run that lacks a variable, a connect or
 * its runner's consent, gets an `error`.
 */
export async function toNewRun(
  db: Db,
  skills: readonly SkillDescription[],
  launch: Launch,
  admit: typeof admitRun = admitRun,
): Promise<NewRun> {
  const {
    files: inputFiles,
    variables = variableSource(db),
    is_test = false,
    dry_run = false,
    seeds = new Map<string, StageSeed>(),
    ...run
  } = launch;
  const { parent, definition } = run;
  const willRun = ({ id }: Stage): boolean => !seeds.get(id)?.settled;
  const { below = [], ...admission } = await admit(db, skills, {
    ...run,
    willRun,
    root: parent && (() => rootOf(db, parent.run)),
  });
  const values = await variablesForRun(variables, { definition, willRun, below });
  const label = await labelRun(db, run, definition.input_schema, inputFiles);
  const made: NewRun = {
    ...run,
    id: newId("run"),
    is_test,
    dry_run,
    seeds,
    inputFiles,
    ...values,
    ...admission,
    ...label,
  };
  return run.prior_run_id && !isRehearsal(made) ? { ...made, alongside: (trx) => inheritClaims(trx, made) } : made;
}

async function rootOf(db: Db, { root_run_id }: RunRow): Promise<AppSource> {
  const root = await requireRun(db, root_run_id);
  return { appId: root.app_id, version: root.app_version, definition: await runDefinition(db, root) };
}

interface Answered {
  runner_id: string;
  started_by?: string | null;
  prior_run_id?: string | null;
  input: FormInput;
}

/** A run's title and files. A form without files costs no statement. */
export async function labelRun(
  db: Db,
  run: Answered,
  fields: readonly Field[],
  copies: readonly NewArtifact[],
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
  copies: readonly NewArtifact[],
): Promise<RunFile[]> {
  const answers = fields
    .filter(({ type, id }) => type === "file" && Object.hasOwn(run.input, id))
    .map(({ id, uid }) => ({ uid, ids: [run.input[id]].flat().map(String) }));
  const ids = answers.flatMap((answer) => answer.ids);
  if (ids.length === 0) return [];
  const uploads = await findUploads(db, run.started_by ?? run.runner_id, ids);
  const earlier =
    uploads.length < ids.length && run.prior_run_id ? ((await findRun(db, run.prior_run_id))?.files ?? []) : [];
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
