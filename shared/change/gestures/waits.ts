import { graphOf } from "../../app/graph.ts";
import { newUid } from "../../app/ids.ts";
import { mayTimeOut } from "../../app/plain-wiring.ts";
import type { WaitStage } from "../../kinds/kind.ts";
import { kindOf, waitOf } from "../../kinds/registry.ts";
import { type Gesture, updateStage } from "../update.ts";
import { removeArtifact } from "./artifacts.ts";
import { connect, doingWithout } from "./connect.ts";
import { inSteps } from "./keep-starters.ts";

export type Waiting = Pick<WaitStage, "wait_ms" | "until" | "time_zone" | "callback">;

/**
 * Replaces what a wait waits for. Its `event` comes and goes with the callback. When that gets a limit, the stages that
 * take it become as they would have been, had the limit come before their edges.
 */
export function setWaiting(uid: string, waiting: Waiting): Gesture {
  return (definition) => {
    const { byUid, edges } = graphOf(definition);
    const before = waitOf(byUid.get(uid));
    if (!before) return definition;
    const { wait_ms: _length, until: _until, time_zone: _zone, callback: _callback, ...rest } = before;
    const stage = { ...rest, ...waiting };
    const implied = kindOf(stage).impliedArtifacts(stage);
    const lacking = implied.filter(({ id }) => !stage.artifact_defs.some((artifact) => artifact.id === id));
    const artifact_defs = [...stage.artifact_defs, ...lacking.map((artifact) => ({ uid: newUid(), ...artifact }))];
    const needless = stage.artifact_defs.filter(({ id }) => !implied.some((artifact) => artifact.id === id));
    const loosenings = (mayTimeOut(before) ? [] : edges).flatMap((edge): Gesture[] =>
      edge.kind === "artifact" && edge.source === before
        ? [(current) => updateStage(current, edge.target.uid, (taker) => doingWithout(current, taker, edge.port))]
        : [],
    );
    // A stage that loses the event still comes after the wait.
    const orderings = edges.flatMap((edge): Gesture[] =>
      !stage.callback && edge.kind === "artifact" && edge.source === before
        ? [connect({ outlet: { node: uid }, inlet: { stage: edge.target.uid } })]
        : [],
    );
    return inSteps(
      (current) => updateStage(current, uid, () => ({ ...stage, artifact_defs })),
      ...loosenings,
      ...needless.map((artifact) => removeArtifact(uid, artifact.uid)),
      ...orderings,
    )(definition);
  };
}
