import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import { announceSkills, type Skills } from "../../tools/index.ts";
import type { Removal } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";

/** Unapproved changes to one of the team's skills do not pass, since they would alter the heir's own runs. */
function unapprovedSkills(db: Db, author_id: string): Promise<{ skill_id: string; is_teams: unknown }[]> {
  const teams = db.selectFrom("skill_editions").select("skill_id").where("audience", "=", "team");
  return db
    .selectFrom("skill_editions")
    .select((eb) => ["skill_id", eb("skill_id", "in", teams).as("is_teams")])
    .where((eb) => eb.and({ author_id, audience: "personal" }))
    .orderBy("skill_id")
    .execute();
}

export async function skillsOfMember({ db, member }: Removal): Promise<Dependent[]> {
  return (await unapprovedSkills(db, member.id)).map(({ skill_id, is_teams }) => ({
    kind: "skill",
    name: skill_id,
    path: `/settings/skills?skill=${skill_id}`,
    ...(is_teams
      ? { fate: "stays", note: "Their changes wait for an admin. Until then, runs use the approved skill." }
      : { fate: "passes", note: "It is still unapproved, and keeps the secrets that they saved in it." }),
  }));
}

export async function handOverSkills(trx: Db, { actor, member, heir }: Removal): Promise<void> {
  for (const { skill_id, is_teams } of await unapprovedSkills(trx, member.id)) {
    if (is_teams) continue;
    await trx.updateTable("skill_editions").set({ author_id: heir.id }).where("skill_id", "=", skill_id).execute();
    await recordAudit(trx, { actor, action: "skill.handed_over", detail: { skill: skill_id, to: heir.email } });
    await announceSkills(trx);
  }
}

/** The catalogue as it will be once the removal has been committed. */
export function withInheritedSkills(skills: Skills, memberId: string, heirId: string): Skills {
  function merged<Each extends { id: string }>(heirs: Each[], members: Each[]): Each[] {
    return [...heirs, ...members.filter(({ id }) => !heirs.some((skill) => skill.id === id))];
  }
  return {
    ...skills,
    list: async (id) => (id === heirId ? merged(await skills.list(id), await skills.list(memberId)) : skills.list(id)),
    describe: (id) => (id === heirId ? merged(skills.describe(id), skills.describe(memberId)) : skills.describe(id)),
  };
}
