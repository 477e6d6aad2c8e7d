import { type JsonObject, stringifyJson } from "../../../../shared/json.ts";
import { withoutBytes } from "../../../../shared/run/tool-file.ts";
import type { ToolOfKind } from "../../../../shared/skills/own-skill.ts";
import type { Principal } from "../../../kernel/tool.ts";
import { checkJson } from "../../../platform/content/check-json.ts";
import { newId } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/actor.ts";
import { orRefuse, Refusal } from "../../../platform/rpc/refusal.ts";
import type { Workshop } from "../workshop.ts";
import { buildTool } from "./build-skill.ts";
import { requireSound } from "./change-skills.ts";
import type { SkillCaller } from "./entries.ts";
import { prepareEdit, type SkillEdit } from "./prepare-edit.ts";

type Trier = SkillCaller & { workshop: Workshop };

const SHOWN_CHARS = 20_000;

/** Calls one tool of a skill that is being edited, for real. */
export async function tryTool(
  caller: Trier,
  { tool: name, arguments: args, ...edit }: SkillEdit & { tool: string; arguments: JsonObject },
  signal: AbortSignal,
): Promise<{ ok: boolean; text: string }> {
  const { secrets } = await prepareEdit(caller, edit);
  await requireSound(edit.definition, Object.keys(secrets), []);
  const tool = edit.definition.tools.find((candidate) => candidate.name === name);
  if (!tool) throw new Refusal("not_found", `The skill has no tool called ${name}.`);
  orRefuse(await checkJson(args, tool.parameters), `The arguments do not fit ${name}.`);
  const call = { arguments: args, key: newId("try"), signal, principal: outsideRuns(caller.actor), ports: () => ({}) };
  const outcome = await buildTool(edit.definition, tool, secrets, caller.workshop).call(call);
  const text = outcome.status === "ok" ? stringifyJson(withoutBytes(outcome.value), null, 2) : outcome.message;
  return { ok: outcome.status === "ok", text: text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS)}…` : text };
}

export async function listServerTools(
  caller: Trier,
  edit: SkillEdit,
  signal: AbortSignal,
): Promise<ToolOfKind<"mcp">[]> {
  const { id, server } = edit.definition;
  if (!server) throw new Refusal("invalid", "The skill names no MCP server.");
  const { secrets } = await prepareEdit(caller, edit);
  await requireSound({ ...edit.definition, tools: [] }, Object.keys(secrets), []);
  return caller.workshop.mcp.listTools({ skillId: id, server, secrets }, outsideRuns(caller.actor), signal);
}

export function outsideRuns({ id }: Actor): Principal {
  return { userId: id, runId: null, appId: null, privateHosts: true };
}
