import { lazyRouteComponent } from "@tanstack/react-router";
import { Sparkles } from "lucide-react";
import { choiceInWords } from "../../../shared/app/model-choice.ts";
import { formatCount } from "../../ui/quantities.ts";
import { type KindCard, opening } from "../card.ts";

export const agentCard: KindCard<"agent"> = {
  label: "Agent",
  icon: Sparkles,
  color: "var(--color-agent)",
  purpose: "A model works toward a goal",
  summarize({ goal, apps = [] }): string {
    // First, since a long goal is cut off.
    const calls = apps.length > 0 ? `Can call ${formatCount(new Set(apps).size, "App")}. ` : "";
    return calls + (opening(goal) || "No goal yet.");
  },
  facts: (stage, appNames) => [
    ["Goal", stage.goal],
    ["System prompt", stage.system_prompt],
    ["Stored tables", stage.tables?.map((id) => appNames?.get(id) ?? id).join(", ")],
    ["Apps as tools", stage.apps?.map((id) => appNames?.get(id) ?? id).join(", ")],
    ["Model", stage.model],
    ["Second model", stage.fallback && choiceInWords(stage.fallback)],
  ],
  mainSetting: "goal",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "AgentPanel"),
};
