import type { StageOf } from "../../../shared/app/stage.ts";
import { renderTemplate } from "../../../shared/language/template.ts";
import { contentsOf, type StageContext, type StageOutputs } from "../../kernel/index.ts";

export async function runHumanStage(context: StageContext<StageOf<"human">>): Promise<StageOutputs> {
  const { human_message, gate_timeout_ms } = context.stage;
  const message = renderTemplate(human_message, context.scope);
  const edited = await context.review({ message, timeoutMs: gate_timeout_ms });
  return { ...contentsOf(context.ports), ...edited };
}
