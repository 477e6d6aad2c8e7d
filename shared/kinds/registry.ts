import { z } from "zod";
import type { Route, Stage, StageType } from "../app/stage.ts";
import { agentKind } from "./agent/agent.ts";
import { appKind } from "./app/app.ts";
import { humanKind } from "./human/human.ts";
import type { ChildAppStage, ModelStage, ReviewStage, ScriptStage, StageKind, ToolStage, WaitStage } from "./kind.ts";
import { routeKind } from "./route/route.ts";
import { scriptKind } from "./script/script.ts";
import { toolKind } from "./tool/tool.ts";
import { waitKind } from "./wait/wait.ts";

const KINDS = {
  agent: agentKind,
  script: scriptKind,
  human: humanKind,
  tool: toolKind,
  app: appKind,
  route: routeKind,
  wait: waitKind,
};

/** The kind of a stage that is written without one. */
export const DEFAULT_STAGE_TYPE = "agent";

const { [DEFAULT_STAGE_TYPE]: first, ...others } = KINDS;

export const stageSchema = z.discriminatedUnion("stage_type", [
  first.schema,
  ...Object.values(others).map(({ schema }) => schema),
]);

export const STAGE_TYPES: StageType[] = stageSchema.options.map(({ shape }) => shape.stage_type.value);

export function kindOf<T extends StageType>(stage: { stage_type: T }): StageKind<T> {
  const kinds: { [K in StageType]: StageKind<K> } = KINDS;
  return kinds[stage.stage_type];
}

/** For a `stage_type` that has not been parsed yet. */
export function aliasesOf(written: unknown): [alias: string, key: string][] {
  const stage_type = STAGE_TYPES.find((type) => type === written);
  return stage_type ? Object.entries(kindOf({ stage_type }).aliases) : [];
}

export function modelCallOf(stage: Stage | undefined): ModelStage | undefined {
  return stage && kindOf(stage).modelCall(stage);
}

export function scriptOf(stage: Stage | undefined): ScriptStage | undefined {
  return stage && kindOf(stage).script(stage);
}

export function reviewOf(stage: Stage | undefined): ReviewStage | undefined {
  return stage && kindOf(stage).review(stage);
}

export function toolCallOf(stage: Stage | undefined): ToolStage | undefined {
  return stage && kindOf(stage).toolCall(stage);
}

export function childAppOf(stage: Stage | undefined): ChildAppStage | undefined {
  return stage && kindOf(stage).childApp(stage);
}

export function appToolsOf(stage: Stage | undefined): readonly string[] {
  return stage ? kindOf(stage).appTools(stage) : [];
}

/** Every App of which the stage can start a run, whether it is that App's stage or has it as a tool. */
export function appsRunBy(stage: Stage | undefined): Pick<ChildAppStage, "app_id" | "app_version">[] {
  const child = childAppOf(stage);
  return child ? [child] : appToolsOf(stage).map((app_id) => ({ app_id }));
}

export function startsRuns(stage: Stage | undefined): boolean {
  return appsRunBy(stage).length > 0;
}

export function routesOf(stage: Stage | undefined): readonly Route[] {
  return stage ? kindOf(stage).routes(stage) : [];
}

export function waitOf(stage: Stage | undefined): WaitStage | undefined {
  return stage && kindOf(stage).wait(stage);
}

/** Whether its reviewer can send the work back. */
export function takesChangeRequests(stage: Stage): boolean {
  return kindOf(stage).waitsForPerson && stage.repeat !== undefined && !stage.repeat.until?.trim();
}

/** Whether the stage could call a tool of this name, if it had its skill. */
export function mayCall(stage: Stage, tool: string): boolean {
  return kindOf(stage).usesTools && (toolCallOf(stage)?.tool ?? tool) === tool;
}
