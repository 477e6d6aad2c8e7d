import { sql } from "kysely";
import { sameJson } from "../../../../shared/change/same-json.ts";
import { parseJsonText } from "../../../../shared/json.ts";
import type { Issue } from "../../../../shared/result.ts";
import { destinationsOf } from "../../../../shared/skills/destinations.ts";
import type { OwnSkill } from "../../../../shared/skills/own-skill.ts";
import type { AuditDetail } from "../../../../shared/team/audit.ts";
import type { Skill } from "../../../kernel/tool.ts";
import { type Db, newId, storableJson } from "../../../platform/db/index.ts";
import { Refusal } from "../../../platform/rpc/refusal.ts";
import { recordAudit } from "../../audit/record-audit.ts";
import type { EditionRow } from "../tables.ts";
import { skillIssues } from "./check-skill.ts";
import { requireEditions, type SkillCaller } from "./entries.ts";
import { secretsOf } from "./own-skills.ts";
import { prepareEdit, type SkillEdit } from "./prepare-edit.ts";

/** `revision` is that of the edition which was edited, and absent for a new skill. */
export function saveSkill(caller: SkillCaller, edit: SkillEdit & { revision?: string }): Promise<void> {
  const { actor, secrets: sealer } = caller;
  const { definition, revision } = edit;
  return changing(caller, async (locked, catalogue) => {
    const { editions, base, secrets } = await prepareEdit(locked, edit);
    if (revision === undefined && (editions || catalogue.some(({ id }) => id === definition.id))) {
      const message = `There is already a skill called ${definition.id}. Choose another name.`;
      throw new Refusal("conflict", message, [{ path: "definition.id", message }]);
    }
    if (revision !== base?.revision) throw changedMeanwhile();
    await requireSound(definition, Object.keys(secrets), catalogue);
    const audience = actor.role === "admin" ? "team" : "personal";
    const author_id = editions?.authorId ?? actor.id;
    await dropEditions(locked.db, definition.id, actor.id === author_id ? [audience, "personal"] : [audience]);
    const stored = { definition: storableJson(definition), sealed_secrets: sealer.encrypt(JSON.stringify(secrets)) };
    const saved_at = new Date();
    // A new key alone changes nothing that the skill's users have consented to.
    const isRewritten = !sameJson(parseJsonText(stored.definition), base?.definition);
    const writers = { ...base?.writers, ...(isRewritten && { [actor.id]: saved_at.toISOString() }) };
    await locked.db
      .insertInto("skill_editions")
      .values({
        skill_id: definition.id,
        audience,
        author_id,
        revision: newId("rev"),
        saved_by: actor.id,
        saved_at,
        writers: JSON.stringify(writers),
        ...stored,
      })
      .execute();
    await recordAudit(locked.db, { actor, action: "skill.saved", detail: { ...detailOf(definition), for: audience } });
  });
}

/** Gives the team the personal edition, if it is still the one that the admin looked at. */
export function approveSkill(caller: SkillCaller, { id, revision }: { id: string; revision: string }): Promise<void> {
  return changing(caller, async (locked, catalogue) => {
    const { db, actor, secrets } = locked;
    const { team, personal } = await requireEditions(locked, id);
    if (personal?.revision !== revision) throw changedMeanwhile();
    await requireSound(personal.definition, Object.keys(secretsOf(personal, secrets)), catalogue);
    await dropEditions(db, id, ["team"]);
    // For everyone else, the member's changes happen now.
    const isRewritten = !sameJson(personal.definition, team?.definition);
    const writers = isRewritten
      ? { ...personal.writers, [personal.author_id]: new Date().toISOString() }
      : team?.writers;
    await db
      .updateTable("skill_editions")
      .set({ audience: "team", writers: JSON.stringify(writers) })
      .where("skill_id", "=", id)
      .execute();
    await recordAudit(db, { actor, action: "skill.approved", detail: detailOf(personal.definition) });
  });
}

/** Only an admin takes a skill from the team. A personal edition can also be removed by its author. */
export function removeSkill(caller: SkillCaller, id: string, onlyPersonal: boolean): Promise<void> {
  return changing(caller, async (locked) => {
    const { db, actor } = locked;
    const { team, personal } = await requireEditions(locked, id);
    if (onlyPersonal && !personal) throw new Refusal("not_found", "This skill has no unapproved changes.");
    if (!onlyPersonal && team && actor.role !== "admin") {
      throw new Refusal("forbidden", "Only an admin can remove a skill that the team uses.");
    }
    await dropEditions(db, id, onlyPersonal ? ["personal"] : ["team", "personal"]);
    const action = onlyPersonal && team ? "skill.changes_discarded" : "skill.removed";
    await recordAudit(db, { actor, action, detail: { skill: id } });
  });
}

export async function requireSound(definition: OwnSkill, secretNames: string[], catalogue: Skill[]): Promise<void> {
  const placed: Issue[] = [];
  for await (const { path, message } of skillIssues(definition, secretNames, catalogue)) {
    placed.push({ path: `definition.${path}`, message });
  }
  if (placed.length > 0) throw new Refusal("invalid", "The skill cannot be used as it is.", placed);
}

async function changing(
  caller: SkillCaller,
  work: (locked: SkillCaller, catalogue: Skill[]) => Promise<void>,
): Promise<void> {
  const catalogue = await caller.skills.list(caller.actor.id);
  await caller.db.transaction().execute(async (db) => {
    await sql`lock table skill_editions in exclusive mode`.execute(db);
    await work({ ...caller, db }, catalogue);
  });
  await caller.skills.changed();
}

async function dropEditions(db: Db, id: string, audiences: EditionRow["audience"][]): Promise<void> {
  await db.deleteFrom("skill_editions").where("skill_id", "=", id).where("audience", "in", audiences).execute();
}

/** Hosts and programs only, since some servers take a key in the path or in an argument. */
function detailOf(definition: OwnSkill): AuditDetail {
  const { id, tools, server } = definition;
  const hosts = destinationsOf(definition).flatMap((address) => URL.parse(address)?.host || []);
  const program = server?.transport === "stdio" ? server.command : undefined;
  return { skill: id, tools: tools.filter(({ offered }) => offered).length, hosts, program };
}

function changedMeanwhile(): Refusal {
  return new Refusal("conflict", "This skill was changed or removed since you opened it. Reload to see how it is now.");
}
