import { type StageOf, stageName } from "../../../shared/app/stage.ts";
import { readMoment } from "../../../shared/kinds/wait/moment.ts";
import { EVENT } from "../../../shared/kinds/wait/wait.ts";
import { renderTemplate } from "../../../shared/language/template.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { StageContext, StageOutputs } from "../../kernel/index.ts";

export async function runWaitStage(context: StageContext<StageOf<"wait">>): Promise<StageOutputs> {
  const { stage, scope } = context;
  function deadline(now: number): number | null {
    if (stage.until === undefined) return stage.wait_ms === undefined ? null : now + stage.wait_ms;
    const moment = readMoment(renderTemplate(stage.until, scope), stage.time_zone, now);
    if (moment.ok) return moment.value;
    throw new StageFailure(
      "bad_time",
      `${stageName(stage)} cannot tell how long to wait. ${moment.issues[0]?.message}`,
    );
  }
  const called = await context.wait({ deadline, callback: stage.callback ?? false });
  // Its schema was checked when the call came, so that the caller could be told.
  return called ? { [EVENT]: { format: "json", value: called.event } } : {};
}
