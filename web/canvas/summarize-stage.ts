import type { Stage, StageOf } from "../../shared/app/stage.ts";
import { ownArguments } from "../../shared/kinds/tool/data-stage.ts";
import { dataToolOf } from "../../shared/kinds/tool/data-tools.ts";
import { formatCount, joinFacts } from "../ui/quantities.ts";

/** More than a card's two lines can hold. Typing past it changes nothing on the canvas. */
const LONGEST = 120;

const LANGUAGES = { node: "JavaScript", python: "Python" };

/** What a stage's card says under its name. */
export function summarizeStage(stage: Stage, appNames?: ReadonlyMap<string, string>): string {
  switch (stage.stage_type) {
    case "agent":
      return opening(stage.goal) || "No goal yet.";
    case "script":
      return joinFacts(LANGUAGES[stage.script_lang], formatCount(stage.script_code.trim().split("\n").length, "line"));
    case "human":
      return opening(stage.human_message) || "A person checks this before the run goes on.";
    case "tool":
      return opening(summarizeTool(stage)) || "No tool chosen yet.";
    case "app":
      if (!stage.app_id) return "No App chosen yet.";
      return joinFacts(
        `Runs ${appNames?.get(stage.app_id) ?? "another App"}`,
        stage.app_version ? `v${stage.app_version}` : "its current version",
      );
  }
}

function summarizeTool(stage: StageOf<"tool">): string {
  const settings = dataToolOf(stage)?.settings;
  if (!settings) return stage.tool && joinFacts(stage.tool, urlOf(stage.arguments.url));
  const args = settings.arguments.safeParse(ownArguments(stage));
  const gap = args.success ? settings.gap(args.data) : "its settings mended";
  return gap ? `Needs ${gap}.` : settings.summary(args.data).replace(/\bitem\./g, "");
}

function opening(text: string): string {
  return text.trim().slice(0, LONGEST);
}

function urlOf(value: unknown): string | undefined {
  return typeof value === "string" ? value.replace(/^https?:\/\//, "") : undefined;
}
