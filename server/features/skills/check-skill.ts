import { propertiesOf } from "../../../shared/app/fit.ts";
import { templateReferences } from "../../../shared/language/template.ts";
import type { Issue } from "../../../shared/result.ts";
import { headerNameSchema, type OwnSkill, TOKEN_SECRET, type ToolOfKind } from "../../../shared/skills/own-skill.ts";
import { fixedOrigin } from "../../../shared/skills/skill-entry.ts";
import type { Skill } from "../../kernel/index.ts";
import { schemaFault } from "../../platform/content/index.ts";
import { instructionsToolName } from "../../tools/index.ts";

/** The agent's own tools. */
const RESERVED = ["write_artifact", "read_artifact", "ask_user", "give_up"];

/** What stands in the way of saving `skill`. Paths start at the definition. */
export async function* skillIssues(skill: OwnSkill, secretNames: string[], catalogue: Skill[]): AsyncIterable<Issue> {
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
    for (const { path: names } of references.ok ? references.value : []) {
      const [name = "", secret = ""] = names;
      if (name === "secrets" && !secretNames.includes(secret)) {
        yield { path, message: `This skill has no secret “${secret}”. Add it under Secrets.` };
      } else if (name !== "secrets" && !known.includes(name)) {
        yield { path, message: `${tool.name} has no argument “${name}”. Add it, or correct the name.` };
      }
    }
  }
}
