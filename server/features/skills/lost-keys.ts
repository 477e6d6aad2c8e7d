import { sql } from "kysely";
import { LOST, type LostKey, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";

/** The length of a sealed text gives away a skill that has no secrets, and so loses nothing. */
export async function keepEmptySecrets(db: Db, secrets: Secrets): Promise<void> {
  const sealed_secrets = secrets.encrypt("{}");
  await db
    .updateTable("skill_editions")
    .set({ sealed_secrets })
    .where(
      sql<number>`octet_length(decode(sealed_secrets, 'base64'))`,
      "=",
      Buffer.byteLength(sealed_secrets, "base64"),
    )
    .execute();
}

export async function lostSkillKeys(db: Db): Promise<LostKey[]> {
  const search = await db.selectFrom("skill_settings").select("skill_id").where("sealed_key", "=", LOST).execute();
  const editions = await db
    .selectFrom("skill_editions")
    .select(["skill_id", "audience", "author_id"])
    .where("sealed_secrets", "=", LOST)
    .execute();
  return [
    ...search.map(() => ({ kind: "search" as const, name: "The API key for web search", path: "/settings/skills" })),
    ...editions.map(({ skill_id, audience, author_id }) => ({
      kind: "skill" as const,
      name: `The secrets of the skill “${skill_id}”`,
      path: `/settings/skills?skill=${skill_id}`,
      user_id: audience === "team" ? undefined : author_id,
    })),
  ];
}
