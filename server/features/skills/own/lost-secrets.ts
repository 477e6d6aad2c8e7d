import { CLIENT_SECRET, type OwnSkill, TOKEN_SECRET } from "../../../../shared/skills/own-skill.ts";
import type { Skill, Tool } from "../../../kernel/tool.ts";
import { LOST } from "../../../platform/config/secrets.ts";
import type { EditionRow } from "../tables.ts";

/** Its tools would otherwise call their services with blanks in place of the secrets. */
export function haltIfSecretsLost({ sealed_secrets, definition }: EditionRow, skill: Skill): Skill {
  if (sealed_secrets !== LOST) return skill;
  const message = `The secrets of the skill “${skill.id}” were not restored from the backup. Enter them again in Settings → Skills.`;
  const halt = (tool: Tool): Tool =>
    definition.tools.some(({ name }) => name === tool.name)
      ? { ...tool, call: async () => ({ status: "failed", message }) }
      : tool;
  return { ...skill, notReady: message, tools: skill.tools.map(halt) };
}

/** Their names were lost with their values. These are the ones that the skill itself still mentions. */
export function secretsNamedIn({ tools, server }: OwnSkill): string[] {
  const requests = JSON.stringify(tools.filter(({ kind }) => kind === "http"));
  const names = new Set(requests.match(/(?<=\{\{\s*secrets\.)\w+/g));
  if (server?.transport === "http" && server.auth === "token") names.add(TOKEN_SECRET);
  if (server?.transport === "http" && server.auth === "oauth" && server.client_id) names.add(CLIENT_SECRET);
  return [...names];
}
