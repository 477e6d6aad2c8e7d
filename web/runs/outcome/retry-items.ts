import { framesOf } from "../../../shared/app/frames.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { overviewOf, partsOf } from "../iterations.ts";
import type { Progress } from "../live-run.ts";

/**
 * Where another try for the items that `owner` left out starts: at the last stage where one failed, since an earlier
 * start would redo what that item had finished. Rejections count only where nothing else went wrong.
 */
export function retryOfItems(run: Progress, owner: Stage): { from: string; wereRejected: boolean } {
  const group = framesOf(run.definition).all.find((frame) => frame.kind === "group" && frame.owner === owner);
  const stages = group ? [...group.stages] : [owner];
  const ends = stageView(overviewOf(run), owner.id).trace.flatMap(
    (line) => (line.kind === "item_ended" && line.error) || [],
  );
  // A group that was reused whole has no trace, but has its stages' parts.
  const errors =
    ends.length > 0
      ? ends
      : stages
          .filter(({ on_error }) => on_error !== "skip")
          .flatMap((stage) => partsOf(run, stage, "latest").flatMap(({ log }) => log?.error ?? []));
  const faults = errors.filter(({ code }) => code !== "gate_rejected");
  const at = new Set((faults.length > 0 ? faults : errors).map(({ stage_id }) => stage_id));
  return {
    from: (stages.findLast(({ id }) => at.has(id)) ?? owner).id,
    wereRejected: errors.length > 0 && faults.length === 0,
  };
}
