import type { Stage } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import type { Shift } from "../../kernel/unit.ts";
import { assess, describeEdits, othersEdits, personOf } from "../connects/index.ts";

/** A process hears of a skill's edit a moment after it is stored, and may let a run in meanwhile. */
const HEARING_MS = 60_000;

/**
 * A run keeps its version, but takes each skill as it is now. So a stage fails, rather than use a skill that someone
 * else has edited since the run was let in with its runner's connects.
 */
export async function requireSkillConsent({ hold, definition, skills }: Shift, stage: Stage): Promise<void> {
  const { run } = hold;
  const edits = othersEdits([{ definition, stage }], skills, run.runner_id).filter(
    ({ at }) => Date.parse(at) > run.created_at.getTime() - HEARING_MS,
  );
  if (edits.length === 0 || run.is_public) return;
  const { wantsConsent, unseenEdits } = await hold.read(async (db) => {
    const root = await db.selectFrom("runs").selectAll().where("id", "=", run.root_run_id).executeTakeFirstOrThrow();
    return assess(db, skills, await personOf(db, run.runner_id), [
      { appId: root.app_id, version: root.app_version, definition: await runDefinition(db, root) },
      { appId: run.app_id, version: run.app_version, definition },
    ]);
  });
  const unseen = unseenEdits.filter(({ key }) => edits.some((edit) => edit.key === key));
  if (wantsConsent && unseen.length > 0) throw new StageFailure("connect_unauthorized", describeEdits(unseen));
}
