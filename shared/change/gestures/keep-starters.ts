import { graphOf } from "../../app/graph.ts";
import { retouchedStages } from "../../app/retouch.ts";
import { scriptOf } from "../../kinds/registry.ts";
import { hasStarterScript, starterScript } from "../../kinds/script/starter-script.ts";
import { type Gesture, mapShared } from "../update.ts";

/** The gesture, after which each script that its author has not touched is written again for its ports. */
export function keepingStarters(gesture: Gesture): Gesture {
  return (before) => {
    const after = gesture(before);
    if (retouchedStages(before, after)) return after;
    const stages = mapShared(after.stages, (stage) => {
      const [script, old] = [scriptOf(stage), scriptOf(graphOf(before).byUid.get(stage.uid))];
      if (!script || !old || script.script_code !== old.script_code || !hasStarterScript(before, old)) return stage;
      const script_code = starterScript(after, script);
      return script_code === script.script_code ? stage : { ...script, script_code };
    });
    return stages === after.stages ? after : { ...after, stages };
  };
}

/** One gesture made of several. Each step sees starter scripts that are in step with what came before it. */
export function inSteps(...gestures: Gesture[]): Gesture {
  return (definition) => gestures.reduce((current, gesture) => keepingStarters(gesture)(current), definition);
}
