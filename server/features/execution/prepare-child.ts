import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import { typeOf } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { describeIssue } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { dayIn } from "../../../shared/schedules/timing.ts";
import {
  type Attempt,
  type ChildRequest,
  earlierChildren,
  findRun,
  type NewArtifact,
  type NewRun,
  newArtifact,
  type RunRow,
  requireFit,
  type Unit,
} from "../../kernel/index.ts";
import { today } from "../../platform/config/index.ts";
import { conform } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { ACTOR_COLUMNS, usersView } from "../accounts/index.ts";
import { loadDefinition, requireApp, runningVersion } from "../apps/index.ts";
import { acceptedVersion } from "../connects/index.ts";
import { childKey, type NextRun, planRerun, type Workspace } from "../reruns/index.ts";
import { isPinnedByEditor, type Launch, reviewLackedBy, schemaIssues, toNewRun } from "../runs/index.ts";
import { scheduleOfRun } from "../schedules/index.ts";

/** The run that an `app` stage starts. */
export async function prepareChild(workspace: Workspace, attempt: Attempt, request: ChildRequest): Promise<NewRun> {
  const { db } = workspace;
  const { stageRun, unit } = attempt;
  const key = childKey(unit.keyRoot, unit.stage, unit.item);
  const [takesUp] = await earlierChildren(db, [key], { app_id: request.appId, dry_run: stageRun.run.dry_run });
  return childRunOf(workspace, attempt, {
    ...request,
    key,
    takesUp,
    isPinned: request.version !== undefined,
    timeLimitMs: unit.stage.timeout_ms,
    filesFor: (definition) => fillFileFields(db, definition, unit),
  });
}

interface ChildChoice extends Pick<ChildRequest, "appId" | "version"> {
  /** The stage itself names `version`. */
  isPinned?: boolean;
}

interface Child extends ChildRequest, ChildChoice {
  key: string | null;
  takesUp: RunRow | undefined;
  timeLimitMs?: number;
  filesFor(definition: AppDefinition): Promise<NewArtifact[]>;
}

/** A child run is the same runner's, with that person's rights. */
export async function childRunOf(workspace: Workspace, { stageRun, unit }: Attempt, request: Child): Promise<NewRun> {
  const { db } = workspace;
  const parent = stageRun.run;
  const name = stageName(unit.stage);
  if (parent.app_lineage.includes(request.appId)) {
    throw new StageFailure(
      "child_run_failed",
      `${name} would start an App that is already running above it, without end. Choose another App.`,
    );
  }
  const root = await unattendedRoot(db, parent);
  const { version, definition } = await openChildApp(db, parent, request, name, root && { root, skills: unit.skills });
  const files = await request.filesFor(definition);
  const input = await fillForm(
    definition,
    { ...request.input, ...Object.fromEntries(files.map((file) => [file.def_id, file.name])) },
    name,
    root?.timezone ? dayIn(root.timezone, parent.created_at) : today(),
  );
  const child = {
    app_id: request.appId,
    app_version: version,
    runner_id: parent.runner_id,
    trigger: "app" as const,
    is_test: parent.is_test,
    dry_run: parent.dry_run,
    is_public: parent.is_public,
    approve_writes: stageRun.approvesWrites,
    max_items: parent.max_items,
    time_limit_ms: request.timeLimitMs ?? parent.time_limit_ms,
    definition,
    input,
    files,
    variables: workspace.variables,
    parent: { run: parent, stagePath: stageRun.path, item: unit.item, key: request.key },
  };
  const earlier = request.takesUp && (await takeUpEarlierChild(workspace, parent, child, request.takesUp));
  return toNewRun(db, unit.skills, { ...child, ...earlier });
}

/** Under an unattended run, an App that is not pinned stays at the version that the runner has accepted, unless that lacks a review. */
export async function openChildApp(
  db: Db,
  parent: RunRow,
  request: ChildChoice,
  name: string,
  unattended?: { root: UnattendedRoot; skills: readonly SkillDescription[] },
): Promise<{ version: number; definition: AppDefinition }> {
  const runner = await db
    .selectFrom(usersView)
    .select(ACTOR_COLUMNS)
    .where("id", "=", parent.runner_id)
    .executeTakeFirstOrThrow();
  try {
    const app = await requireApp(db, runner, request.appId, "run");
    const running = runningVersion(app);
    const version =
      request.version ??
      (unattended &&
        (await acceptedVersion(db, unattended.skills, runner, app.id, {
          under: unattended.root,
          trigger: unattended.root.trigger,
        }))) ??
      running;
    const chosen = { version, definition: await loadDefinition(db, app.id, version) };
    // An agent calls the version that it was offered, which was chosen here.
    const isSettled = version === running || parent.dry_run || (request.version !== undefined && !request.isPinned);
    const lacked = !isSettled && (await reviewLackedBy(db, runner, app, chosen.definition));
    if (!lacked) return chosen;
    if (!request.isPinned) return { version: running, definition: await loadDefinition(db, app.id, running) };
    if (await isPinnedByEditor(db, parent, app.id, version)) return chosen;
    throw new StageFailure(
      "child_run_failed",
      `${name} is pinned to v${version} of ${app.name}, which lacks ${lacked} as it is now. Only an editor of ${app.name} can pin that. Choose another version.`,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `${name} cannot start its App for you. ${error.message} Ask its owner to share it, or choose another App.`;
    throw new StageFailure("child_run_failed", message, { cause: error });
  }
}

async function fillFileFields(db: Db, definition: AppDefinition, { ports }: Unit): Promise<NewArtifact[]> {
  const files: NewArtifact[] = [];
  for (const [id, { content }] of Object.entries(ports)) {
    const field = definition.input_schema.find((candidate) => candidate.id === id);
    if (field?.type !== "file") continue;
    const problem = `${id} does not fit the file field of ${definition.name}.`;
    files.push(await newArtifact(db, field, requireFit(await conform(content, typeOf(field)), problem)));
  }
  return files;
}

async function fillForm(
  definition: AppDefinition,
  answers: Record<string, unknown>,
  name: string,
  day: string,
): Promise<FormInput> {
  const input = resolveInput(definition.input_schema, answers, { today: day });
  const issues = input.ok ? await schemaIssues(definition.input_schema, input.value) : input.issues;
  if (input.ok && issues.length === 0) return input.value;
  const reasons = issues.map(describeIssue).join(" ");
  throw new StageFailure("required_input_missing", `${name} cannot fill in the form of ${definition.name}. ${reasons}`);
}

/**
 * A retry or a re-run of the stage goes on where its last child stopped. Of the finished stages that must run again,
 * only those repeat their writes that the re-run's preview has listed. It could not know this child's answers, and a
 * retry has no preview.
 */
async function takeUpEarlierChild(
  workspace: Workspace,
  parent: RunRow,
  child: Launch & Pick<RunRow, "dry_run">,
  earlier: RunRow,
): Promise<Pick<Launch, "prior_run_id" | "seeds">> {
  const { definition, dry_run, input, files } = child;
  const { is_test, max_items } = parent;
  const next: NextRun = { definition, dry_run, is_test, max_items, reuse: "everything" };
  const isRetry = earlier.root_run_id === parent.root_run_id;
  const mayRepeat = isRetry ? new Set<string>() : (await planRerun(workspace, earlier, next)).redone;
  const { seeds } = await planRerun(workspace, earlier, { ...next, answers: { input, files }, mayRepeat });
  return { prior_run_id: earlier.id, seeds };
}

interface UnattendedRoot {
  appId: string;
  version: number;
  trigger: RunRow["trigger"];
  /** Its schedule's, if it has one. */
  timezone: string | null;
}

/** The run at the top of this one, if a schedule or a trigger started it. */
export async function unattendedRoot(db: Db, run: RunRow): Promise<UnattendedRoot | undefined> {
  const root = run.parent_run_id ? await findRun(db, run.root_run_id) : run;
  if (!root?.app_version || !TRIGGERS[root.trigger].isUnattended) return undefined;
  return {
    appId: root.app_id,
    version: root.app_version,
    trigger: root.trigger,
    timezone: (await scheduleOfRun(db, root))?.timezone ?? null,
  };
}
