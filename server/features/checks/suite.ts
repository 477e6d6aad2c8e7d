import { resolveArtifactReferences } from "../../../shared/app/artifact-references.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Example } from "../../../shared/app/example.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { carryExample, type Naming, namingOf, translator } from "../../../shared/change/carry-example.ts";
import type { CheckedEdition } from "../../../shared/checks/check-run.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { type AppRow, loadDefinition, loadDraft, rightsOver } from "../apps/index.ts";
import type { SavedExampleRow } from "./tables.ts";

export interface SuiteEntry {
  example: Example;
  /** What its names stand for. */
  naming: Naming;
  saved?: SavedExampleRow;
}

/** The caller has seen to it that the actor may read the App. */
export async function loadEdition(db: Db, actor: Actor, app: AppRow, edition: CheckedEdition): Promise<AppDefinition> {
  if (edition !== "draft") return loadDefinition(db, app.id, edition);
  if (!rightsOver(app, actor).edit) throw new Refusal("forbidden", `Only the editors of ${app.name} see its draft.`);
  return resolveArtifactReferences(await loadDraft(db, app.id));
}

/** The examples of a definition and, for the App's editors, those that were saved from runs. */
export async function loadSuite(db: Db, actor: Actor, app: AppRow, source: AppDefinition): Promise<SuiteEntry[]> {
  const naming = namingOf(source);
  const saved = rightsOver(app, actor).edit
    ? await db.selectFrom("saved_examples").selectAll().where("app_id", "=", app.id).orderBy("created_at").execute()
    : [];
  return [...source.examples.map((example) => ({ example, naming })), ...saved.map(entryOf)];
}

export function entryOf(saved: SavedExampleRow): SuiteEntry {
  const { id, name, input, checks, naming } = saved;
  return { example: { uid: id, id, name, input, checks }, naming, saved };
}

/** The example in the names of `target`, without the answers to fields that it lacks. */
export function exampleFor({ example, naming }: SuiteEntry, target: AppDefinition): Example {
  const carried = carryExample(example, translator(naming, namingOf(target)));
  const { fieldsById } = graphOf(target);
  return { ...carried, input: Object.fromEntries(Object.entries(carried.input).filter(([id]) => fieldsById.has(id))) };
}

/** Leaves out what no run depends on: the App's name, its layout, its notes and its examples. */
export function behaviourHash({ input_schema, stages, resources }: AppDefinition): string {
  return fingerprint([input_schema, resources, stages.map((stage) => ({ ...stage, position: undefined }))]);
}

export function examplesHash(examples: Example[]): string {
  return fingerprint(examples.map(({ uid, input, checks }) => [uid, input, checks]));
}
