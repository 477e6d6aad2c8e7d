import type { StageOf } from "../../../shared/app/stage.ts";
import { renderValue } from "../../../shared/language/template.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { requireFit, type StageContext, type StageOutputs } from "../../kernel/index.ts";
import { conform } from "../../platform/content/index.ts";

export async function runAppStage(context: StageContext<StageOf<"app">>): Promise<StageOutputs> {
  const { app_id, app_version, input, artifact_defs } = context.stage;
  const answers = Object.entries(input).map(([field, template]) => [field, renderValue(template, context.scope)]);
  const child = await context.runChild({ appId: app_id, version: app_version, input: Object.fromEntries(answers) });
  const produced = new Map(Object.entries(child));
  const outputs: StageOutputs = {};
  for (const def of artifact_defs) {
    const content = produced.get(def.id);
    if (!content) {
      const message = `The child run produced no artifact called ${def.id}. Open it to see why, or remove ${def.id} from this stage.`;
      throw new StageFailure("artifact_format_mismatch", message);
    }
    outputs[def.id] = requireFit(await conform(content, def), `The child run's ${def.id} does not fit this stage.`);
  }
  return outputs;
}
