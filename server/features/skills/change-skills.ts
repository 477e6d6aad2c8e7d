import { sql } from "kysely";
import { propertiesOf } from "../../../shared/app/fit.ts";
import { type JsonObject, parseJsonText, sameJson, stringifyJson } from "../../../shared/json.ts";
import { templateReadsClock, templateReferences } from "../../../shared/language/template-names.ts";
import type { Issue } from "../../../shared/result.ts";
import { withoutBytes } from "../../../shared/run/tool-file.ts";
import { headerNameSchema } from "../../../shared/skills/header-name.ts";
import { type OwnSkill, type SecretChanges, TOKEN_SECRET, type ToolOfKind } from "../../../shared/skills/own-skill.ts";
import { destinationsOf, fixedOrigin } from "../../../shared/skills/skill-entry.ts";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import type { Principal, Skill } from "../../kernel/index.ts";
import { checkJson, schemaFault } from "../../platform/content/index.ts";
import { type Db, newId, storableJson } from "../../platform/db/index.ts";
import { type Actor, invalidAt, orRefuse, Refusal } from "../../platform/rpc/index.ts";
import { buildTool, instructionsToolName } from "../../tools/index.ts";
import { recordAudit } from "../audit/index.ts";
import {
  type Editions,
  editedBy,
  findEditions,
  lacksSecrets,
  requireEditions,
  type SkillCaller,
  secretsOf,
  usedBy,
} from "./editions.ts";
import type { EditionRow } from "./tables.ts";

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
    if (lacksSecrets(personal, secrets)) {
      const remedy = team ? "Discard these changes, and make them yourself." : "Its author must enter them first.";
      throw new Refusal("conflict", `It cannot be approved without its secrets. ${remedy}`);
    }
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

async function requireSound(definition: OwnSkill, secretNames: string[], catalogue: Skill[]): Promise<void> {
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

interface SkillEdit {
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
async function prepareEdit(caller: SkillCaller, edit: SkillEdit): Promise<PreparedEdit> {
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
    throw invalidAt(`secrets.${name}`, message);
  });
  return Object.fromEntries(entries);
}

const SHOWN_CHARS = 20_000;

/** Calls one tool of a skill that is being edited, for real. */
export async function tryTool(
  caller: SkillCaller,
  { tool: name, arguments: args, ...edit }: SkillEdit & { tool: string; arguments: JsonObject },
  signal: AbortSignal,
): Promise<{ ok: boolean; text: string }> {
  const { secrets } = await prepareEdit(caller, edit);
  await requireSound(edit.definition, Object.keys(secrets), []);
  const tool = edit.definition.tools.find((candidate) => candidate.name === name);
  if (!tool) throw new Refusal("not_found", `The skill has no tool called ${name}.`);
  orRefuse(await checkJson(args, tool.parameters), `The arguments do not fit ${name}.`);
  const call = { arguments: args, key: newId("try"), signal, principal: outsideRuns(caller.actor), ports: () => ({}) };
  const outcome = await buildTool(edit.definition, tool, secrets, caller.skills.runtime).call(call);
  const text = outcome.status === "ok" ? stringifyJson(withoutBytes(outcome.value), null, 2) : outcome.message;
  return { ok: outcome.status === "ok", text: text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS)}…` : text };
}

export async function listServerTools(
  caller: SkillCaller,
  edit: SkillEdit,
  signal: AbortSignal,
): Promise<ToolOfKind<"mcp">[]> {
  const { id, server } = edit.definition;
  if (!server) throw new Refusal("invalid", "The skill names no MCP server.");
  const { secrets } = await prepareEdit(caller, edit);
  await requireSound({ ...edit.definition, tools: [] }, Object.keys(secrets), []);
  return caller.skills.runtime.mcp.listTools({ skillId: id, server, secrets }, outsideRuns(caller.actor), signal);
}

export function outsideRuns({ id }: Actor): Principal {
  return { userId: id, runId: null, appId: null, privateHosts: true };
}

/** The agent's own tools. */
const RESERVED = ["write_artifact", "read_artifact", "ask_user", "give_up"];

/** What stands in the way of saving `skill`. Paths start at the definition. */
async function* skillIssues(skill: OwnSkill, secretNames: string[], catalogue: Skill[]): AsyncIterable<Issue> {
  const { server, tools, instructions } = skill;
  const owners = new Map(RESERVED.map((name) => [name, "Every agent"]));
  for (const other of catalogue.filter(({ id }) => id !== skill.id)) {
    for (const { name } of other.tools) owners.set(name, `The skill ${other.id}`);
  }
  const opener = instructions.trim() && instructionsToolName(skill.id);
  if (owners.has(opener)) yield { path: "id", message: `${owners.get(opener)} already has a tool ${opener}.` };
  if (opener) owners.set(opener, "This skill");
  if (!opener && tools.length === 0 && !server) {
    yield { path: "instructions", message: "Write some instructions, or add a tool or an MCP server." };
  }
  if (server?.transport === "http") yield* addressIssues(server.url, server.auth === "token", secretNames);

  for (const [index, tool] of tools.entries()) {
    const at = `tools[${index}]`;
    const owner = owners.get(tool.name);
    if (owner) yield { path: `${at}.name`, message: `${owner} already has a tool ${tool.name}. Choose another name.` };
    owners.set(tool.name, "This skill");
    const fault = tool.parameters.type === "object" ? await schemaFault(tool.parameters) : "it must describe an object";
    if (fault && (tool.offered || tool.kind !== "mcp")) {
      yield { path: `${at}.parameters`, message: `The schema of ${tool.name} cannot be used: ${fault}.` };
    }
    if (tool.kind === "mcp" && !server) yield { path: at, message: `${tool.name} needs an MCP server.` };
    if (tool.kind === "script" && !tool.code.trim()) yield { path: `${at}.code`, message: "Write the script." };
    if (tool.kind === "http") yield* requestIssues(tool, at, secretNames);
  }
}

function* addressIssues(url: string, needsToken: boolean, secretNames: string[]): Iterable<Issue> {
  if (!fixedOrigin(url)) {
    yield { path: "server.url", message: "Leave the user name and password out of the address, and use a token." };
  }
  if (needsToken && !secretNames.includes(TOKEN_SECRET)) yield { path: "server.auth", message: "Enter the token." };
}

function* requestIssues(tool: ToolOfKind<"http">, at: string, secretNames: string[]): Iterable<Issue> {
  if (!fixedOrigin(tool.url)) {
    const message = "Write out the start of the address, like https://api.example.com/. Blanks may come after that.";
    yield { path: `${at}.url`, message };
  }
  for (const { name } of tool.headers) {
    const message = headerNameSchema.safeParse(name).error?.issues[0]?.message;
    if (message) yield { path: `${at}.headers`, message };
  }
  if (tool.fields.some(({ name }) => !name)) yield { path: `${at}.fields`, message: "Give each field a name." };

  const known = [...propertiesOf(tool.parameters).keys()];
  const templates = [
    { key: "url", value: tool.url },
    ...tool.headers.map(({ value }) => ({ key: "headers", value })),
    ...tool.fields.map(({ value }) => ({ key: "fields", value })),
  ];
  for (const { key, value } of templates) {
    const path = `${at}.${key}`;
    const references = templateReferences(value);
    if (!references.ok) yield* references.issues.map(({ message }) => ({ path, message }));
    // A call that is made again after a crash must send what it sent before.
    if (templateReadsClock(value))
      yield { path, message: "A tool cannot read the clock. Give it the date as an argument." };
    for (const { path: names, isOperand } of references.ok ? references.value : []) {
      const [name = "", secret = ""] = names;
      if (name === "secrets" && isOperand) {
        // Only the secret as it is would be recognized, and hidden, in a reply or an error.
        yield { path, message: `A secret goes into a request as it is. Write {{secrets.${secret}}} by itself.` };
      } else if (name === "secrets" && !secretNames.includes(secret)) {
        yield { path, message: `This skill has no secret “${secret}”. Add it under Secrets.` };
      } else if (name !== "secrets" && !known.includes(name)) {
        yield { path, message: `${tool.name} has no argument “${name}”. Add it, or correct the name.` };
      }
    }
  }
}
