import type { SkillDescription, ToolDescription } from "../app/capabilities.ts";
import { connectInWords } from "../app/connect-ref.ts";
import type { AppDefinition } from "../app/definition.ts";
import { graphOf } from "../app/graph.ts";
import { type Stage, type StageOf, stageName } from "../app/stage.ts";
import { connectsOf, skillIdsOf, skillsOf, toolsOf } from "../app/stage-skills.ts";
import { dataToolOf } from "../kinds/tool/data-tools.ts";
import { idsOf } from "./parts.ts";
import { withIds } from "./with-ids.ts";

const ADDRESS = /https?:\/\/(?:[^\s/@"'`]*@)?((?:\{\{[^}]*\}\}|[\p{L}\p{N}_.:[\]-])+)/giu;
const WRITE_METHOD = /\b(?:POST|PUT|PATCH|DELETE)\b/g;

interface Way {
  /** The rest of a sentence that starts with the stage's name. */
  how: string;
  kind?: "connect" | "write";
  /** The App that it runs, for a page that knows its name. */
  app_id?: string;
}

export interface Reach extends Way {
  /** The stage's uid. */
  stage: string;
  name: string;
}

type Skills = readonly SkillDescription[];

/**
 * The ways in which the stages of `after` reach outside the App and did not before. A goal or a script is only
 * searched for addresses and methods: with a skill, it can also reach what it does not spell out.
 */
export function newReach(before: AppDefinition, after: AppDefinition, skills: Skills): Reach[] {
  const renamed = withIds(before, idsOf(after));
  return graphOf(after).order.flatMap((stage) => {
    const old = graphOf(renamed).byUid.get(stage.uid);
    const known = new Set(old && reachOf(renamed, old, skills).map(({ how }) => how));
    const had = old ? choosableTools(renamed, old, skills) : [];
    const gained = choosableTools(after, stage, skills).filter((tool) => !had.some(({ name }) => name === tool.name));
    const ways = [...reachOf(after, stage, skills), ...liftedLimits(old, stage, gained), ...byEffect(gained)];
    return [...new Map(ways.map((way) => [way.how, way])).values()]
      .filter(({ how }) => !known.has(how))
      .map((way) => ({ stage: stage.uid, name: stageName(stage), ...way }));
  });
}

/** The tools that an agent or a script may call, as far as they say whether they write. */
function choosableTools(definition: AppDefinition, stage: Stage, skills: Skills): ToolDescription[] {
  if (stage.stage_type !== "agent" && stage.stage_type !== "script") return [];
  return toolsOf(definition, stage, skills).filter(({ declaredEffect }) => declaredEffect);
}

function byEffect(tools: ToolDescription[]): Way[] {
  const writing = tools.filter(({ declaredEffect }) => declaredEffect !== "read").map(({ name }) => name);
  const reading = tools.filter(({ declaredEffect }) => declaredEffect === "read").map(({ name }) => name);
  const ways: Way[] = [];
  if (writing.length > 0) ways.push({ how: `can write with ${writing.join(", ")}`, kind: "write" });
  if (reading.length > 0) ways.push({ how: `can read with ${reading.join(", ")}` });
  return ways;
}

/** A stage's `tools` can keep it from those of a skill that write, and `approve_writes` from writing unasked. */
function liftedLimits(old: Stage | undefined, { tools, approve_writes }: Stage, told: ToolDescription[]): Way[] {
  const ways: Way[] = [];
  if (old?.approve_writes && !approve_writes) ways.push({ how: "no longer asks before it writes", kind: "write" });
  const allowed = old?.tools;
  if (!allowed) return ways;
  if (!tools) return [...ways, { how: "is no longer limited to chosen tools" }];
  const added = tools.filter((tool) => !allowed.includes(tool) && !told.some(({ name }) => name === tool));
  return [...ways, ...added.map((tool) => ({ how: `can call the tool ${tool}` }))];
}

function reachOf(definition: AppDefinition, stage: Stage, skills: Skills): Way[] {
  switch (stage.stage_type) {
    case "agent":
      return reachBySkills(definition, stage, `${stage.system_prompt ?? ""}\n${stage.goal}`);
    case "script":
      return reachBySkills(definition, stage, stage.script_code);
    case "tool":
      return stage.tool && !dataToolOf(stage) ? reachByTool(definition, stage, skills) : [];
    case "app":
      return stage.app_id ? [{ how: `runs another App, ${stage.app_id}`, app_id: stage.app_id }] : [];
    case "human":
      return [];
  }
}

function reachBySkills(definition: AppDefinition, stage: Stage, text: string): Way[] {
  const skills = stage.tools?.length === 0 ? [] : skillIdsOf(definition, stage);
  const connects = stage.tools?.length === 0 ? [] : connectsOf(definition, stage);
  if (skills.length + connects.length === 0) return [];
  return [
    ...skills.map((skill) => ({ how: `can use the skill ${skill}` })),
    ...connects.map((ref): Way => ({ how: `can use ${connectInWords(ref)}`, kind: "connect" })),
    ...hostsIn(text).map((host) => ({ how: `names the host ${host}` })),
    ...(text.match(WRITE_METHOD) ?? []).map((method): Way => ({ how: `may write, with ${method}`, kind: "write" })),
  ];
}

/** A tool stage uses the connect that its tool belongs to, whether or not it names it. */
function reachByTool(definition: AppDefinition, stage: StageOf<"tool">, skills: Skills): Way[] {
  const owners = skillsOf(definition, stage, skills).filter(({ tools }) =>
    tools.some(({ name }) => name === stage.tool),
  );
  const connects = owners.flatMap(({ id, connect, personal }): Way[] => {
    if (connect) return [{ how: `uses the connect ${connect.provider}`, kind: "connect" }];
    return personal ? [{ how: `uses each person’s sign-in to ${id}`, kind: "connect" }] : [];
  });
  return [...connects, toolCall(stage, owners[0]?.tools.find(({ name }) => name === stage.tool)?.declaredEffect)];
}

function toolCall(stage: StageOf<"tool">, effect: ToolDescription["declaredEffect"]): Way {
  const { tool } = stage;
  const { url, method = "GET" } = stage.arguments;
  if (effect && effect !== "read") return { how: `writes with ${tool}`, kind: "write" };
  if (typeof url !== "string") return { how: effect ? `reads with ${tool}` : `calls the tool ${tool}` };
  const [host = url] = /^\s*http/i.test(url) ? hostsIn(url) : [];
  if (method === "GET" || method === "HEAD") return { how: `reads from ${host}` };
  return { how: `writes to ${host}, with ${method}`, kind: "write" };
}

export function hostsIn(text: string): string[] {
  return [...text.matchAll(ADDRESS)].map(([, host = ""]) => host.replace(/[.:]+$/, "").toLowerCase());
}
