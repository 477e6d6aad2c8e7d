import { z } from "zod";
import { parseJson } from "../../../shared/parse-json.ts";
import type { Issue } from "../../../shared/result.ts";
import { effectSchema, hasEnded } from "../../../shared/run/run.ts";
import type { Trigger } from "../../../shared/run/trigger.ts";
import { findRunByKey, type NewRun, type RunRow, toEffect } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type Actor, invalidAt, issueSchema, orRefuse, Refusal, type Services } from "../../platform/rpc/index.ts";
import { isAppAccount } from "../accounts/index.ts";
import { ownerOf, requireApp, requireControl } from "../apps/index.ts";
import { type Answers, foreseeRerun, type NextRun, partlyReused, planRerun, Workspace } from "../reruns/index.ts";
import { requireRevisions } from "./artifacts.ts";
import { type Launch, launchRun } from "./launch-run.ts";
import { requireReviewsKept } from "./reviews-kept.ts";
import { requireOwnRun } from "./run-access.ts";
import { prepareInput } from "./run-input.ts";
import {
  chooseSource,
  expectedVersionSchema,
  requireApprovalsKept,
  requireExpectedVersion,
  requireRunnable,
  requireStage,
} from "./run-source.ts";
import { allPins, seedPins, seedStageTest, type Tester } from "./test-seeds.ts";

const rerunChoiceShape = {
  version: z.int32().min(1).optional().describe("The live one when left out, or the draft for a test"),
  is_test: z.boolean().optional(),
  dry_run: z.boolean().optional(),
  start_from_stage: z.string().optional(),
  start_from_stage_index: z.int32().min(0).optional(),
  revisions: z.array(z.string()).max(100).optional().describe("Ids of revisions, to use in place of their originals"),
  max_items: z.int32().min(1).optional().describe("A test run takes only this many items of each for_each"),
};

export const rerunQuerySchema = z.object({
  ...rerunChoiceShape,
  input: z.string().optional().describe("Other answers to the form, as a JSON object"),
});
type RerunQuery = z.output<typeof rerunQuerySchema>;
type RerunChoice = Omit<RerunQuery, "input">;

type RunMode = Pick<RunRow, "is_test" | "dry_run" | "max_items">;

/** A re-run is of the same kind as its prior run, unless it says otherwise. */
function modeOf(choice: RerunChoice, prior?: RunRow): RunMode {
  const is_test = choice.is_test ?? prior?.is_test ?? false;
  const max_items = is_test ? (choice.max_items ?? prior?.max_items ?? null) : null;
  return { is_test, dry_run: choice.dry_run ?? prior?.dry_run ?? false, max_items };
}

/** The re-run of an App's own run stays the App's. A test is always its author's own. */
function runnerOf(actor: Actor, choice: RerunChoice, prior: RunRow | undefined): string {
  return prior && isAppAccount(prior.runner_id) && !modeOf(choice, prior).is_test ? prior.runner_id : actor.id;
}

/** The preview and the re-run itself are both planned from this. */
async function requestedRerun(
  tester: Tester,
  prior: RunRow,
  choice: RerunChoice,
  answers: Answers | undefined,
): Promise<NextRun> {
  if (!hasEnded(prior.status))
    throw new Refusal("conflict", "That run has not ended. Wait for it or cancel it, then re-run it.");
  const { workspace, definition } = tester;
  const { is_test, dry_run, max_items } = modeOf(choice, prior);
  const start = choice.start_from_stage ?? choice.start_from_stage_index;
  if (start !== undefined && ((prior.dry_run && !dry_run) || (prior.is_test && !is_test))) {
    throw new Refusal(
      "invalid",
      "A real run cannot build on a dry run or a test run. Re-run it from the beginning instead.",
    );
  }
  return {
    definition,
    answers,
    is_test,
    dry_run,
    max_items,
    reuse: start === undefined ? "nothing" : { from: requireStage(definition, "start_from_stage", start) },
    revisions: await requireRevisions(workspace.db, prior.id, choice.revisions ?? []),
    pins: is_test ? await allPins(tester) : undefined,
  };
}

export const rerunPreviewSchema = z.object({
  reused: z.array(z.string()),
  rerun: z.array(z.string()),
  partly_reused: z
    .array(z.object({ stage_id: z.string(), count: z.int(), of: z.enum(["round", "item"]) }))
    .optional()
    .describe("The finished rounds or items that are kept of stages in `rerun`. Absent when there are none"),
  reasons: z
    .array(z.object({ stage_id: z.string(), message: z.string() }))
    .optional()
    .describe("Why finished stages or items that the request would have kept run again. Absent when there are none"),
  effects: z.array(effectSchema).describe("Effects that happened, and would happen again"),
  misfits: z.array(issueSchema).describe("Answers and revisions for which the re-run would be refused"),
});
type RerunPreview = z.output<typeof rerunPreviewSchema>;

export async function previewRerun(
  services: Services,
  actor: Actor,
  priorId: string,
  { input, ...choice }: RerunQuery,
): Promise<RerunPreview> {
  const { db } = services;
  const prior = await requireOwnRun(db, actor, priorId);
  const mode = modeOf(choice, prior);
  const { definition } = await chooseSource(db, actor, prior.app_id, choice.version, mode.is_test);
  const given = input === undefined ? undefined : orRefuse(parseJson(input), "`input` is not valid JSON.");
  const unfit: Issue[] = [];
  const answers = await prepareInput(db, actor, definition, given, prior).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    unfit.push(...error.issues);
    return undefined;
  });
  const workspace = await Workspace.open(services, prior.is_public ? null : runnerOf(actor, choice, prior));
  const tester = { workspace, userId: actor.id, appId: prior.app_id, definition };
  const rerun = await foreseeRerun(workspace, prior, await requestedRerun(tester, prior, choice, answers));
  const ids = definition.stages.map(({ id }) => id);
  const reasons = [...rerun.reasons].map(([stage_id, message]) => ({ stage_id, message }));
  const partly = partlyReused(definition, rerun);
  return {
    reused: ids.filter((id) => rerun.seeds.get(id)?.settled),
    rerun: ids.filter((id) => !rerun.seeds.get(id)?.settled),
    partly_reused: partly.length > 0 ? partly : undefined,
    reasons: reasons.length > 0 ? reasons : undefined,
    effects: rerun.repeated.toSorted((a, b) => a.created_at.getTime() - b.created_at.getTime()).map(toEffect),
    misfits: [...unfit, ...rerun.misfits],
  };
}

export const startRequestSchema = z.strictObject({
  app_id: z.string(),
  input: z.record(z.string(), z.unknown()).optional().describe("The form's answers, by field id"),
  prior_execution_id: z.string().optional(),
  ...rerunChoiceShape,
  expected_version: expectedVersionSchema,
  only_stage: z.string().optional().describe("A test run of this stage alone, on pins and the last results upstream"),
  idempotency_key: z.string().min(1).max(255).transform(storableText).optional(),
});
type StartRequest = z.output<typeof startRequestSchema>;

/** Returns the id of the new run, or of the one that an earlier request with the same idempotency key started. */
export async function startRun(
  services: Services,
  actor: Actor,
  request: StartRequest,
  trigger: Trigger,
): Promise<string> {
  const { db } = services;
  const { prior_execution_id } = request;
  const repeated = await findRepeat(db, actor, actor.id, request);
  if (repeated) return repeated;
  const prior = prior_execution_id === undefined ? undefined : await requireOwnRun(db, actor, prior_execution_id);
  const runnerId = runnerOf(actor, request, prior);
  const repeatedAsApp = runnerId !== actor.id && (await findRepeat(db, actor, runnerId, request));
  if (repeatedAsApp) return repeatedAsApp;
  const launch = await prepareRun(services, actor, request, prior);
  const { id, created } = await launchRun(services, { ...launch, trigger });
  return created ? id : startRun(services, actor, request, trigger);
}

/** Each editor has keys of their own among the App's runs. */
function keyOf(actor: Actor, runnerId: string, { idempotency_key }: StartRequest): string | undefined {
  return idempotency_key && runnerId !== actor.id ? `${actor.id} ${idempotency_key}` : idempotency_key;
}

async function findRepeat(db: Db, actor: Actor, runner_id: string, request: StartRequest): Promise<string | undefined> {
  const { app_id } = request;
  const idempotency_key = keyOf(actor, runner_id, request);
  if (idempotency_key === undefined) return undefined;
  const first = await findRunByKey(db, { runner_id, app_id, idempotency_key });
  if (!first || first.request_hash === fingerprint(request)) return first?.id;
  throw new Refusal(
    "conflict",
    `This Idempotency-Key started the run ${first.id} with a different request. Use a new key for a new run.`,
  );
}

async function prepareRun(
  services: Services,
  actor: Actor,
  request: StartRequest,
  prior: RunRow | undefined,
): Promise<Omit<Launch, "trigger">> {
  const { db, capabilities } = services;
  const { app_id, only_stage } = request;
  const runner_id = runnerOf(actor, request, prior);
  const idempotency_key = keyOf(actor, runner_id, request);
  await requireControl(db, actor, { app_id: runner_id, owner_id: runner_id });
  const mode = modeOf(request, prior);
  const { version, definition } = await chooseSource(db, actor, app_id, request.version, mode.is_test);
  requireExpectedVersion(version, request.expected_version);
  if (!mode.dry_run) await requireApprovalsKept(db, actor, app_id, { version, definition });
  refuseContradictions(request, mode.is_test, prior?.app_id);
  // A child App may have been closed to some of the editors since.
  if (runner_id !== actor.id) await requireApp(db, await ownerOf(db, actor, { owner_id: runner_id }), app_id, "run");

  const workspace = await Workspace.open(services, prior?.is_public ? null : runner_id);
  const tester = { workspace, userId: actor.id, appId: app_id, definition };
  const tested = only_stage === undefined ? undefined : requireStage(definition, "only_stage", only_stage);
  // Which other stages will run depends on the answers, and those can be read only with a sound form.
  if (version === null && (prior || tested)) requireRunnable(definition, capabilities, (stage) => stage === tested);
  const readAnswers = (): Promise<Answers> => prepareInput(db, actor, definition, request.input, prior);
  let answers: Answers | undefined;
  let seeds: NewRun["seeds"] = new Map();
  if (prior) {
    answers = await readAnswers();
    const rerun = await planRerun(workspace, prior, await requestedRerun(tester, prior, request, answers));
    if (rerun.misfits.length > 0) throw new Refusal("conflict", "That revision cannot be used.", rerun.misfits);
    seeds = rerun.seeds;
  } else if (tested) {
    answers = await readAnswers();
    seeds = await seedStageTest(tester, tested, { ...mode, answers });
  } else if (mode.is_test) {
    seeds = await seedPins(tester);
  }
  if (version === null) requireRunnable(definition, capabilities, ({ id }) => !seeds.get(id)?.settled);
  if (!mode.dry_run && version !== null && (request.version !== undefined || request.revisions?.length)) {
    const revisions = prior ? await requireRevisions(db, prior.id, request.revisions ?? []) : [];
    const isPartial = tested !== undefined || [...seeds.values()].some(({ pins, settled }) => pins ?? settled?.pinned);
    const revised = revisions.map(({ def_uid }) => def_uid);
    await requireReviewsKept(services, actor, app_id, { definition, isPartial, revised });
  }

  return {
    app_id,
    app_version: version,
    runner_id,
    started_by: runner_id === actor.id ? null : actor.id,
    ...mode,
    is_public: prior?.is_public,
    prior_run_id: prior?.id,
    automation_id: mode.is_test || mode.dry_run || prior?.parent_run_id ? null : prior?.automation_id,
    idempotency_key,
    request_hash: idempotency_key && fingerprint(request),
    definition,
    ...(answers ?? (await readAnswers())),
    seeds,
    variables: workspace.variables,
  };
}

function refuseContradictions(request: StartRequest, isTest: boolean, priorAppId: string | undefined): void {
  const { app_id, only_stage, max_items, start_from_stage, start_from_stage_index } = request;
  const rules: [broken: boolean, path: string, message: string][] = [
    [priorAppId !== undefined && priorAppId !== app_id, "prior_execution_id", "That run is of another App."],
    [
      priorAppId === undefined && (start_from_stage ?? start_from_stage_index) !== undefined,
      "prior_execution_id",
      "To start from a stage, name the run whose earlier stages are to be reused.",
    ],
    [
      only_stage !== undefined && priorAppId !== undefined,
      "only_stage",
      "A test of one stage cannot also be a re-run.",
    ],
    [
      Boolean(request.revisions?.length) && (start_from_stage ?? start_from_stage_index) === undefined,
      "revisions",
      "To use a revision, re-run from a later stage than the one that made its original.",
    ],
    [only_stage !== undefined && !isTest, "only_stage", "Only a test run can run one stage alone. Set is_test."],
    [max_items !== undefined && !isTest, "max_items", "Only a test run can leave items out. Set is_test."],
  ];
  const [, path, message] = rules.find(([broken]) => broken) ?? [];
  if (path && message) throw invalidAt(path, message);
}
