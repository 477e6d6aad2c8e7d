import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { FORM } from "../../../../shared/app/stage.ts";
import { refusalOf } from "../../../api/refusal.ts";
import type { Obstacle } from "../trial-context.ts";

/** Tells from the paths of a refusal's issues what can be done about it. */
export function obstacleOf(error: unknown, definition: AppDefinition): Obstacle {
  const refusal = refusalOf(error);
  const paths = refusal?.issues.map(({ path }) => path) ?? [];
  if (paths.some((path) => path.startsWith(`${FORM}.`))) return { kind: "answers", error };

  const stages = paths.flatMap((path) => definition.stages[Number(/^stages\[(\d+)]/.exec(path)?.[1])]?.uid ?? []);
  if (refusal?.code === "invalid" && paths.some((path) => /^(stages|input_schema)\b/.test(path))) {
    return { kind: "problems", stages };
  }
  // A pin's refusal is about one stage. A re-run's has a message of its own, above its misfits.
  if (refusal?.code === "conflict" && stages[0] && refusal.issues[0]?.message === refusal.message) {
    return { kind: "pin", uid: stages[0], message: refusal.message };
  }
  return { kind: "refused", error };
}
