import { lazyRouteComponent } from "@tanstack/react-router";
import { Sparkles } from "lucide-react";
import { choiceInWords } from "../../../shared/app/model-choice.ts";
import { type KindCard, opening } from "../card.ts";

export const agentCard: KindCard<"agent"> = {
  label: "Agent",
  icon: Sparkles,
  color: "var(--color-agent)",
  purpose: "A model works toward a goal",
  summarize: ({ goal }) => opening(goal) || "No goal yet.",
  facts: (stage) => [
    ["Goal", stage.goal],
    ["System prompt", stage.system_prompt],
    ["Model", stage.model],
    ["Second model", stage.fallback && choiceInWords(stage.fallback)],
  ],
  mainSetting: "goal",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "AgentPanel"),
};
