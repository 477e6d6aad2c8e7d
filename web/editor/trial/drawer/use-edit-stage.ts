import type { Stage } from "../../../../shared/app/stage.ts";
import { cardOf } from "../../../kinds/registry.ts";
import { useSelect } from "../../use-selection.ts";

/** Opens a run's stage in the panel, at the setting that is most likely to need mending. */
export function useEditStage(): (stage: Stage) => void {
  const select = useSelect();
  return (stage) => select({ kind: "stage", uid: stage.uid, key: cardOf(stage).mainSetting });
}
