import { TextCursorInput } from "lucide-react";
import type { StageType } from "../../shared/app/stage.ts";
import { agentCard } from "./agent/card.ts";
import { appCard } from "./app/card.ts";
import type { KindCard } from "./card.ts";
import { humanCard } from "./human/card.ts";
import { routeCard } from "./route/card.ts";
import { scriptCard } from "./script/card.ts";
import { toolCard } from "./tool/card.ts";
import { waitCard } from "./wait/card.ts";

const CARDS: { [T in StageType]: KindCard<T> } = {
  agent: agentCard,
  script: scriptCard,
  human: humanCard,
  tool: toolCard,
  app: appCard,
  route: routeCard,
  wait: waitCard,
};

export function cardOf<T extends StageType>(stage: { stage_type: T }): KindCard<T> {
  return CARDS[stage.stage_type];
}

/** Fetches the panels of all kinds, so that none has to be waited for once the first is open. */
export function preloadPanels(): Promise<unknown> {
  return Promise.all(Object.values(CARDS).map(({ Panel }) => Panel.preload?.()));
}

export type NodeKind = StageType | "form";

/** How a kind of stage, or the form, is named and drawn. */
export function lookOf(kind: NodeKind): Pick<KindCard<StageType>, "label" | "icon" | "color"> {
  if (kind === "form") return { label: "Form", icon: TextCursorInput, color: "var(--color-muted)" };
  return CARDS[kind];
}
