import { z } from "zod";
import { stageBaseShape } from "../../app/stage.ts";
import { error, type Finding } from "../../app/validation/finding.ts";
import { jsonValue } from "../../json.ts";
import { DEFAULT_TRAITS, type StageKind } from "../kind.ts";

export const appStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("app"),
  app_id: z.string().default(""),
  app_version: z.int().min(1).optional(),
  input: z.record(z.string(), jsonValue).default({}),
});

export const appKind: StageKind<"app", typeof appStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: appStageSchema,
  label: "App",
  readsFiles: false,
  reach: ({ app_id }) => ({ appIds: [app_id] }),
  childApp: (stage) => stage,
  create: (bare) => ({ ...bare, stage_type: "app", app_id: "", input: {} }),
  isBlank: ({ app_id }) => app_id === "",
  describe: () => "it runs another App.",
  templateKeys: ["input"],
  *validate(stage, { name }): Iterable<Finding> {
    if (!stage.app_id.trim()) yield error("missing_app", ["app_id"], `${name} has no App to run. Choose one.`);
  },
};
