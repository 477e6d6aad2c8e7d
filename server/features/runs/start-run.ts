import { z } from "zod";
import type { Trigger } from "../../../shared/run/trigger.ts";
import { findRunByKey, type NewRun } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { planRerun, Workspace } from "../reruns/index.ts";
import { type Launch, launchRun } from "./launch-run.ts";
import { modeOf, requestedRerun, rerunChoiceShape } from "./rerun-request.ts";
import { requireOwnRun } from "./run-access.ts";
import { prepareInput, type RunInput } from "./run-input.ts";
import {
  chooseSource,
  expectedVersionSchema,
  requireApprovalsKept,
  requireExpectedVersion,
  requireRunnable,
  requireStage,
} from "./run-source.ts";
import { seedPins, seedStageTest } from "./test-seeds.ts";

export const startRequestSchema = z.strictObject({
  app_id: z.string(),
  input: z.record(z.string(), z.unknown()).optional().describe("The form's answers, by field id"),
  prior_execution_id: z.string().optional(),
  ...rerunChoiceShape,
  expected_version: expectedVersionSchema,
  only_stage: z.string().optional().describe("A test run of this stage alone, on pins and the last results upstream"),
  idempotency_key: z.string().min(1).max(255).transform(storableText).optional(),
});
export type StartRequest = z.output<typeof startRequestSchema>;

/** Returns the id of the new run, or of the one that an earlier request with the same idempotency key started. */
export async function startRun(
  services: Services,
  actor: Actor,
  request: StartRequest,
  trigger: Trigger,
): Promise<string> {
  const { db } = services;
  const repeated = await findRepeat(db, actor, request);
  if (repeated) return repeated;
  const { id, created } = await launchRun(services, { ...(await prepareRun(services, actor, request)), trigger });
  return created ? id : startRun(services, actor, request, trigger);
}

async function findRepeat(db: Db, actor: Actor, request: StartRequest): Promise<string | undefined> {
  const { app_id, idempotency_key } = request;
  if (idempotency_key === undefined) return undefined;
  const first = await findRunByKey(db, { runner_id: actor.id, app_id, idempotency_key });
  if (!first || first.request_hash === fingerprint(request)) return first?.id;
  throw new Refusal(
    "conflict",
    `This Idempotency-Key started the run ${first.id} with a different request. Use a new key for a new run.`,
  );
}

async function prepareRun(services: Services, actor: Actor, request: StartRequest): Promise<Omit<Launch, "trigger">> {
  const { db, capabilities } = services;
  const { app_id, prior_execution_id, only_stage, idempotency_key } = request;
  const prior = prior_execution_id === undefined ? undefined : await requireOwnRun(db, actor, prior_execution_id);
  const mode = modeOf(request, prior);
  const { version, definition } = await chooseSource(db, actor, app_id, request.version, mode.is_test);
  requireExpectedVersion(version, request.expected_version);
  if (!mode.dry_run) await requireApprovalsKept(db, actor, app_id, { version, definition });
  refuseContradictions(request, mode.is_test, prior?.app_id);

  const workspace = await Workspace.open(services, prior?.is_public ? null : actor.id);
  const tester = { workspace, userId: actor.id, appId: app_id, definition };
  const tested = only_stage === undefined ? undefined : requireStage(definition, "only_stage", only_stage);
  // Which other stages will run depends on the answers, and those can be read only with a sound form.
  if (version === null && (prior || tested)) requireRunnable(definition, capabilities, (stage) => stage === tested);
  const readAnswers = (): Promise<RunInput> => prepareInput(db, actor, definition, request.input, prior);
  let answers: RunInput | undefined;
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

  return {
    app_id,
    app_version: version,
    runner_id: actor.id,
    ...mode,
    is_public: prior?.is_public,
    prior_run_id: prior?.id,
    idempotency_key,
    request_hash: idempotency_key && fingerprint(request),
    definition,
    ...(answers ?? (await readAnswers())),
    seeds,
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
  if (path && message) throw new Refusal("invalid", message, [{ path, message }]);
}
