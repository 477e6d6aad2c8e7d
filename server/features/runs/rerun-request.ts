import { z } from "zod";
import { parseJson } from "../../../shared/parse-json.ts";
import type { Issue } from "../../../shared/result.ts";
import { effectSchema, hasEnded } from "../../../shared/run/run.ts";
import { type RunRow, toEffect } from "../../kernel/index.ts";
import { type Actor, issueSchema, orRefuse, Refusal, type Services } from "../../platform/rpc/index.ts";
import { type Answers, foreseeRerun, type NextRun, Workspace } from "../reruns/index.ts";
import { requireRevisions } from "./revisions.ts";
import { requireOwnRun } from "./run-access.ts";
import { prepareInput } from "./run-input.ts";
import { chooseSource, requireStage } from "./run-source.ts";
import { allPins, type Tester } from "./test-seeds.ts";

export const rerunChoiceShape = {
  version: z.int32().min(1).optional(),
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
export function modeOf(choice: RerunChoice, prior?: RunRow): RunMode {
  const is_test = choice.is_test ?? prior?.is_test ?? false;
  const max_items = is_test ? (choice.max_items ?? prior?.max_items ?? null) : null;
  return { is_test, dry_run: choice.dry_run ?? prior?.dry_run ?? false, max_items };
}

/** The preview and the re-run itself are both planned from this. */
export async function requestedRerun(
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
  const workspace = await Workspace.open(services, prior.is_public ? null : actor.id);
  const tester = { workspace, userId: actor.id, appId: prior.app_id, definition };
  const rerun = await foreseeRerun(workspace, prior, await requestedRerun(tester, prior, choice, answers));
  const ids = definition.stages.map(({ id }) => id);
  const reasons = [...rerun.reasons].map(([stage_id, message]) => ({ stage_id, message }));
  return {
    reused: ids.filter((id) => rerun.seeds.get(id)?.settled),
    rerun: ids.filter((id) => !rerun.seeds.get(id)?.settled),
    reasons: reasons.length > 0 ? reasons : undefined,
    effects: rerun.repeated.toSorted((a, b) => a.created_at.getTime() - b.created_at.getTime()).map(toEffect),
    misfits: [...unfit, ...rerun.misfits],
  };
}
