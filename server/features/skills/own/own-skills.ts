import { z } from "zod";
import type { Secrets } from "../../../platform/config/secrets.ts";
import type { Db } from "../../../platform/db/index.ts";
import { SAMPLE_SKILLS } from "../../templates/sample-skills.ts";
import type { SkillSource } from "../skills.ts";
import type { EditionRow } from "../tables.ts";
import type { Workshop } from "../workshop.ts";
import { buildSkill } from "./build-skill.ts";
import { haltIfSecretsLost } from "./lost-secrets.ts";

/** The skills that are made of data: the workspace's own, and those that the templates come with. */
export function ownSkills({ db, secrets }: { db: Db; secrets: Secrets }, workshop: Workshop): SkillSource {
  return async () => {
    const rows = await db.selectFrom("skill_editions").selectAll().orderBy("skill_id").execute();
    const ids = rows.flatMap(({ writers }) => Object.keys(writers));
    const users =
      ids.length > 0 ? await db.selectFrom("users").select(["id", "name"]).where("id", "in", ids).execute() : [];
    const own = rows.map((row) => ({
      ...haltIfSecretsLost(row, buildSkill(row.definition, secretsOf(row, secrets), workshop)),
      writers: Object.entries(row.writers).map(([id, at]) => ({
        id,
        name: users.find((user) => user.id === id)?.name ?? "Someone",
        at,
      })),
      onlyFor: row.audience === "personal" ? row.author_id : undefined,
    }));
    return [...own, ...SAMPLE_SKILLS.map((sample) => buildSkill(sample, {}, workshop))];
  };
}

export function secretsOf({ sealed_secrets }: EditionRow, secrets: Secrets): Record<string, string> {
  return z.record(z.string(), z.string()).parse(JSON.parse(secrets.decrypt(sealed_secrets) || "{}"));
}
