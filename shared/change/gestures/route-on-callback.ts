import { graphOf } from "../../app/graph.ts";
import { waitOf } from "../../kinds/registry.ts";
import { type Gesture, updateStage } from "../update.ts";
import { withIds } from "../with-ids.ts";

/** A route that is still as it was added, put after a wait for a callback, asks whether the call came. */
export function routeOnCallback(stageUid: string, sourceUid: string): Gesture {
  return (definition) => {
    const { byUid } = graphOf(definition);
    const [stage, wait] = [byUid.get(stageUid), waitOf(byUid.get(sourceUid))];
    if (!wait?.callback || !stage || !("routes" in stage) || stage.goal !== undefined) return definition;
    const [first, second, third] = stage.routes;
    if (first?.id !== "yes" || second?.id !== "otherwise" || third || first.when || second.when) return definition;
    const routes = [{ ...first, when: `stages.${wait.id}.timed_out == false` }, second];
    return withIds(
      updateStage(definition, stageUid, () => ({ ...stage, routes })),
      new Map([
        [first.uid, "answered"],
        [second.uid, "no_answer"],
      ]),
    );
  };
}
