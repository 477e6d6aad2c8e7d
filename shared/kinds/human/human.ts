import { z } from "zod";
import { stageBaseShape } from "../../app/stage.ts";
import { error, type Finding } from "../../app/validation/finding.ts";
import { DEFAULT_TRAITS, type StageKind } from "../kind.ts";

export const humanStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("human"),
  human_message: z.string().default(""),
  reviewers: z.array(z.string()).optional(),
  gate_timeout_ms: z.int().min(1).optional(),
});

export const humanKind: StageKind<"human", typeof humanStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: humanStageSchema,
  label: "Review",
  passesPorts: true,
  waitsForPerson: true,
  readsFiles: false,
  aliases: { goal: "human_message" },
  reach: ({ reviewers }) => ({ reviewers }),
  review: (stage) => stage,
  create: (bare) => ({ ...bare, stage_type: "human", human_message: "" }),
  describe: () => "a person reviews it.",
  templateKeys: ["human_message"],
  *validate(stage, { name }): Iterable<Finding> {
    for (const [index, email] of (stage.reviewers ?? []).entries()) {
      if (!/^[^\s@]+@[^\s@]+$/.test(email)) {
        yield error(
          "bad_reviewer",
          ["reviewers", index],
          `A reviewer of ${name} is named by email, and "${email}" is not one.`,
        );
      }
    }
    for (const [index, { id, uid, format }] of stage.artifact_defs.entries()) {
      const at = ["artifact_defs", index];
      if (stage.artifact_inputs.some((port) => port.id === id)) {
        const message = `${name} already passes on \`${id}\`, as edited. Remove this artifact, or give it another id.`;
        yield error("duplicate_id", [...at, "id"], message, { artifact: uid });
      } else if (format === "image" || format === "file") {
        const message = `A reviewer writes \`${id}\` as text, so it cannot have the format ${format}.`;
        yield error("unwritable_artifact", [...at, "format"], message, { artifact: uid });
      }
    }
  },
};
