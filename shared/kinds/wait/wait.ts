import { z } from "zod";
import { ownForEach, stageBaseShape } from "../../app/stage.ts";
import { error, type Finding } from "../../app/validation/finding.ts";
import { LIMITS } from "../../limits.ts";
import { DEFAULT_TRAITS, type StageKind } from "../kind.ts";
import { isTimeZone, LONGEST_WAIT_MS, readMoment } from "./moment.ts";

export const waitStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("wait"),
  /** With `callback`, the longest that it waits. */
  wait_ms: z
    .int()
    .min(0)
    .max(
      LONGEST_WAIT_MS,
      `A stage waits for up to ${LIMITS.waitDays} days, which is a \`wait_ms\` of ${LONGEST_WAIT_MS}.`,
    )
    .optional(),
  until: z.string().optional(),
  /** For an `until` that names no zone itself. By default UTC. */
  time_zone: z.string().optional(),
  callback: z.boolean().optional(),
});

/** The artifact that holds a callback's body. */
export const EVENT = "event";

/** What a new wait begins with. */
export const USUAL_WAIT_MS = 60 * 60 * 1000;

export const waitKind: StageKind<"wait", typeof waitStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: waitStageSchema,
  label: "Wait",
  readsFiles: false,
  wait: (stage) => stage,
  impliedArtifacts: ({ callback }) => (callback ? [{ id: EVENT, format: "json" }] : []),
  create: (bare) => ({ ...bare, stage_type: "wait", wait_ms: USUAL_WAIT_MS }),
  describe: ({ callback, until, wait_ms }, shown) =>
    `it waits ${callback ? "for a callback" : until === undefined ? `for ${wait_ms} ms` : `until ${shown(until)}`}.`,
  templateKeys: ["until"],
  *validate(stage, { name }): Iterable<Finding> {
    const { wait_ms, until, time_zone, callback } = stage;
    if (until !== undefined && wait_ms !== undefined) {
      yield error("two_waits", ["until"], `${name} has both a length of time and a time to wait until. Remove one.`);
    } else if (until === undefined ? wait_ms === undefined && !callback : !until.trim()) {
      yield error(
        "missing_wait",
        [until === undefined ? "wait_ms" : "until"],
        `Say how long ${name} waits, or what for.`,
      );
    }
    if (time_zone !== undefined && !isTimeZone(time_zone)) {
      yield error("bad_time", ["time_zone"], `"${time_zone}" is not a time zone. Write one like Europe/Paris.`);
    } else if (until?.trim() && !until.includes("{{")) {
      const moment = readMoment(until, time_zone, Date.now());
      if (!moment.ok)
        yield error("bad_time", ["until"], `${name} cannot wait until then. ${moment.issues[0]?.message}`);
    }
    for (const [index, { id, uid, format }] of stage.artifact_defs.entries()) {
      if (callback && id === EVENT && format === "json") continue;
      const message = `${name} cannot produce \`${id}\`. A wait has only \`${EVENT}\`, as json, and only if it waits for a callback.`;
      yield error("needless_artifact", ["artifact_defs", index], message, { artifact: uid });
    }
    if (callback && ownForEach(stage)) {
      const message = `For each item to have its own callback, start the items at the stage that hands out the address of ${name}, and take them through this one.`;
      yield error("needs_group", ["for_each"], message);
    }
  },
};
