import { flowOf } from "../../../shared/app/frames.ts";
import type { Wait } from "../../../shared/run/decide.ts";
import { pathIn } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { HandOver } from "../stages/interruptions.ts";
import type { StageRun } from "../stages/stage-run.ts";
import type { Iteration } from "./iteration.ts";

/**
 * Takes a loaded round or item as far as it will go, within its frame's slot. If all that is left of it waits, it is
 * suspended as a whole, and that wait is returned. It throws the failure of a stage, once the others under way have ended.
 */
export async function advance(frameRun: StageRun, iteration: Iteration): Promise<Wait | undefined> {
  const { owner, lease, signals } = frameRun;
  const running = new Map<string, Promise<unknown>>();
  owner.takeUp(iteration);
  for (let hasWorked = false; ; ) {
    lease.lost.throwIfAborted();
    const { ready, outcome } = owner.plan(iteration);
    const mustStop = signals.stopping.aborted || (hasWorked && frameRun.shouldMakeWay());
    for (const id of mustStop ? [] : ready) {
      if (running.has(id) || running.size >= owner.parts.worker.slots.shareOfRun) continue;
      running.set(
        id,
        owner.start(iteration, id).then(() => running.delete(id)),
      );
      hasWorked = true;
    }
    if (running.size > 0) await frameRun.sleep(running.values());
    else if (outcome?.status === "failed") throw abandon(frameRun, iteration, outcome.stage);
    else if (outcome) return undefined;
    else if (ready.length > 0) throw new HandOver();
    else return suspend(frameRun, iteration);
  }
}

function abandon({ owner }: StageRun, iteration: Iteration, failedId: string): StageFailure {
  owner.dispatch({ type: "abandoned", path: iteration.path });
  owner.withdraw(iteration.path);
  const { code = "internal_error", message = "", stops_run, stage_id } = iteration.get(failedId)?.error ?? {};
  return new StageFailure(code, message, { stopsRun: stops_run, stageId: stage_id });
}

/** Its own wait has no subject: it ends with the first of those within it. */
function suspend(frameRun: StageRun, iteration: Iteration): Wait {
  const within = flowOf(iteration.definition, iteration.frame)
    .order.map(({ id }) => pathIn(iteration.path, id))
    .flatMap((path) => iteration.waits.get(path) ?? path)
    .flatMap((path) => frameRun.record.waits.get(path) ?? []);
  const wait = {
    subjects: [],
    wakeAt: null,
    keepsPlace: within.some(({ keepsPlace }) => keepsPlace),
    inDoubt: within.some(({ inDoubt }) => inDoubt),
  };
  frameRun.suspend(iteration.number, { wait });
  return wait;
}
