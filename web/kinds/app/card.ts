import { lazyRouteComponent } from "@tanstack/react-router";
import { Boxes } from "lucide-react";
import { joinFacts } from "../../ui/quantities.ts";
import { type KindCard, valueFacts } from "../card.ts";

export const appCard: KindCard<"app"> = {
  label: "App",
  icon: Boxes,
  color: "var(--color-app)",
  purpose: "Runs another App",
  summarize({ app_id, app_version }, appNames): string {
    if (!app_id) return "No App chosen yet.";
    const name = appNames?.get(app_id) ?? "another App";
    return joinFacts(`Runs ${name}`, app_version ? `v${app_version}` : "its live version");
  },
  facts: (stage) => [["App", stage.app_id, true], ...valueFacts(stage.input)],
  mainSetting: "input",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "ChildAppPanel"),
};
