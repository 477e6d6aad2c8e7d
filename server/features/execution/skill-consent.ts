import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Skill, StageRun } from "../../kernel/index.ts";
import { runDefinition } from "../apps/index.ts";
import { assess, describeEdits, othersEdits, personOf } from "../connects/index.ts";
import { requireRun } from "../runs/index.ts";

/** A process hears of a skill's edit a moment after it is stored, and may let a run in meanwhile. */
const HEARING_MS = 60_000;

/**
 * A run keeps its version, but takes each skill as it is now. So a stage fails, rather than use a skill that someone
 * else has edited since the run was let in with its runner's connects.
 */
export async function requireSkillConsent({ run, lease, definition, stage }: StageRun, skills: Skill[]): Promise<void> {
  const edits = othersEdits([{ definition, stage }], skills, run.runner_id).filter(
    ({ at }) => Date.parse(at) > run.created_at.getTime() - HEARING_MS,
  );
  if (edits.length === 0 || run.is_public) return;
  const { wantsConsent, unseenEdits } = await lease.read(async (db) => {
    const root = await requireRun(db, run.root_run_id);
    return assess(db, skills, await personOf(db, run.runner_id), [
      { appId: root.app_id, version: root.app_version, definition: await runDefinition(db, root) },
      { appId: run.app_id, version: run.app_version, definition },
    ]);
  });
  const unseen = unseenEdits.filter(({ key }) => edits.some((edit) => edit.key === key));
  if (wantsConsent && unseen.length > 0) throw new StageFailure("connect_unauthorized", describeEdits(unseen));
}
