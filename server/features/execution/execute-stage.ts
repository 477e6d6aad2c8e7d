import type { Models } from "../../agent/models/model.ts";
import type { StageContext, StageOutputs } from "../../kernel/stage-context.ts";
import { runAgentStage } from "../../kinds/agent/agent.ts";
import { runAppStage } from "../../kinds/app/app.ts";
import { runHumanStage } from "../../kinds/human/human.ts";
import { runScriptStage } from "../../kinds/script/script.ts";
import { runToolStage } from "../../kinds/tool/tool.ts";
import type { SandboxSession } from "../../platform/sandbox/sandbox.ts";

export function executeStage(context: StageContext, models: Models, session: SandboxSession): Promise<StageOutputs> {
  const { stage } = context;
  switch (stage.stage_type) {
    case "agent":
      return runAgentStage({ ...context, stage }, models);
    case "script":
      return runScriptStage({ ...context, stage }, session);
    case "human":
      return runHumanStage({ ...context, stage });
    case "tool":
      return runToolStage({ ...context, stage });
    case "app":
      return runAppStage({ ...context, stage });
  }
}
