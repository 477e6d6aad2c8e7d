import { destinationsOf } from "../../../../shared/skills/destinations.ts";
import type { OwnSkill, SecretChanges } from "../../../../shared/skills/own-skill.ts";
import { Refusal } from "../../../platform/rpc/refusal.ts";
import type { EditionRow } from "../tables.ts";
import { type Editions, editedBy, findEditions, type SkillCaller, usedBy } from "./entries.ts";
import { secretsOf } from "./own-skills.ts";

export interface SkillEdit {
  definition: OwnSkill;
  secrets: SecretChanges;
}

interface PreparedEdit {
  editions: Editions | undefined;
  /** The edition that the editor started from. */
  base: EditionRow | undefined;
  secrets: Record<string, string>;
}

/** What saving, trying a tool and listing a server's tools share: who may, and which saved secrets come along. */
export async function prepareEdit(caller: SkillCaller, edit: SkillEdit): Promise<PreparedEdit> {
  const { actor } = caller;
  const { id, server } = edit.definition;
  if (server?.transport === "stdio" && actor.role !== "admin") {
    throw new Refusal("forbidden", "Only an admin can use an MCP server that runs as a program on this machine.");
  }
  const editions = await findEditions(caller.db, id);
  if (editions && !editedBy(actor, editions)) {
    const message = `Someone else has a skill called ${id}. Choose another name.`;
    throw new Refusal("forbidden", message, [{ path: "definition.id", message }]);
  }
  const base = editions && usedBy(actor, editions);
  return { editions, base, secrets: keptSecrets(caller, base, edit) };
}

/** A saved secret goes only where it was entered for, so that an edit cannot be used to read it. */
function keptSecrets(
  { actor, secrets: sealer }: SkillCaller,
  base: EditionRow | undefined,
  { definition, secrets }: SkillEdit,
): Record<string, string> {
  // With an admin's secret, a member's unapproved edition could send any request to that service.
  const isInherited = base && (actor.role === "admin" || base.saved_by === actor.id);
  const saved = new Map(Object.entries(isInherited ? secretsOf(base, sealer) : {}));
  const known = base ? destinationsOf(base.definition) : [];
  const added = destinationsOf(definition).find((destination) => !known.includes(destination));
  const entries = Object.entries(secrets).map(([name, entered]) => {
    const value = entered?.trim() || (added === undefined ? saved.get(name) : undefined);
    if (value) return [name, value];
    const message = saved.has(name)
      ? `The skill now reaches ${added}, so enter the secret “${name}” again.`
      : `Enter your own value for the secret “${name}”.`;
    throw new Refusal("invalid", message, [{ path: `secrets.${name}`, message }]);
  });
  return Object.fromEntries(entries);
}
