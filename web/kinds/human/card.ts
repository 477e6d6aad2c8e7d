import { lazyRouteComponent } from "@tanstack/react-router";
import { UserCheck } from "lucide-react";
import { type KindCard, opening } from "../card.ts";

export const humanCard: KindCard<"human"> = {
  label: "Review",
  icon: UserCheck,
  color: "var(--color-human)",
  purpose: "A person checks and edits",
  summarize: ({ human_message }) => opening(human_message) || "A person checks this before the run goes on.",
  facts: (stage) => [
    ["Message", stage.human_message],
    ["Reviewers", stage.reviewers?.join(", ")],
  ],
  mainSetting: "human_message",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "HumanPanel"),
};
