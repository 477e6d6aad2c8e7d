import type { JsonObject } from "../json.ts";
import { kindOf, mayCall } from "../kinds/registry.ts";
import type { SkillDescription, ToolDescription } from "./capabilities.ts";
import type { AppDefinition } from "./definition.ts";
import type { Stage } from "./stage.ts";
import { skillsOf } from "./stage-skills.ts";

const ADDRESS = /https?:\/\/(?:[^\s/@"'`]*@)?((?:\{\{[^}]*\}\}|[\p{L}\p{N}_.:[\]-])+)/giu;
const FIXED_ORIGIN = /^https?:\/\/[^/?#\\{\s]+(?:[/?#]|$)/i;
const WRITE_METHOD = /\b(?:POST|PUT|PATCH|DELETE)\b/g;

/** What a stage's own settings say of its ways out of the App. Each kind states this as its trait `reach`. */
export interface StatedReach {
  /** It chooses its calls as it runs, by these words or this code. */
  instructions?: string;
  /** It makes this one call. */
  call?: { tool: string; arguments: JsonObject };
  /** It runs this App. Empty until one is chosen. */
  appId?: string;
  /** It shows its ports to the people at these addresses. */
  reviewers?: readonly string[];
}

/** All that is known of a stage's ways out before it runs. Both consent and the review of a change go by it. */
export interface Reach extends Pick<StatedReach, "appId"> {
  /** The skills of which it can really call something, each with just those tools. */
  skills: SkillDescription[];
  /** Instructions are only searched. With a skill, they can also reach what they do not spell out. */
  chosen?: { hosts: string[]; writeMethods: string[] };
  call?: FixedCall;
  /** False only where any request that it sends is sure to read. */
  mayWrite: boolean;
  reviewers: string[];
}

export interface FixedCall {
  tool: string;
  effect: ToolDescription["declaredEffect"];
  method: string;
  /** As its `url` argument names it, blanks and all. */
  host?: string;
  /** The same, where it is spelled out so that no value can change it. */
  fixedHost?: string;
}

export function reachOf(definition: AppDefinition, stage: Stage, installed: readonly SkillDescription[]): Reach {
  const { instructions, call, appId, reviewers = [] } = kindOf(stage).reach(stage);
  const skills = callableSkills(definition, stage, installed);
  const method = call && (call.arguments.method ?? "GET");
  return {
    skills,
    chosen:
      instructions === undefined
        ? undefined
        : { hosts: hostsIn(instructions), writeMethods: instructions.match(WRITE_METHOD) ?? [] },
    call: call && {
      tool: call.tool,
      effect: skills[0]?.tools[0]?.declaredEffect,
      method: String(method),
      ...hostsOfUrl(call.arguments.url),
    },
    mayWrite: method !== "GET" && method !== "HEAD",
    appId,
    reviewers: reviewers.map((email) => email.trim().toLowerCase()),
  };
}

/** The `skills` of a stage's reach, for those who need no more of it. */
export function callableSkills<Skill extends SkillDescription>(
  definition: AppDefinition,
  stage: Stage,
  installed: readonly Skill[],
): Skill[] {
  return skillsOf(definition, stage, installed)
    .map((skill) => ({ ...skill, tools: skill.tools.filter(({ name }) => mayCall(stage, name)) }))
    .filter(({ tools }) => tools.length > 0);
}

function hostsOfUrl(url: unknown): Pick<FixedCall, "host" | "fixedHost"> {
  if (typeof url !== "string") return {};
  const [host = url] = /^\s*http/i.test(url) ? hostsIn(url) : [];
  return { host, fixedHost: URL.parse(FIXED_ORIGIN.exec(url)?.[0] ?? "")?.host };
}

function hostsIn(text: string): string[] {
  return [...text.matchAll(ADDRESS)].map(([, host = ""]) => host.replace(/[.:]+$/, "").toLowerCase());
}
