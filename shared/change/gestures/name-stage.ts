import type { AppDefinition } from "../../app/definition.ts";
import { followName } from "../../app/derive-id.ts";
import { graphOf } from "../../app/graph.ts";
import { isSaved, renameStage } from "../rename.ts";
import { type Gesture, updateStage } from "../update.ts";

/** Gives a stage a name. Its id follows, unless the author chose one or the version `saved` has it. */
export function nameStage(uid: string, name: string, saved?: AppDefinition): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(uid);
    if (!stage) return definition;
    const named = updateStage(definition, uid, () => ({ ...stage, name }));
    if (isSaved(saved, stage)) return named;
    const taken = definition.stages.map(({ id }) => id);
    return renameStage(named, uid, followName(stage, name, taken));
  };
}
