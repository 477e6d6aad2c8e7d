import type { Frame } from "../../../shared/app/frames.ts";
import { pathIn } from "../../../shared/run/path.ts";
import { type StageResult, settle } from "../stages/run-stage.ts";
import type { StageRun } from "../stages/stage-run.ts";
import { runGroup } from "./group.ts";
import { runLoop } from "./loop.ts";

/** Takes a loop or a group as far as it will go. When it ends, its stages have their results in the iteration around it. */
export async function runFrame(frameRun: StageRun, frame: Frame): Promise<StageResult> {
  const { record, iteration } = frameRun;
  const result = await settle(frameRun, (source) =>
    (frame.kind === "loop" ? runLoop : runGroup)(frameRun, frame, source),
  );
  if (result.status === "failed") {
    const { error } = result;
    record.updateStage(pathIn(iteration.path, error.stage_id ?? frame.owner.id), { status: "failed", error });
  }
  return result;
}
