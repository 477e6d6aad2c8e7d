import type { SkillDescription, ToolDescription } from "../app/capabilities.ts";
import { connectInWords } from "../app/connect-ref.ts";
import type { AppDefinition } from "../app/definition.ts";
import { graphOf } from "../app/graph.ts";
import { type FixedCall, type Reach, reachOf } from "../app/reach.ts";
import { type Stage, stageName } from "../app/stage.ts";
import { connectsOf, skillIdsOf } from "../app/stage-skills.ts";
import type { ReviewStage } from "../kinds/kind.ts";
import { reviewOf } from "../kinds/registry.ts";
import { idsOf } from "./parts.ts";
import { withIds } from "./with-ids.ts";

interface Way {
  /** The rest of a sentence that starts with the stage's name. */
  how: string;
  kind?: "connect" | "write";
  /** The App that it runs, for a page that knows its name. */
  app_id?: string;
  /** The same for a stored table, whose id ends `how`. */
  table_id?: string;
}

interface NewWay extends Way {
  /** The stage's uid. */
  stage: string;
  name: string;
}

/** The ways in which the stages of `after` reach outside the App and did not before. */
export function newReach(before: AppDefinition, after: AppDefinition, skills: readonly SkillDescription[]): NewWay[] {
  const renamed = withIds(before, idsOf(after));
  return graphOf(after).order.flatMap((stage) => {
    const old = graphOf(renamed).byUid.get(stage.uid);
    const [was, reach] = [old && reachOf(renamed, old, skills), reachOf(after, stage, skills)];
    const known = new Set(old && was && waysOf(renamed, old, was).map(({ how }) => how));
    const had = choosableTools(was);
    const gained = choosableTools(reach).filter((tool) => !had.some(({ name }) => name === tool.name));
    const ways = [
      ...waysOf(after, stage, reach),
      ...liftedLimits(old, stage, gained),
      ...selfReview(old, stage),
      ...byEffect(gained),
    ];
    return [...new Map(ways.map((way) => [way.how, way])).values()]
      .filter(({ how }) => !known.has(how))
      .map((way) => ({ stage: stage.uid, name: stageName(stage), ...way }));
  });
}

/** The tools that an agent or a script may call, as far as they say whether they write. */
function choosableTools(reach: Reach | undefined): ToolDescription[] {
  return reach?.chosen ? reach.skills.flatMap(({ tools }) => tools).filter(({ declaredEffect }) => declaredEffect) : [];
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

function selfReview(old: Stage | undefined, stage: Stage): Way[] {
  const barsRunner = ({ reviewers = [], runner_may_review }: ReviewStage): boolean =>
    reviewers.length > 0 && !runner_may_review;
  const [before, after] = [reviewOf(old), reviewOf(stage)];
  const isLifted = before && after && barsRunner(before) && !barsRunner(after);
  return isLifted ? [{ how: "now lets people review their own runs" }] : [];
}

function waysOf(definition: AppDefinition, stage: Stage, reach: Reach): Way[] {
  const apps = reach.appIds.filter(Boolean).map((app_id) => ({ how: `runs another App, ${app_id}`, app_id }));
  const tables = reach.tables.map(
    ({ id, writes }): Way => ({
      how: `${writes ? "changes" : "reads"} the stored table ${id}`,
      table_id: id,
      ...(writes && { kind: "write" }),
    }),
  );
  const reviewers = reach.reviewers.map((name) => ({ how: `shows what it takes to ${name}` }));
  return [
    ...apps,
    ...tables,
    ...reviewers,
    ...(reach.call && tables.length > 0 ? [] : toolWays(definition, stage, reach)),
  ];
}

function toolWays(definition: AppDefinition, stage: Stage, { skills, chosen, call, mayWrite }: Reach): Way[] {
  if (call) return [...skills.flatMap(connectOf), callWay(call, mayWrite)];
  if (!chosen || stage.tools?.length === 0) return [];
  // What a stage names counts even where this server does not have it.
  const [ids, connects] = [skillIdsOf(definition, stage), connectsOf(definition, stage)];
  if (ids.length + connects.length === 0) return [];
  return [
    ...ids.map((id) => ({ how: `can use the skill ${id}` })),
    ...connects.map((ref): Way => ({ how: `can use ${connectInWords(ref)}`, kind: "connect" })),
    ...chosen.hosts.map((host) => ({ how: `names the host ${host}` })),
    ...chosen.writeMethods.map((method): Way => ({ how: `may write, with ${method}`, kind: "write" })),
  ];
}

/** A tool stage uses the connect that its tool belongs to, whether or not it names it. */
function connectOf({ id, connect, personal }: SkillDescription): Way[] {
  if (connect) return [{ how: `uses the connect ${connect.provider}`, kind: "connect" }];
  return personal ? [{ how: `uses each person’s sign-in to ${id}`, kind: "connect" }] : [];
}

function callWay({ tool, effect, method, host }: FixedCall, mayWrite: boolean): Way {
  if (effect && effect !== "read") return { how: `writes with ${tool}`, kind: "write" };
  if (host === undefined) return { how: effect ? `reads with ${tool}` : `calls the tool ${tool}` };
  return mayWrite ? { how: `writes to ${host}, with ${method}`, kind: "write" } : { how: `reads from ${host}` };
}
