import type { StageType } from "../../shared/app/stage.ts";
import { DATA_TOOLS, type DataTool } from "../../shared/kinds/tool/data-tools.ts";
import { STAGE_LOOKS } from "../ui/stage-icon.tsx";

export interface StageChoice {
  type: StageType;
  tool?: DataTool["name"];
  label: string;
  purpose: string;
}

const PURPOSES: Record<StageType, string> = {
  agent: "A model works toward a goal",
  script: "Your JavaScript or Python",
  human: "A person checks and edits",
  tool: "One tool call, with no model",
  app: "Runs another App",
};

/** The kinds of stage that can be added, in the palette's order. */
export const KIND_CHOICES = (["agent", "script", "human", "tool", "app"] as const).map(
  (type): StageChoice => ({ type, label: STAGE_LOOKS[type].label, purpose: PURPOSES[type] }),
);

/** Tool stages that come with their tool chosen. */
export const TABLE_CHOICES = DATA_TOOLS.filter(({ operation }) => operation).map(toChoice);
export const OUTPUT_CHOICES = DATA_TOOLS.filter(({ operation }) => !operation).map(toChoice);

function toChoice({ name, label, purpose }: DataTool): StageChoice {
  return { type: "tool", tool: name, label, purpose };
}
