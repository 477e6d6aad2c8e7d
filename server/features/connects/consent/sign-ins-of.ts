import { sql } from "kysely";
import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { SignInNeed } from "../../../../shared/connects/readiness.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { SkillEdit } from "./grants-of.ts";
import type { PlacedStage } from "./needs-of.ts";
import { stageUses } from "./stage-uses.ts";

/** The skills of these stages that act with a person's own sign-in, and whether this person has one. A visitor has none. */
export async function signInsOf(
  db: Db,
  stages: PlacedStage[],
  skills: readonly SkillDescription[],
  userId: string | null,
): Promise<SignInNeed[]> {
  const used = stages.flatMap(({ definition, stage }) => stageUses(definition, stage, skills));
  const keys = new Map(used.flatMap(({ id, signInKey }) => (signInKey ? [[id, signInKey] as const] : [])));
  const held =
    keys.size > 0 && userId !== null
      ? await db.selectFrom("person_secrets").select("key").where("user_id", "=", userId).execute()
      : [];
  return [...keys].map(([skill, key]) => ({ skill, ready: held.some((row) => row.key === key) }));
}

/** Whoever signs in to a skill allows it, as it then stands, to use that sign-in. This leaves the edits that came later. */
export async function editsSinceSignIn(db: Db, userId: string, edits: SkillEdit[]): Promise<SkillEdit[]> {
  if (edits.length === 0) return edits;
  const signIns = await db
    .selectFrom("audit_log")
    .select(["at", "detail"])
    .where("actor_id", "=", userId)
    // A literal, so that a prepared statement can use the partial index.
    .where("action", "=", sql.lit("skill.authorized"))
    .execute();
  return edits.filter(
    (edit) => !signIns.some(({ at, detail }) => detail.skill === edit.skill && at >= new Date(edit.at)),
  );
}
