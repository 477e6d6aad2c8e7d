import { TextCursorInput } from "lucide-react";
import type { Stage, StageType } from "../../shared/app/stage.ts";
import { kindOf } from "../../shared/kinds/registry.ts";
import { agentCard } from "./agent/card.ts";
import { appCard } from "./app/card.ts";
import type { KindCard } from "./card.ts";
import { humanCard } from "./human/card.ts";
import { scriptCard } from "./script/card.ts";
import { toolCard } from "./tool/card.ts";

const CARDS: { [T in StageType]: KindCard<T> } = {
  agent: agentCard,
  script: scriptCard,
  human: humanCard,
  tool: toolCard,
  app: appCard,
};

export function cardOf<T extends StageType>(stage: { stage_type: T }): KindCard<T> {
  return CARDS[stage.stage_type];
}

export function summarizeStage(stage: Stage, appNames?: ReadonlyMap<string, string>): string {
  return cardOf(stage).summarize(stage, appNames);
}

/** Fetches the panels of all kinds, so that none has to be waited for once the first is open. */
export function preloadPanels(): Promise<unknown> {
  return Promise.all(Object.values(CARDS).map(({ Panel }) => Panel.preload?.()));
}

export type NodeKind = StageType | "form";

/** How a kind of stage, or the form, is named and drawn. */
export function lookOf(kind: NodeKind): { label: string } & Pick<KindCard<StageType>, "icon" | "color"> {
  if (kind === "form") return { label: "Form", icon: TextCursorInput, color: "var(--color-muted)" };
  const { icon, color } = CARDS[kind];
  return { label: kindOf({ stage_type: kind }).label, icon, color };
}
