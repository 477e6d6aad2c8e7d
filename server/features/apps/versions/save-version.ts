import { sql } from "kysely";
import { resolveArtifactReferences } from "../../../../shared/app/artifact-references.ts";
import type { Capabilities } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { type FieldOf, fieldName, fixedDefault } from "../../../../shared/app/field.ts";
import { outlineOf } from "../../../../shared/app/outline.ts";
import type { Problem } from "../../../../shared/app/problem.ts";
import { tablesOfApp, tablesReachedBy } from "../../../../shared/app/reach.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { type Stage, type StageOf, stageName } from "../../../../shared/app/stage.ts";
import { isError, isLatent, validate } from "../../../../shared/app/validate.ts";
import { childAppFindings } from "../../../../shared/app/validation/child-app.ts";
import { error, type Finding, locate } from "../../../../shared/app/validation/finding.ts";
import { diffDefinitions } from "../../../../shared/change/diff.ts";
import { withTableColumns } from "../../../../shared/change/gestures/stored-tables.ts";
import { summarize } from "../../../../shared/change/summarize.ts";
import { parseJsonText, sameJson } from "../../../../shared/json.ts";
import { appsRunBy, appToolsOf, childAppOf, toolCallOf } from "../../../../shared/kinds/registry.ts";
import type { Issue } from "../../../../shared/result.ts";
import { checkJson, schemaFault } from "../../../platform/content/index.ts";
import { type Db, storableJson, storableText } from "../../../platform/db/index.ts";
import { type Actor, Refusal } from "../../../platform/rpc/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { type AppRow, auditedApp, type Caller, findApp, lockApp, runningVersion } from "../access.ts";
import { capabilitiesFor } from "../app-capabilities.ts";
import { mergeIntoDraft } from "../drafts/draft-merge.ts";
import type { VersionSource } from "../tables.ts";
import { loadDefinition } from "./load-definition.ts";

interface Save {
  appId: string;
  actor: Actor;
  definition: AppDefinition;
  source: VersionSource;
  /** These two tell whose work the version holds, besides the actor's. */
  coauthors?: string[];
  restored_from?: number;
  /** Worked out from the changes when blank. */
  summary?: string;
  capabilities: Capabilities;
}

interface SavedVersion {
  version: number;
  definition: AppDefinition;
  /** False when nothing had changed, and this is the version that was already current. */
  created: boolean;
}

/** The one way to a new version of an existing App. Call it in a transaction, for an actor who may edit. */
export async function saveVersion(trx: Db, save: Save): Promise<SavedVersion> {
  const { appId, actor, source, coauthors, restored_from, capabilities } = save;
  const current = await lockApp(trx, appId);
  const before = await loadDefinition(trx, appId, current);
  const { tables } = await capabilitiesFor({ db: trx, actor, capabilities }, save.definition);
  const definition = withTableColumns(resolveArtifactReferences(save.definition), tables);
  const text = storableJson(definition);
  if (sameJson(parseJsonText(text), before)) return { version: current, definition: before, created: false };
  const requireFit = source === "rollback" ? requireRestorable : requireSavable;
  await requireFit({ db: trx, actor, capabilities }, definition, { appId, definition: before });
  const summary = storableText(save.summary?.trim() || summarize(diffDefinitions(before, definition)));
  const origin = { author_id: actor.id, coauthors, source, restored_from };
  const stored = await trx
    .insertInto("app_versions")
    .values({ app_id: appId, version: current + 1, definition: text, summary, ...origin })
    .returning(["version", "definition"])
    .executeTakeFirstOrThrow();
  const { shared_with_team, public_link } = await trx
    .updateTable("apps")
    .set({ ...cardOf(definition), current_version: stored.version, updated_at: sql`now()` })
    .where("id", "=", appId)
    .returning(["shared_with_team", "public_link"])
    .executeTakeFirstOrThrow();
  await mergeIntoDraft(trx, appId, stored.version);
  await recordAudit(trx, {
    actor,
    action: "app.version_saved",
    app: auditedApp(appId),
    detail: { version: stored.version, source },
  });
  if (definition.name !== before.name) {
    const changes = shared_with_team || public_link ? { name: { from: before.name, to: definition.name } } : undefined;
    await recordAudit(trx, { actor, action: "app.renamed", app: auditedApp(appId), changes });
  }
  return { ...stored, created: true };
}

/** The columns of `apps` that are copied from its current version. */
export function cardOf(definition: AppDefinition): { name: string; outline: string } {
  return { name: storableText(definition.name), outline: storableJson(outlineOf(definition)) };
}

export function requireReadable(document: unknown, base?: AppDefinition): AppDefinition {
  const read = readDefinition(document, { base });
  if (!read.ok) throw invalid(read.issues);
  return read.value;
}

export function requireValid(definition: AppDefinition, capabilities: Capabilities): void {
  const errors = validate(definition, capabilities).filter(isError);
  if (errors.length > 0) throw invalid(errors);
}

/** Everything that keeps a definition from becoming a version. */
export async function savingErrors(caller: Caller, written: AppDefinition, replaces?: Replaced): Promise<Problem[]> {
  const capabilities = await capabilitiesFor(caller, written);
  const definition = withTableColumns(written, capabilities.tables);
  return [
    ...validate(definition, capabilities).filter(isError),
    ...(await workspaceProblems({ ...caller, capabilities }, definition, replaces)),
  ];
}

export async function requireSavable(caller: Caller, definition: AppDefinition, replaces?: Replaced): Promise<void> {
  const errors = await savingErrors(caller, definition, replaces);
  if (errors.length > 0) throw invalid(errors);
}

/** For what was a version before, here or on another server. */
async function requireRestorable(caller: Caller, definition: AppDefinition, replaces?: Replaced): Promise<void> {
  const errors = (await savingErrors(caller, definition, replaces)).filter((problem) => !isLatent(problem));
  if (errors.length > 0) throw invalid(errors);
}

export function invalid(issues: Issue[]): Refusal {
  const count = issues.length === 1 ? "a problem" : `${issues.length} problems`;
  return new Refusal("invalid", `The App was not saved: it has ${count}.`, issues.map(asIssue));
}

function asIssue({ path, message }: Issue): Issue {
  return { path, message };
}

/** The App and the version that a save would follow. */
interface Replaced {
  appId: string;
  definition: AppDefinition;
}

/** The errors that only the server can find: about other Apps, and in JSON Schemas. */
async function workspaceProblems(caller: Caller, definition: AppDefinition, replaces?: Replaced): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, field] of definition.input_schema.entries()) {
    if (field.type !== "file" && field.type !== "json") continue;
    const faults = await schemaFindings(field, []);
    const findings = faults.length > 0 ? faults : await defaultFindings(field);
    problems.push(...locate(findings, ["input_schema", index], { field: field.uid }));
  }
  for (const [index, stage] of definition.stages.entries()) {
    const child = childAppOf(stage);
    const findings = [
      ...(await stageSchemaFindings(stage)),
      ...(child ? await childFindings(caller, definition, child, replaces) : []),
      ...(await appToolFindings(caller, stage, replaces)),
      ...newTableFindings(caller, definition, stage, replaces),
    ];
    problems.push(...locate(findings, ["stages", index], { stage: stage.uid }));
  }
  return problems;
}

async function defaultFindings(field: FieldOf<"file" | "json">): Promise<Finding[]> {
  const value = fixedDefault(field);
  const checked = value === undefined ? undefined : await checkJson(value, field.schema);
  if (checked?.ok !== false) return [];
  const message = `The default of ${fieldName(field)} does not fit its schema. ${checked.issues[0]?.message}`;
  return [error("bad_default", ["default"], message)];
}

async function stageSchemaFindings(stage: Stage): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const key of ["artifact_inputs", "artifact_defs"] as const) {
    for (const [index, part] of stage[key].entries()) findings.push(...(await schemaFindings(part, [key, index])));
  }
  return findings;
}

async function schemaFindings(
  { id, schema }: Pick<Stage["artifact_inputs"][number], "id" | "schema">,
  at: Finding["at"],
): Promise<Finding[]> {
  const fault = schema && (await schemaFault(schema));
  return fault ? [error("bad_schema", [...at, "schema"], `The JSON Schema of \`${id}\` cannot be used: ${fault}`)] : [];
}

/** The App that a stage names at `at`, or else why it may not. */
async function findChild(
  { db, actor }: Caller,
  stage: Stage,
  { id, at }: { id: string; at: Finding["at"] },
  replaces: Replaced | undefined,
): Promise<AppRow | Finding[]> {
  const name = stageName(stage);
  if (id === replaces?.appId) {
    const message = `${name} would run this App itself, and recursion is not allowed. Choose another App.`;
    return [error("recursive_app", at, message)];
  }
  // A token for one App must not reach another by making it a stage or a tool.
  const child = actor.token?.app_id ? undefined : await findApp(db, actor, id);
  if (child && !child.archived_at) return child;
  // An editor may mend other things in an App that runs one which they cannot see.
  const wasThere = replaces?.definition.stages.flatMap(appsRunBy).some(({ app_id }) => app_id === id);
  const message = `${name} runs the App \`${id}\`, which does not exist, is archived or is not shared with you.`;
  return wasThere ? [] : [error("unknown_app", at, message)];
}

async function appToolFindings(caller: Caller, stage: Stage, replaces: Replaced | undefined): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, id] of appToolsOf(stage).entries()) {
    const found = await findChild(caller, stage, { id, at: ["apps", index] }, replaces);
    if (Array.isArray(found)) findings.push(...found);
  }
  return findings;
}

/** As with Apps, a table that was there already may stay, and a token for one App cannot bring in another. */
function newTableFindings(
  { actor, capabilities: { tables = [] } }: Caller,
  definition: AppDefinition,
  stage: Stage,
  replaces: Replaced | undefined,
): Finding[] {
  const at = toolCallOf(stage) ? ["arguments", "table"] : ["tables"];
  return tablesReachedBy(definition, stage).flatMap(({ id }) => {
    const isKnown = !actor.token?.app_id && tables.some((table) => table.id === id);
    if (isKnown || (replaces && tablesOfApp(replaces.definition).includes(id))) return [];
    const message = `${stageName(stage)} uses the table \`${id}\`, which does not exist, is archived or is not shared with you.`;
    return error("unknown_table", at, message);
  });
}

async function childFindings(
  caller: Caller,
  parent: AppDefinition,
  stage: StageOf<"app">,
  replaces: Replaced | undefined,
): Promise<Finding[]> {
  if (!stage.app_id.trim()) return [];
  const child = await findChild(caller, stage, { id: stage.app_id, at: ["app_id"] }, replaces);
  if (Array.isArray(child)) return child;
  const version = stage.app_version ?? runningVersion(child);
  if (version > child.current_version) {
    return [
      error(
        "unknown_app_version",
        ["app_version"],
        `${child.name} has no version ${version}. Its latest is ${child.current_version}.`,
      ),
    ];
  }
  return [...childAppFindings(parent, stage, await loadDefinition(caller.db, child.id, version))];
}
