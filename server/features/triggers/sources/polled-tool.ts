import { randomUUID } from "node:crypto";
import { didYouMean, nearestName } from "../../../../shared/app/nearest-name.ts";
import type { JsonObject } from "../../../../shared/json.ts";
import { writeTemplatePath } from "../../../../shared/language/template.ts";
import { HTTP_REQUEST } from "../../../../shared/skills/body-format.ts";
import { EVENT } from "../../../../shared/triggers/event-key.ts";
import type { PollConfig } from "../../../../shared/triggers/poll.ts";
import type { Skill, Tool, ToolOutcome } from "../../../kernel/index.ts";
import { checkJson } from "../../../platform/content/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../../platform/rpc/index.ts";
import { isAppAccount } from "../../accounts/index.ts";
import { checkWatchable, editsSinceSignIn, othersEditsOf } from "../../connects/index.ts";
import { requireTable } from "../../stored-tables/index.ts";
import type { Look } from "./source.ts";

/** The owner's tool for these settings, if it may be called with nobody watching. */
export async function requirePolledTool(services: Services, owner: Actor, config: PollConfig): Promise<Tool> {
  const { skill, tool } = findTool(await services.skills.list(owner.id), config);
  const { name } = tool;
  if (tool.effect(config.arguments, { idempotent: false }) !== "read") {
    const remedy = skill.writers ? " If this one does, mark it so in Settings → Skills." : "";
    throw name === HTTP_REQUEST
      ? invalidAt("config.arguments.method", "A poll only reads, so its method is GET.")
      : invalidAt("config.tool", `${name} can change things. A poll takes a tool that only reads.${remedy}`);
  }
  if (tool.onlyAsStage) throw invalidAt("config.tool", `${name} works only as a stage of an App.`);
  // Only a run's spending is held to a budget.
  if (tool.quote) {
    const instead = "Call it in an App that runs on a schedule, and follow it with Keep new rows.";
    throw invalidAt("config.tool", `${name} costs money each time, so it cannot be polled. ${instead}`);
  }
  if (isAppAccount(owner.id)) {
    if (skill.personal)
      throw invalidAt("config.tool", `${name} needs a person's own sign-in, and what belongs to the App has none.`);
    if (skill.connect) await checkWatchable(services.db, owner.id, skill.connect, "config.tool");
  }
  const checked = await checkJson(config.arguments, tool.parameters);
  if (!checked.ok) {
    const issues = checked.issues.map(({ path, message }) => ({
      path: ["config.arguments", path].filter(Boolean).join("."),
      message,
    }));
    const faults = issues.map(({ message }) => message).join(" ");
    throw new Refusal("invalid", `The arguments do not fit ${name}. ${faults}`, issues);
  }
  if (name === HTTP_REQUEST && !/^https?:$/.test(URL.parse(String(config.arguments.url))?.protocol ?? ""))
    throw invalidAt("config.arguments.url", "Enter an address that starts with https:// or http://.");
  const [edit] = skill.signInKey ? await editsSinceSignIn(services.db, owner.id, othersEditsOf([skill], owner.id)) : [];
  if (edit) {
    const remedy = "To allow it as it is now, sign in to it in Settings → Skills.";
    throw invalidAt("config.tool", `${edit.writer} changed the skill ${skill.id}, which acts as you. ${remedy}`);
  }
  return tool;
}

/** Only `http_request` has namesakes: each service of the admin's has one, which signs the owner in at its hosts. */
export function findTool(skills: Skill[], config: PollConfig): { skill: Skill; tool: Tool } {
  const all = skills
    .filter(({ id }) => !config.skill || id === config.skill)
    .flatMap((skill) => skill.tools.map((tool) => ({ skill, tool })));
  const named = all.filter(({ tool }) => tool.name === config.tool);
  const found =
    named.find(({ tool }) => tool.takes?.(config.arguments)) ?? named.find(({ tool }) => !tool.takes) ?? named[0];
  if (found) return found;
  const nearest = nearestName(
    config.tool,
    all.map(({ tool }) => tool.name),
  );
  const where = config.skill ? ` in the skill ${config.skill}` : "";
  throw invalidAt("config.tool", `You have no tool called ${config.tool}${where}.${didYouMean(nearest)}`);
}

export type PollCall = Pick<Look<PollConfig>, "services" | "owner" | "appId" | "config" | "signal">;

/** Of a poll of a stored table: its key as a template, and the slots of those columns, which outlast a rename. */
export async function storedKeyOf(
  { db }: Services,
  owner: Actor,
  { tool, arguments: args }: PollConfig,
): Promise<{ key: string; slots: string } | undefined> {
  if (tool !== "store_find") return undefined;
  const table = await requireTable(db, owner, String(args.table), "read").catch((error: unknown) => {
    throw error instanceof Refusal ? invalidAt("config.arguments.table", error.message) : error;
  });
  const names = table.columns.map(({ name }) => name);
  return {
    key: table.key.map((name) => `{{${writeTemplatePath([EVENT, name])}}}`).join("\u001f"),
    slots: table.key.map((name) => table.slots[names.indexOf(name)]).join(),
  };
}

/** `page` is the arguments that differ from the first page's. */
export async function callPolledTool(look: PollCall, first: Tool, page: JsonObject): Promise<ToolOutcome> {
  const { services, owner, appId, config, signal } = look;
  let [tool, args] = [first, { ...config.arguments, ...page }];
  if (tool.name === HTTP_REQUEST && page.url) {
    const [start, url] = [new URL(String(config.arguments.url)), new URL(String(page.url))];
    if (url.origin === start.origin) {
      args.url = Object.assign(url, { username: start.username, password: start.password }).href;
    } else {
      // A credential can hide in any header, and a connect would add its own.
      args = { url: url.href };
      ({ tool } = findTool(await services.skills.list(owner.id), { ...config, skill: "http" }));
    }
  }
  const checked = await checkJson(args, tool.parameters);
  if (!checked.ok || tool.effect(args, { idempotent: false }) !== "read")
    return {
      status: "failed",
      message: `${tool.name} does not take ${Object.keys(page).join(", ")} for its next page.`,
    };
  const principal = { userId: owner.id, runId: null, appId, privateHosts: true };
  return tool.call({ arguments: args, key: randomUUID(), signal, principal, ports: () => ({}) });
}
