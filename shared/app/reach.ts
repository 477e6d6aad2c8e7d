import type { JsonObject } from "../json.ts";
import { kindOf, mayCall } from "../kinds/registry.ts";
import { STORE, STORE_TOOLS, storeToolOf, tablesSpelledIn } from "../kinds/tool/store/store-tools.ts";
import type { SkillDescription, ToolDescription } from "./capabilities.ts";
import type { AppDefinition } from "./definition.ts";
import type { Stage } from "./stage.ts";
import { skillIdsOf, skillsOf } from "./stage-skills.ts";
import { addressVariableOf } from "./variable-reads.ts";

const ADDRESS = /https?:\/\/(?:[^\s/@"'`]*@)?((?:\{\{[^}]*\}\}|[\p{L}\p{N}_.:[\]-])+)/giu;
const FIXED_ORIGIN = /^https?:\/\/[^/?#\\{\s]+(?:[/?#]|$)/i;
const WRITE_METHOD = /\b(?:POST|PUT|PATCH|DELETE)\b/g;

/** What a stage's own settings say of its ways out of the App. Each kind states this as its trait `reach`. */
export interface StatedReach {
  /** It chooses its calls as it runs, by these words or this code. */
  instructions?: string;
  /** It makes this one call. */
  call?: { tool: string; arguments: JsonObject };
  /** It can run these Apps. An id is empty until its App is chosen. */
  appIds?: readonly string[];
  /** It may use these stored tables, beside any that its instructions spell out. */
  tableIds?: readonly string[];
  /** It shows its ports to the people at these addresses, and in the groups with these ids. */
  reviewers?: readonly string[];
}

/** All that is known of a stage's ways out before it runs. Both consent and the review of a change go by it. */
export interface Reach {
  /** The skills of which it can really call something, each with just those tools. */
  skills: SkillDescription[];
  /** Instructions are only searched. With a skill, they can also reach what they do not spell out. */
  chosen?: { hosts: string[]; writeMethods: string[] };
  call?: FixedCall;
  /** False only where any request that it sends is sure to read. */
  mayWrite: boolean;
  appIds: readonly string[];
  tables: TableReach[];
  reviewers: string[];
}

interface TableReach {
  id: string;
  writes: boolean;
}

export interface FixedCall {
  tool: string;
  effect: ToolDescription["declaredEffect"];
  method: string;
  /** As its `url` argument names it, blanks and all. */
  host?: string;
  /** The same, where it is spelled out so that no value can change it. */
  fixedHost?: string;
  /** The variable that holds its host, which only an admin can change. */
  hostVariable?: string;
}

export function reachOf(definition: AppDefinition, stage: Stage, installed: readonly SkillDescription[]): Reach {
  const { instructions, call, appIds = [], reviewers = [] } = kindOf(stage).reach(stage);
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
      hostVariable: addressVariableOf(definition, stage),
    },
    mayWrite: method !== "GET" && method !== "HEAD",
    appIds,
    tables: tablesReachedBy(definition, stage),
    reviewers: reviewers.map((email) => email.trim().toLowerCase()),
  };
}

/** The only stored tables that a stage can touch: those that its author has named. */
export function tablesReachedBy(definition: AppDefinition, stage: Stage): TableReach[] {
  const own = storeToolOf(stage);
  if (!own && !skillIdsOf(definition, stage).includes(STORE)) return [];
  const { instructions = "", call, tableIds = [] } = kindOf(stage).reach(stage);
  const tools = STORE_TOOLS.filter(({ name }) => mayCall(stage, name) && (stage.tools?.includes(name) ?? true));
  const ids = own ? [call?.arguments.table] : [...tableIds, ...tablesSpelledIn(instructions)];
  const writes = tools.some((tool) => tool.writes);
  return [...new Set(tools.length > 0 ? ids : [])].flatMap((id) =>
    typeof id === "string" && id ? { id, writes } : [],
  );
}

/** Their ids. */
export function tablesOfApp(definition: AppDefinition): string[] {
  return definition.stages.flatMap((stage) => tablesReachedBy(definition, stage)).map(({ id }) => id);
}

/** False only where a run of the App is sure to change nothing outside. The Apps below it are not looked into. */
export function mayWriteOutside(definition: AppDefinition, installed: readonly SkillDescription[]): boolean {
  return definition.stages.some((stage) => {
    const { skills, mayWrite, appIds } = reachOf(definition, stage, installed);
    const effects = skills.flatMap(({ tools }) => tools).map(({ declaredEffect }) => declaredEffect);
    return appIds.length > 0 || effects.some((effect) => (effect ? effect !== "read" : mayWrite));
  });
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
