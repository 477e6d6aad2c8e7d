import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Skill, StageRun } from "../../kernel/index.ts";
import { runDefinition } from "../apps/index.ts";
import { assess, describeEdits, othersEdits, personOf, whyUngranted } from "../connects/index.ts";
import { requireRun } from "../runs/index.ts";

/** A process hears of a skill's edit a moment after it is stored, and may let a run in meanwhile. */
const HEARING_MS = 60_000;

/**
 * A run keeps its version, but takes each skill as it is now. So a stage fails, rather than use a skill that someone
 * else has edited since the run was let in with its runner's connects, or with a shared one.
 */
export async function requireSkillConsent({ run, lease, definition, stage }: StageRun, skills: Skill[]): Promise<void> {
  const isLate = ({ at }: { at: string }): boolean => Date.parse(at) > run.created_at.getTime() - HEARING_MS;
  const { shared_grants } = run;
  // A grant covers nobody's later edit, not even the runner's own.
  const anyones = shared_grants ? othersEdits([{ definition, stage }], skills, "").filter(isLate) : [];
  const ungranted =
    shared_grants && anyones.length > 0 && (await lease.read((db) => whyUngranted(db, shared_grants, anyones)));
  if (ungranted) throw new StageFailure("connect_unauthorized", ungranted);
  const edits = othersEdits([{ definition, stage }], skills, run.runner_id).filter(isLate);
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
