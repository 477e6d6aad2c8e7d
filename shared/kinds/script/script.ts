import { z } from "zod";
import { LANGUAGE_NAMES, newArtifact, stageBaseShape, stageTablesSchema } from "../../app/stage.ts";
import { error, type Finding, warning } from "../../app/validation/finding.ts";
import { DEFAULT_TRAITS, type StageKind } from "../kind.ts";

export const scriptStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("script"),
  script_lang: z.enum(["node", "python"]).default("node"),
  script_code: z.string().default(""),
  tables: stageTablesSchema,
});

export const scriptKind: StageKind<"script", typeof scriptStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: scriptStageSchema,
  label: "Script",
  usesTools: true,
  reach: ({ script_code, tables }) => ({ instructions: script_code, tableIds: tables }),
  script: (stage) => stage,
  // A tool may take the stage's ports as files.
  streamsTable: (_stage, _portId, hasSkills) => !hasSkills,
  create: (bare) => ({
    ...bare,
    artifact_defs: [newArtifact(bare, "markdown")],
    stage_type: "script",
    script_lang: "node",
    script_code: "",
  }),
  describe: ({ script_code }, shown) => `a script runs: ${shown(script_code)}`,
  templateKeys: [],
  *validate(stage, { name, capabilities }): Iterable<Finding> {
    if (!stage.script_code.trim()) yield error("missing_script", ["script_code"], `${name} has no code yet.`);
    if (capabilities && !capabilities.script_langs.includes(stage.script_lang)) {
      const message = `This server cannot run ${LANGUAGE_NAMES[stage.script_lang]}, so ${name} will fail here. Settings → Sandbox says why.`;
      yield warning("script_lang_unavailable", ["script_lang"], message);
    }
  },
};
