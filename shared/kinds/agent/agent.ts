import { z } from "zod";
import { choiceKey, modelChoiceSchema } from "../../app/model-choice.ts";
import { newArtifact, stageBaseShape, stageTablesSchema } from "../../app/stage.ts";
import { error, type Finding, warning } from "../../app/validation/finding.ts";
import { LIMITS } from "../../limits.ts";
import { DEFAULT_TRAITS, type StageKind } from "../kind.ts";

export const agentStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("agent"),
  goal: z.string().default(""),
  system_prompt: z.string().optional(),
  provider: z.string().optional(),
  model: z.string().optional(),
  /** The model to use when the first is down. It is chosen as the first is: what is left out is the default. */
  fallback: modelChoiceSchema.optional(),
  temperature: z.number().min(0).max(2).optional(),
  max_output_tokens: z.int().min(1).optional(),
  max_steps: z.int().min(1).max(1000).optional(),
  /** For the stage as a whole: all its items and attempts. */
  max_cost_usd: z.number().positive().optional(),
  /** The ids of the Apps that it can call as tools. */
  apps: z.array(z.string().min(1)).max(LIMITS.appsOfAnAgent).optional(),
  tables: stageTablesSchema,
});

export const agentKind: StageKind<"agent", typeof agentStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: agentStageSchema,
  label: "Agent",
  usesTools: true,
  reach: ({ system_prompt, goal, apps, tables }) => ({
    instructions: `${system_prompt ?? ""}\n${goal}`,
    appIds: apps,
    tableIds: tables,
  }),
  appTools: ({ apps = [] }) => [...new Set(apps)],
  modelCall: (stage) => stage,
  create: (bare) => ({
    ...bare,
    artifact_defs: [newArtifact(bare, "markdown")],
    stage_type: "agent",
    goal: "",
    temperature: 0.2,
  }),
  isBlank: ({ goal }) => goal === "",
  describe: ({ goal }, shown) => `the model is told “${shown(goal)}”`,
  templateKeys: ["goal", "system_prompt"],
  *validate(stage, { name }): Iterable<Finding> {
    const goal = stage.goal.trim();
    if (!goal) {
      yield error("missing_goal", ["goal"], `${name} has no goal. Write what the agent should do.`);
    } else if (isVague(goal)) {
      const advice = "Say what to work on and what a good result holds.";
      yield warning("vague_goal", ["goal"], `The goal of ${name} is very short or vague. ${advice}`);
    }
    if (stage.fallback && choiceKey(stage.fallback) === choiceKey(stage)) {
      const advice = "Choose another provider or model.";
      yield warning("same_fallback", ["fallback"], `The second model of ${name} is the same as its first. ${advice}`);
    }
    if (stage.artifact_defs.length === 0) {
      yield warning("no_artifact", ["artifact_defs"], `${name} produces no artifact, so its answer is not kept.`, {
        fix: { kind: "add_artifact", stage: stage.uid, format: "markdown" },
      });
    }
  },
};

const FEWEST_WORDS = 3;
const FILLER = new Set(
  "a all an and as better can do everything for good help i is it make me need needed nice of please some something stuff task that the thing things this to want what whatever with work you".split(
    " ",
  ),
);

/** Counts the words that say something. Scripts written without spaces count two characters as a word. */
function isVague(goal: string): boolean {
  const words =
    goal.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).length < FEWEST_WORDS;
}
