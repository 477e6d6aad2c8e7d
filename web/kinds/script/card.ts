import { lazyRouteComponent } from "@tanstack/react-router";
import { SquareCode } from "lucide-react";
import { LANGUAGE_NAMES } from "../../../shared/app/stage.ts";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import type { KindCard } from "../card.ts";

export const scriptCard: KindCard<"script"> = {
  label: "Script",
  icon: SquareCode,
  color: "var(--color-script)",
  purpose: "Your JavaScript or Python",
  summarize: (stage) =>
    joinFacts(LANGUAGE_NAMES[stage.script_lang], formatCount(stage.script_code.trim().split("\n").length, "line")),
  facts: (stage) => [["Code", stage.script_code, true]],
  mainSetting: "script_code",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "ScriptPanel"),
};
