import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { hasEnded } from "../../shared/run/run.ts";
import type { Model, Models } from "../agent/index.ts";
import { recordingSecondModel } from "../features/execution/second-model.ts";
import { originOf } from "../features/reruns/workspace.ts";
import { executeStage } from "../kinds/registry/index.ts";
import type { Log } from "../platform/config/index.ts";
import type { Db } from "../platform/db/index.ts";
import type { Sandbox, SandboxSession } from "../platform/sandbox/index.ts";
import type { Skills } from "../tools/index.ts";
import { advance, type Claim, type Claimant } from "./advance.ts";
import { endStage } from "./end-stage.ts";
import { Hold } from "./hold.ts";
import { ClaimLost } from "./interruptions.ts";
import { logProgress } from "./log-progress.ts";
import { principalOf } from "./principal.ts";
import { enqueueRun } from "./queue.ts";
import { RateLimits } from "./rate-limits.ts";
import { changeRun, updateRun } from "./run-change.ts";
import { runDefinition } from "./run-definition.ts";
import { runStage } from "./run-stage.ts";
import { type RunRow, WHOLE_STAGE } from "./tables.ts";
import type { TraceWriter } from "./trace-writer.ts";
import type { Shift, StopSignals } from "./unit.ts";

/** What the jobs of one worker share. */
export interface Crew {
  db: Db;
  log: Log;
  models: Models;
  sandbox: Sandbox;
  skills: Skills;
  concurrency: number;
  poolId: string;
  signals: StopSignals;
  jobs: Set<Job>;
  writeTrace: TraceWriter;
}

/** How long a job keeps its place in a full worker before it goes to the back of the queue. */
const TURN_MS = 2000;

/** One job: it advances a run from stage to stage, without a queue hop, for as long as there is one to claim. */
export class Job implements Claimant {
  hold: Hold | undefined;
  readonly poolId: string;
  readonly shareOfRun: number;
  readonly #crew: Crew;
  readonly #started = performance.now();
  #claimingSuspect = false;
  #rootRunId: string | undefined;
  #rateLimits = new RateLimits();

  constructor(crew: Crew) {
    this.#crew = crew;
    this.poolId = crew.poolId;
    this.shareOfRun = Math.max(2, Math.floor(crew.concurrency / 2));
  }

  wantsWork(): boolean {
    return !this.#crew.signals.stopping.aborted && !(this.hold && this.#turnIsOver());
  }

  admitSuspect(): boolean {
    const taken = [...this.#crew.jobs].some((job) => job !== this && (job.#claimingSuspect || job.hold?.suspect));
    this.#claimingSuspect = !taken;
    return !taken;
  }

  async advanceRun(runId: string): Promise<void> {
    const { db, sandbox } = this.#crew;
    const run = await db.selectFrom("runs").selectAll().where("id", "=", runId).executeTakeFirst();
    if (!run) return;
    if (hasEnded(run.status)) return wakeParent(db, run);

    const relative = [...this.#crew.jobs].find((job) => job.#rootRunId === run.root_run_id);
    if (relative) this.#rateLimits = relative.#rateLimits;
    this.#rootRunId = run.root_run_id;

    const definition = await runDefinition(db, run);
    let claim = await changeRun(db, runId, async (change) =>
      hasEnded(change.run.status) ? undefined : advance(change, definition, this),
    );
    const sharesJails = !run.is_public && run.app_version !== null;
    const session = sandbox.session(sharesJails ? `${run.app_id}:${run.app_version}:${run.runner_id}` : undefined);
    try {
      while (claim) claim = await this.#work(run, definition, claim, session);
    } catch (error) {
      if (!(error instanceof ClaimLost)) throw error;
    } finally {
      session.close();
    }
  }

  #turnIsOver(): boolean {
    return this.#crew.jobs.size >= this.#crew.concurrency && performance.now() - this.#started > TURN_MS;
  }

  /** Runs the claimed stage. Its end, its events and the next claim are one transaction. */
  async #work(
    run: RunRow,
    definition: AppDefinition,
    { row, stages }: Claim,
    session: SandboxSession,
  ): Promise<Claim | undefined> {
    const { db, log, skills, signals } = this.#crew;
    const models = resolvingOnce(this.#crew.models);
    const stage = graphOf(definition).byUid.get(row.stage_uid);
    if (!stage) throw new Error(`Run ${run.id} has a stage that its definition lacks.`);
    const hold = new Hold(db, this.#crew.writeTrace, run, row);
    const forStage = recordingSecondModel(models, hold, stage);
    this.hold = hold;
    this.#claimingSuspect = false;

    this.#rateLimits.restore(stages.flatMap(({ rate_limits }) => rate_limits ?? []));
    const worked = stages.reduce((sum, other) => (other.stage_id === row.stage_id ? sum : sum + other.duration_ms), 0);
    try {
      const shift: Shift = {
        ...signals,
        hold,
        definition,
        skills: await skills.list(principalOf(run).userId),
        rateLimits: this.#rateLimits,
        timeLeftMs: (run.time_limit_ms ?? Number.POSITIVE_INFINITY) - worked,
        execute: (context) => executeStage(context, forStage, session),
        modelOf: (choice) => originOf(models, choice, AbortSignal.any([hold.lost, signals.leaving])),
        turnIsOver: () => this.#turnIsOver(),
      };
      const end = await runStage(shift, stage, stages, log);
      if (end.status === "pending" && signals.stopping.aborted)
        hold.trace(WHOLE_STAGE, { kind: "resumed", reason: "handed_over" });
      const after = await hold.write(async (change, current) => {
        await endStage(change, hold, current, end);
        return { claim: await advance(change, definition, this), run: change.run };
      });
      logProgress(log, after.run, stage.id, end);
      return after.claim;
    } finally {
      hold.drop();
    }
  }
}

/** One claim's items and attempts share a model, which is thus also the one that is recorded for the stage. */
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

async function wakeParent(db: Db, child: RunRow): Promise<void> {
  if (child.parent_run_id) {
    await changeRun(db, child.parent_run_id, async (change) => {
      if (!hasEnded(change.run.status)) await enqueueRun(change);
    });
  }
  if (child.due_at) await changeRun(db, child.id, (change) => updateRun(change, { due_at: null }));
}
