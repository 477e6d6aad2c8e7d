import { sql } from "kysely";
import { z } from "zod";
import { CLIENT_SECRET, type OwnSkill, TOKEN_SECRET } from "../../../shared/skills/own-skill.ts";
import type { Edition, SkillEntry } from "../../../shared/skills/skill-entry.ts";
import type { Skill, Tool } from "../../kernel/index.ts";
import { LOST, type LostKey, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { buildSkill, type SkillServices } from "../../tools/index.ts";
import { usersView } from "../accounts/index.ts";
import type { EditionRow } from "./tables.ts";

export type SkillCaller = Pick<Services, "db" | "secrets" | "skills"> & { actor: Actor };

/** The editions of one skill. It has at least one. */
export interface Editions {
  authorId: string;
  team?: EditionRow;
  personal?: EditionRow;
}

function editionsIn(rows: EditionRow[]): Editions | undefined {
  const [first] = rows;
  const of = (audience: EditionRow["audience"]): EditionRow | undefined =>
    rows.find((row) => row.audience === audience);
  return first && { authorId: first.author_id, team: of("team"), personal: of("personal") };
}

export async function findEditions(db: Db, id: string): Promise<Editions | undefined> {
  return editionsIn(await db.selectFrom("skill_editions").selectAll().where("skill_id", "=", id).execute());
}

/** Leaves out a personal edition that the actor may not see. */
function seenBy(actor: Actor, editions: Editions | undefined): Editions | undefined {
  if (!editions || actor.role === "admin" || actor.id === editions.authorId) return editions;
  return editions.team && { ...editions, personal: undefined };
}

export async function requireEditions({ db, actor }: SkillCaller, id: string): Promise<Editions> {
  const editions = seenBy(actor, await findEditions(db, id));
  if (!editions) throw new Refusal("not_found", "There is no such skill. It may have been removed.");
  return editions;
}

/** An admin saves for the team, and a member for themselves. Nobody changes what another person alone runs. */
export function editedBy(actor: Actor, { authorId, team }: Editions): SkillEntry["edits"] {
  if (actor.role === "admin" && (team || actor.id === authorId)) return "team";
  return actor.id === authorId ? "personal" : null;
}

/** The edition that the actor's own runs use. */
export function usedBy(actor: Actor, { authorId, team, personal }: Editions): EditionRow | undefined {
  return (actor.id === authorId ? personal : undefined) ?? team;
}

export async function listEntries({ db, secrets, actor }: SkillCaller, id?: string): Promise<SkillEntry[]> {
  const rows = await db
    .selectFrom("skill_editions")
    .innerJoin(usersView, "users.id", "author_id")
    .selectAll("skill_editions")
    .select("users.name as author_name")
    .$if(id !== undefined, (query) => query.where("skill_id", "=", id ?? ""))
    .orderBy("skill_id")
    .execute();

  function shown(row: EditionRow | undefined): Edition | null {
    if (!row) return null;
    const { definition, revision, saved_at } = row;
    const secrets_lost = lacksSecrets(row, secrets);
    const secret_names = secrets_lost ? secretsNamedIn(definition) : Object.keys(secretsOf(row, secrets));
    return { definition, revision, secret_names, secrets_lost, saved_at: saved_at.toISOString() };
  }

  return [...new Map(rows.map((row) => [row.skill_id, row.author_name]))].flatMap(([skillId, name]) => {
    const editions = seenBy(actor, editionsIn(rows.filter((row) => row.skill_id === skillId)));
    if (!editions) return [];
    const { authorId, team, personal } = editions;
    const edits = editedBy(actor, editions);
    return { id: skillId, author: { id: authorId, name }, team: shown(team), personal: shown(personal), edits };
  });
}

/** Every edition as a skill. A personal one is only for its author. */
export async function ownSkills({ db, secrets, runtime }: SkillServices): Promise<Skill[]> {
  const rows = await db.selectFrom("skill_editions").selectAll().orderBy("skill_id").execute();
  const ids = rows.flatMap(({ writers }) => Object.keys(writers));
  const users =
    ids.length > 0 ? await db.selectFrom(usersView).select(["id", "name"]).where("id", "in", ids).execute() : [];
  return rows.map((row) => ({
    ...haltIfSecretsLost(row, secrets, buildSkill(row.definition, secretsOf(row, secrets), runtime)),
    writers: Object.entries(row.writers).map(([id, at]) => ({
      id,
      name: users.find((user) => user.id === id)?.name ?? "Someone",
      at,
    })),
    onlyFor: row.audience === "personal" ? row.author_id : undefined,
  }));
}

export function secretsOf({ sealed_secrets }: EditionRow, secrets: Secrets): Record<string, string> {
  return z.record(z.string(), z.string()).parse(JSON.parse(secrets.decrypt(sealed_secrets) || "{}"));
}

/** They were not restored from a backup, or were deleted with the member who saved them. */
export function lacksSecrets({ sealed_secrets }: EditionRow, secrets: Secrets): boolean {
  return secrets.decrypt(sealed_secrets) === "";
}

export function secretsMissing({ skill_id, sealed_secrets }: EditionRow): string {
  const fate =
    sealed_secrets === LOST ? "were not restored from the backup" : "were deleted when its author was removed";
  return `The secrets of the skill “${skill_id}” ${fate}. Enter them again in Settings → Skills.`;
}

/** Its tools would otherwise call their services with blanks in place of the secrets. */
function haltIfSecretsLost(row: EditionRow, secrets: Secrets, skill: Skill): Skill {
  if (!lacksSecrets(row, secrets)) return skill;
  const { definition } = row;
  const message = secretsMissing(row);
  const halt = (tool: Tool): Tool =>
    definition.tools.some(({ name }) => name === tool.name)
      ? { ...tool, call: async () => ({ status: "failed", message }) }
      : tool;
  return { ...skill, notReady: message, tools: skill.tools.map(halt) };
}

/** Their names were lost with their values. These are the ones that the skill itself still mentions. */
function secretsNamedIn({ tools, server }: OwnSkill): string[] {
  const requests = JSON.stringify(tools.filter(({ kind }) => kind === "http"));
  const names = new Set(requests.match(/(?<=\{\{\s*secrets\.)\w+/g));
  if (server?.transport === "http" && server.auth === "token") names.add(TOKEN_SECRET);
  if (server?.transport === "http" && server.auth === "oauth" && server.client_id) names.add(CLIENT_SECRET);
  return [...names];
}

export async function skillsSavedSince(db: Db, moment: Date | null): Promise<string[]> {
  const editions = await db.selectFrom("skill_editions").select("skill_id").where("saved_at", ">", moment).execute();
  return editions.map(({ skill_id }) => skill_id);
}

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
