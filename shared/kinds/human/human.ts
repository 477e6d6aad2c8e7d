import { z } from "zod";
import { stageBaseShape } from "../../app/stage.ts";
import { error, type Finding } from "../../app/validation/finding.ts";
import { LIMITS } from "../../limits.ts";
import { DEFAULT_TRAITS, type StageKind } from "../kind.ts";
import { reviewerFindings } from "./reviewer-rules.ts";

const LONGEST_MS = LIMITS.waitDays * 86_400_000;

export const humanStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("human"),
  human_message: z.string().default(""),
  /** Members' addresses and groups' ids. With none, the runner reviews. */
  reviewers: z.array(z.string()).optional(),
  /** The runner may answer also where only a group, an heir or passing on leads to them. */
  runner_may_review: z.boolean().optional(),
  remind_every_ms: z.int().min(60_000, "A reminder comes at most once a minute.").max(LONGEST_MS).optional(),
  pass_on_after_ms: z.int().min(1).max(LONGEST_MS).optional(),
  /** They join the first reviewers, who keep it. */
  pass_on_to: z.array(z.string()).optional(),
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
  reach: ({ reviewers = [], pass_on_to = [] }) => ({ reviewers: [...reviewers, ...pass_on_to] }),
  review: (stage) => stage,
  create: (bare) => ({ ...bare, stage_type: "human", human_message: "" }),
  describe: () => "a person reviews it.",
  templateKeys: ["human_message"],
  *validate(stage, context): Iterable<Finding> {
    const { name } = context;
    yield* reviewerFindings(stage, context);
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
