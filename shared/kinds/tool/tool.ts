import { z } from "zod";
import { newUid } from "../../app/ids.ts";
import { didYouMean, nearestName } from "../../app/nearest-name.ts";
import { newArtifact, type StageOf, stageBaseShape } from "../../app/stage.ts";
import { error, type Finding, lacksSkill } from "../../app/validation/finding.ts";
import { jsonValue } from "../../json.ts";
import { HTTP_REQUEST } from "../../skills/body-format.ts";
import { DEFAULT_TRAITS, type Language, type StageKind } from "../kind.ts";
import { dataToolOf, keepsNewRows, rowReferences } from "./data-tools.ts";
import { findToolPreset } from "./feed-read.ts";
import { argumentFindings, dataToolFindings, requestFindings } from "./rules.ts";
import { storeToolOf } from "./store/store-tools.ts";

export const toolStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("tool"),
  tool: z.string().default(""),
  arguments: z.record(z.string(), jsonValue).default({}),
});

/** A data tool's other arguments are names of columns and choices, which its type depends on. */
const DATA_LANGUAGES = new Map<unknown, "template" | "condition">([
  ["condition", "condition"],
  ["formula", "condition"],
  ...["table", "with", "reason", "text", "title", "count"].map((key) => [key, "template"] as const),
]);

/** A store tool's other arguments name its table and that one's columns. */
const STORE_LANGUAGES = new Map<unknown, Language>([
  ["condition", "stored_condition"],
  ["limit", "template"],
  ["rows", "template"],
]);

export const toolKind: StageKind<"tool", typeof toolStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: toolStageSchema,
  label: "Tool",
  usesTools: true,
  reach: (stage) => (stage.tool && !dataToolOf(stage) ? { call: stage } : {}),
  streamsTable: (stage, portId) =>
    dataToolOf(stage)?.operation !== undefined &&
    !keepsNewRows(stage) &&
    !rowReferences(stage.arguments).all.some(([head]) => head === portId),
  toolCall: (stage) => stage,
  create(bare, preset): StageOf<"tool"> {
    const tool = findToolPreset(preset);
    const artifact = tool ? { uid: newUid(), ...tool.produces } : newArtifact(bare, "json");
    return { ...bare, artifact_defs: [artifact], stage_type: "tool", tool: tool?.name ?? "", arguments: {} };
  },
  isBlank: ({ tool }) => tool === "",
  describe(stage): string {
    const settings = dataToolOf(stage)?.settings;
    const read = settings?.arguments.safeParse(stage.arguments);
    return `${settings && read?.success ? settings.summary(read.data) : `it calls ${stage.tool}`}, with no model.`;
  },
  templateKeys: ["arguments"],
  languageAt(stage, [, argument]): Language | undefined {
    if (storeToolOf(stage)) return STORE_LANGUAGES.get(argument);
    const dataTool = dataToolOf(stage);
    if (!dataTool || dataTool.conversion?.templates.includes(String(argument))) return "template";
    return DATA_LANGUAGES.get(argument);
  },
  *validate(stage, { name, capabilities, tools, typeOf, fields, retypeFix }): Iterable<Finding> {
    if (stage.artifact_defs.length > 1) {
      yield error(
        "too_many_artifacts",
        ["artifact_defs"],
        `${name} has one result, so it produces one artifact at most.`,
      );
    }
    const dataTool = dataToolOf(stage);
    if (dataTool) return yield* dataToolFindings({ stage, name, tool: dataTool, typeOf, fields, retypeFix });
    const tool = tools.find((candidate) => candidate.name === stage.tool);
    const skill = capabilities?.skills.find((held) => held.tools.some((candidate) => candidate.name === stage.tool));
    if (!stage.tool.trim()) {
      yield error("missing_tool", ["tool"], `Choose the tool that ${name} calls.`);
    } else if (tool) {
      if (!storeToolOf(stage)) yield* argumentFindings(name, tool, stage.arguments);
      if (tool.name === HTTP_REQUEST) yield* requestFindings(name, stage.arguments);
    } else if (skill && stage.tools?.includes(stage.tool) === false) {
      yield error("tool_not_allowed", ["tools"], `${name} calls \`${stage.tool}\`, which its \`tools\` leave out.`);
    } else if (skill) {
      yield lacksSkill(name, stage.uid, skill, stage.tool, ["tool"]);
    } else if (capabilities) {
      const nearest = nearestName(
        stage.tool,
        tools.map((candidate) => candidate.name),
      );
      yield error(
        "unknown_tool",
        ["tool"],
        `This server has no tool \`${stage.tool}\` for ${name} to call.${didYouMean(nearest)}`,
      );
    }
  },
};
