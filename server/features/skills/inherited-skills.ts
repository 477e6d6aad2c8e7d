import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { announceSkills, type Skills } from "../../tools/index.ts";
import type { Removal } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { secretsMissing, secretsOf } from "./editions.ts";
import type { EditionRow } from "./tables.ts";

interface Unapproved extends EditionRow {
  /** Unapproved changes to one of the team's skills do not pass, since they would alter the heir's own runs. */
  is_teams: unknown;
  /** They are the member's own keys, so nobody else gets to use them. */
  has_secrets: boolean;
}

async function unapprovedSkills(
  { db, secrets }: Pick<Services, "db" | "secrets">,
  author_id: string,
): Promise<Unapproved[]> {
  const teams = db.selectFrom("skill_editions").select("skill_id").where("audience", "=", "team");
  const rows = await db
    .selectFrom("skill_editions")
    .selectAll()
    .select((eb) => eb("skill_id", "in", teams).as("is_teams"))
    .where((eb) => eb.and({ author_id, audience: "personal" }))
    .orderBy("skill_id")
    .execute();
  return rows.map((row) => ({ ...row, has_secrets: Object.keys(secretsOf(row, secrets)).length > 0 }));
}

export async function skillsOfMember(removal: Removal): Promise<Dependent[]> {
  return (await unapprovedSkills(removal, removal.member.id)).map((skill) => ({
    ...{ kind: "skill", name: skill.skill_id, path: `/settings/skills?skill=${skill.skill_id}` },
    ...fateOf(skill, removal),
  }));
}

function fateOf({ is_teams, has_secrets }: Unapproved, { heir }: Removal): Pick<Dependent, "fate" | "note"> {
  if (is_teams) {
    const lost = has_secrets ? ", without their secrets" : "";
    return { fate: "stays", note: `Their changes wait for an admin${lost}. Runs use the approved skill.` };
  }
  return has_secrets
    ? { fate: "paused", note: `Their secrets are deleted. It works again once ${heir.name} has entered others.` }
    : { fate: "passes", note: "It is still unapproved." };
}

export async function handOverSkills(trx: Db, removal: Removal): Promise<void> {
  const { actor, member, heir, secrets } = removal;
  for (const { skill_id, is_teams, has_secrets } of await unapprovedSkills(removal, member.id)) {
    const edition = trx.updateTable("skill_editions").where((eb) => eb.and({ skill_id, audience: "personal" }));
    if (has_secrets) await edition.set({ sealed_secrets: secrets.encrypt("") }).execute();
    await announceSkills(trx);
    if (is_teams) continue;
    await edition.set({ author_id: heir.id }).execute();
    await recordAudit(trx, { actor, action: "skill.handed_over", detail: { skill: skill_id, to: heir.email } });
  }
}

/** The catalogue as it will be once the removal has been committed. It is for asking, not for calling. */
export async function withInheritedSkills(
  services: Pick<Services, "db" | "secrets" | "skills">,
  memberId: string,
  heirId: string,
): Promise<Skills> {
  const { skills } = services;
  const keyless = (await unapprovedSkills(services, memberId)).filter(({ has_secrets }) => has_secrets);
  function merged<Each extends { id: string }>(heirs: Each[], members: Each[]): Each[] {
    const inherited = members
      .filter(({ id }) => !heirs.some((skill) => skill.id === id))
      .map((skill) => {
        const row = keyless.find(({ skill_id }) => skill_id === skill.id);
        return row ? { ...skill, notReady: secretsMissing(row) } : skill;
      });
    return [...heirs, ...inherited];
  }
  return {
    ...skills,
    list: async (id) => (id === heirId ? merged(await skills.list(id), await skills.list(memberId)) : skills.list(id)),
    describe: (id) => (id === heirId ? merged(skills.describe(id), skills.describe(memberId)) : skills.describe(id)),
  };
}
