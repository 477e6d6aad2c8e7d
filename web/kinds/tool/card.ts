import { lazyRouteComponent } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import { joinFacts } from "../../ui/quantities.ts";
import { type KindCard, opening, valueFacts } from "../card.ts";

export const toolCard: KindCard<"tool"> = {
  label: "Tool",
  icon: Plug,
  color: "var(--color-tool)",
  purpose: "One tool call, with no model",
  summarize: ({ tool, arguments: { url } }) => opening(tool && joinFacts(tool, urlOf(url))) || "No tool chosen yet.",
  facts: ({ tool, arguments: given }, names) => {
    const table = typeof given.table === "string" && names?.get(given.table);
    return [["Tool", tool, true], ...valueFacts(table ? { ...given, table } : given)];
  },
  mainSetting: "arguments",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "ToolPanel"),
};

function urlOf(value: unknown): string | undefined {
  return typeof value === "string" ? value.replace(/^https?:\/\//, "") : undefined;
}
