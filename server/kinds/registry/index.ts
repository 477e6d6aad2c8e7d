import type { StageOf, StageType } from "../../../shared/app/stage.ts";
import type { Models } from "../../agent/index.ts";
import type { StageContext, StageResults } from "../../kernel/index.ts";
import type { SandboxSession } from "../../platform/sandbox/index.ts";
import { runAgentStage } from "../agent/index.ts";
import { runAppStage } from "../app/index.ts";
import { runHumanStage } from "../human/index.ts";
import { runRouteStage } from "../route/index.ts";
import { runScriptStage } from "../script/index.ts";
import { type ClaimRows, runToolStage } from "../tool/index.ts";
import { runWaitStage } from "../wait/index.ts";

/** What an executor may need beside its context. */
interface Runtime {
  models: Models;
  session: SandboxSession;
  claimRows: ClaimRows;
}

type Executor<T extends StageType> = (context: StageContext<StageOf<T>>, runtime: Runtime) => Promise<StageResults>;

const EXECUTORS: { [T in StageType]: Executor<T> } = {
  agent: (context, { models }) => runAgentStage(context, models),
  script: (context, { session }) => runScriptStage(context, session),
  human: runHumanStage,
  tool: (context, { claimRows }) => runToolStage(context, claimRows),
  app: runAppStage,
  route: (context, { models }) => runRouteStage(context, models),
  wait: runWaitStage,
};

export function executeStage(context: StageContext, runtime: Runtime): Promise<StageResults> {
  return executorOf(context.stage)(context, runtime);
}

function executorOf<T extends StageType>(stage: { stage_type: T }): Executor<T> {
  return EXECUTORS[stage.stage_type];
}
