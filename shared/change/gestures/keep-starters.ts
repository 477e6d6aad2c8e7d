import { graphOf } from "../../app/graph.ts";
import { retouchedStages } from "../../app/retouch.ts";
import { hasStarterScript, starterScript } from "../../app/starter/starter-script.ts";
import { type Gesture, mapShared } from "../update.ts";

/** The gesture, after which each script that its author has not touched is written again for its ports. */
export function keepingStarters(gesture: Gesture): Gesture {
  return (before) => {
    const after = gesture(before);
    if (retouchedStages(before, after)) return after;
    const stages = mapShared(after.stages, (stage) => {
      const old = graphOf(before).byUid.get(stage.uid);
      if (stage.stage_type !== "script" || old?.stage_type !== "script") return stage;
      if (stage.script_code !== old.script_code || !hasStarterScript(before, old)) return stage;
      const script_code = starterScript(after, stage);
      return script_code === stage.script_code ? stage : { ...stage, script_code };
    });
    return stages === after.stages ? after : { ...after, stages };
  };
}

/** One gesture made of several. Each step sees starter scripts that are in step with what came before it. */
export function inSteps(...gestures: Gesture[]): Gesture {
  return (definition) => gestures.reduce((current, gesture) => keepingStarters(gesture)(current), definition);
}
