import { lazyRouteComponent } from "@tanstack/react-router";
import { UserCheck } from "lucide-react";
import { formatWait } from "../../ui/quantities.ts";
import { type KindCard, opening } from "../card.ts";

const span = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : formatWait(ms));

export const humanCard: KindCard<"human"> = {
  label: "Review",
  icon: UserCheck,
  color: "var(--color-human)",
  purpose: "A person checks and edits",
  summarize: ({ human_message }) => opening(human_message) || "A person checks this before the run goes on.",
  facts: (stage) => [
    ["Message", stage.human_message],
    ["Reviewers", stage.reviewers?.join(", ")],
    ["People may review their own runs", stage.runner_may_review ? "Yes" : undefined],
    ["Remind every", span(stage.remind_every_ms)],
    ["Pass on to", stage.pass_on_to?.join(", ")],
    ["Pass on after", span(stage.pass_on_after_ms)],
    ["Time to answer", span(stage.gate_timeout_ms)],
  ],
  mainSetting: "human_message",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "HumanPanel"),
};
