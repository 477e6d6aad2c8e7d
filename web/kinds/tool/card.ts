import { lazyRouteComponent } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { dataToolOf, ownArguments } from "../../../shared/kinds/tool/data-tools.ts";
import { joinFacts } from "../../ui/quantities.ts";
import { type KindCard, opening, valueFacts } from "../card.ts";

export const toolCard: KindCard<"tool"> = {
  icon: Plug,
  color: "var(--color-tool)",
  purpose: "One tool call, with no model",
  summarize: (stage) => opening(summarizeTool(stage)) || "No tool chosen yet.",
  facts: (stage) => [["Tool", stage.tool, true], ...valueFacts(stage.arguments)],
  mainSetting: "arguments",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "ToolPanel"),
};

function summarizeTool(stage: StageOf<"tool">): string {
  const settings = dataToolOf(stage)?.settings;
  if (!settings) return stage.tool && joinFacts(stage.tool, urlOf(stage.arguments.url));
  const args = settings.arguments.safeParse(ownArguments(stage));
  const gap = args.success ? settings.gap(args.data) : "its settings mended";
  return gap ? `Needs ${gap}.` : settings.summary(args.data).replace(/\bitem\./g, "");
}

function urlOf(value: unknown): string | undefined {
  return typeof value === "string" ? value.replace(/^https?:\/\//, "") : undefined;
}
