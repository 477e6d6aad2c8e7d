import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { choiceKey, type ModelChoice } from "../../../shared/app/model-choice.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { skillIdsOf } from "../../../shared/app/stage-skills.ts";
import { modelCallOf, reviewOf } from "../../../shared/kinds/registry.ts";
import { splitPath } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Model, ModelReply, Models } from "../../agent/index.ts";
import {
  type AppCall,
  type Attempt,
  type Budget,
  type ChildRequest,
  findRun,
  HandOver,
  type NewArtifact,
  type NewRun,
  type OfferedApp,
  type OpenHost,
  principalOf,
  type Resource,
  type ReviewOpening,
  type RunRow,
  type Skill,
  type StageContext,
  type StageHost,
  type StageResults,
  type StageRun,
} from "../../kernel/index.ts";
import { executeStage } from "../../kinds/registry/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { SandboxSession } from "../../platform/sandbox/index.ts";
import { runDefinition } from "../apps/index.ts";
import { type Allowance, budgetOf, recordSpending, runAllowances, stageAllowances } from "../budgets/index.ts";
import { type CheckCase, checkCaseOfRun } from "../checks/index.ts";
import { claimRows } from "../kept-rows/index.ts";
import { basisOf, contentsSeenBy, distinct, originOf, Workspace } from "../reruns/index.ts";
import { needsRouting, routeReview } from "../reviews/index.ts";
import { withStageTables } from "../stored-tables/index.ts";
import { offerApps, prepareCall } from "./app-tools.ts";
import { CheckedStage } from "./earlier-result.ts";
import { requireOwnMeans } from "./inherited-run.ts";
import { prepareChild } from "./prepare-child.ts";
import { withNobodyToAsk } from "./recorded-review.ts";
import { requireSkillConsent } from "./skill-consent.ts";

type HostServices = Pick<Services, "db" | "features" | "models" | "skills" | "sandbox">;

/** What features bring to the stages of a run. */
export function runHost(services: HostServices): OpenHost {
  return (run) => {
    const sharesJails = !run.is_public && run.app_version !== null;
    const session = services.sandbox.session(
      sharesJails ? `${run.app_id}:${run.app_version}:${run.runner_id}` : undefined,
    );
    return { forStage: (stageRun) => new HostedStage(services, session, stageRun), close: () => session.close() };
  };
}

class HostedStage implements StageHost {
  readonly #services: HostServices;
  readonly #session: SandboxSession;
  readonly #stageRun: StageRun;
  readonly #models: Models;
  #skills: Skill[] = [];
  #check: CheckCase | undefined;
  #checked: CheckedStage | undefined;
  #callers: Caller[] | undefined;

  constructor(services: HostServices, session: SandboxSession, stageRun: StageRun) {
    this.#services = services;
    this.#session = session;
    this.#stageRun = stageRun;
    this.#models = resolvingOnce(services.models);
  }

  async begin(): Promise<{ skills: Skill[]; reused?: NewArtifact[] }> {
    const stageRun = this.#stageRun;
    const { run, lease, definition, stage } = stageRun;
    const listed = await lease.read(() => this.#services.skills.list(principalOf(run).userId));
    const skills = await lease.read((db) => withStageTables(db, listed, stageRun));
    this.#skills = skills;
    requireSkills(stageRun, skills);
    await requireOwnMeans(stageRun, skills);
    // Before any work, so that it also holds for the finished items of a stage that never ends.
    recordUses(stageRun, await lease.read((db) => this.#workspace(db).resourcesFor(definition, stage)));
    // A child run belongs to the case of its root.
    this.#check =
      run.is_test && run.dry_run ? await lease.read((db) => checkCaseOfRun(db, run.root_run_id)) : undefined;
    this.#checked = this.#check && (await CheckedStage.open(stageRun, skills, this.#check));
    return { skills: this.#checked?.skills ?? skills, reused: await this.#checked?.earlierResult() };
  }

  admit(): Promise<void> {
    return requireSkillConsent(this.#stageRun, this.#skills);
  }

  execute(context: StageContext, attempt: Attempt): Promise<StageResults> {
    const models = recordingSecondModel(this.#models, this.#stageRun);
    return executeStage(this.#check ? withNobodyToAsk(context, attempt, this.#check) : context, {
      models,
      session: this.#session,
      claimRows: (keys) => claimRows(attempt, keys),
    });
  }

  async inputsHash(): Promise<string> {
    const { stage } = this.#stageRun;
    const contents = contentsSeenBy(this.#stageRun);
    const artifact_inputs = stage.artifact_inputs.filter(({ id }) => id !== stage.for_each?.over);
    const { answers, upstream, variables } = basisOf(contents, { ...stage, artifact_inputs }, this.#skills);
    return fingerprint([answers, upstream, ...(variables ? [variables] : [])]);
  }

  async reuseKey(): Promise<string | undefined> {
    return this.#checked?.reuseKey();
  }

  budget({ time, signal }: Attempt): Budget {
    const { run, stage, lease, owner, signals } = this.#stageRun;
    const { stopping } = signals;
    const { features } = this.#services;
    return budgetOf(this.#services, {
      payer: { kind: "stage", user_id: run.runner_id, run_id: run.id, stage_id: stage.id },
      signal: lease.lost,
      allowances: async (db) => [
        ...(await stageAllowances(db, run.id, stage)),
        ...(await this.#allowancesAbove(db)),
        ...(await runAllowances({ db, features }, run)),
      ],
      // A worker that is stopping would only have to break off the call that it had waited to make.
      waiting: (wait) =>
        time
          .excluding(() => wait(AbortSignal.any([signal, stopping])))
          .catch((error: unknown) => {
            throw stopping.aborted && error === stopping.reason ? new HandOver() : error;
          }),
      // Without the lease, the sweeper sees to it.
      onCharged: () => (lease.lost.aborted ? Promise.resolve() : owner.receiveSignals()),
    });
  }

  spend(trx: Db, cost: number): Promise<void> {
    return recordSpending({ ...this.#services, db: trx }, this.#stageRun.run, cost);
  }

  async routeReview(): Promise<ReviewOpening | undefined> {
    const stageRun = this.#stageRun;
    const review = reviewOf(stageRun.stage);
    if (!review || !needsRouting(review)) return undefined;
    return stageRun.readInTurn((db) => routeReview(db, stageRun.run, review));
  }

  prepareChild(db: Db, attempt: Attempt, request: ChildRequest): Promise<NewRun> {
    return prepareChild(this.#workspace(db), attempt, request);
  }

  offerApps(db: Db): Promise<OfferedApp[]> {
    return offerApps(this.#workspace(db), this.#stageRun);
  }

  prepareCall(db: Db, attempt: Attempt, call: AppCall): Promise<NewRun> {
    return prepareCall(this.#workspace(db), attempt, call);
  }

  definitionOf(db: Db, run: RunRow): Promise<AppDefinition> {
    return runDefinition(db, run);
  }

  /** The cost limit of an agent holds for all that runs below it. */
  async #allowancesAbove(db: Db): Promise<Allowance[]> {
    this.#callers ??= await agentsAbove(db, this.#stageRun.run);
    const allowances: Allowance[] = [];
    for (const { runId, stage } of this.#callers) allowances.push(...(await stageAllowances(db, runId, stage)));
    return allowances;
  }

  #workspace(db: Db): Workspace {
    const { run, lease, signals } = this.#stageRun;
    const modelOf = (choice: ModelChoice): Promise<string> =>
      originOf(this.#models, choice, AbortSignal.any([lease.lost, signals.leaving]));
    return Workspace.of(db, { skills: this.#skills, modelOf, vars: run.vars });
  }
}

interface Caller {
  runId: string;
  stage: Stage;
}

async function agentsAbove(db: Db, { parent_run_id, parent_stage_id, parent_key }: RunRow): Promise<Caller[]> {
  const parent = parent_run_id === null ? undefined : await findRun(db, parent_run_id);
  if (!parent) return [];
  const { id } = splitPath(parent_stage_id ?? "");
  const stage = parent_key === null ? graphOf(await runDefinition(db, parent)).byId.get(id) : undefined;
  return [...(stage ? [{ runId: parent.id, stage }] : []), ...(await agentsAbove(db, parent))];
}

function requireSkills({ definition, stage }: StageRun, skills: Skill[]): void {
  const missing = skillIdsOf(definition, stage).find((id) => !skills.some((skill) => skill.id === id));
  if (missing === undefined) return;
  throw new StageFailure(
    "skill_not_installed",
    `${stageName(stage)} uses the skill ${missing}, which this server does not have. Add it in Settings → Skills, or remove it from the stage or the App.`,
  );
}

/** For all its iterations together. */
function recordUses({ record, stage }: StageRun, resources: Resource[]): void {
  const row = record.stage(stage.id);
  const known = row.uses ?? [];
  const uses = resources.length > 0 ? distinct([...known, ...resources]) : known;
  if (uses.length > known.length) record.updateStage(row.stage_id, { uses }, { isShown: false });
}

/** The items and attempts of one start share a model, which is thus also the one that is recorded for the stage. */
function resolvingOnce(models: Models): Models {
  const resolved = new Map<string, Model>();
  return {
    async resolve(choice, signal): Promise<Model> {
      const key = JSON.stringify([choice.provider, choice.model]);
      const model = resolved.get(key) ?? (await models.resolve(choice, signal));
      resolved.set(key, model);
      return model;
    },
  };
}

/** A stage's result depends on its second model only once that has been asked, so it is recorded then. */
function recordingSecondModel(models: Models, stageRun: StageRun): Models {
  const first = modelCallOf(stageRun.stage);
  const fallback = first?.fallback;
  if (!fallback || choiceKey(fallback) === choiceKey(first)) return models;
  return {
    async resolve(choice, signal): Promise<Model> {
      const model = await models.resolve(choice, signal);
      if (choiceKey(choice) !== choiceKey(fallback)) return model;
      return {
        ...model,
        async reply(request): Promise<ModelReply> {
          recordUses(stageRun, [{ kind: "model", choice: fallback, origin: model.origin, second: true }]);
          await stageRun.lease.commit();
          return model.reply(request);
        },
      };
    },
  };
}
