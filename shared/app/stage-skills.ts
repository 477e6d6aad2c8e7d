import { toolCallOf } from "../kinds/registry.ts";
import type { SkillDescription } from "./capabilities.ts";
import { type ConnectRef, refersTo, type SkillConnect, spellOut } from "./connect-ref.ts";
import type { AppDefinition } from "./definition.ts";
import type { Stage } from "./stage.ts";

/** A stage's own `skills` replace the App's. */
export function skillIdsOf(definition: AppDefinition, stage: Stage): readonly string[] {
  return stage.skills ?? definition.resources?.skills ?? [];
}

export function connectsOf(definition: Pick<AppDefinition, "resources">, stage: Stage): readonly ConnectRef[] {
  return stage.connects ?? definition.resources?.connects ?? [];
}

interface AnySkill<T> {
  id: string;
  connect?: SkillConnect;
  tools: readonly T[];
}

/**
 * The installed `skills` that a stage has, those of connects first, each with only the tools that it may call. A tool
 * stage names its one tool outright, so it needs no skill or connect unless it lists its own. A service of the
 * admin's has no tool of its own to name.
 */
export function skillsOf<S extends AnySkill<{ name: string }>>(
  definition: AppDefinition,
  stage: Stage,
  skills: readonly S[],
): S[] {
  const ids = skillIdsOf(definition, stage);
  const refs = connectsOf(definition, stage);
  const isTool = toolCallOf(stage) !== undefined;
  const hasConnect = (connect: SkillConnect): boolean =>
    (isTool && !stage.connects && !connect.hosts) || refs.some((ref) => refersTo(ref, connect));
  return [
    ...skills.filter(({ connect }) => connect && hasConnect(connect)),
    ...skills.filter(({ id, connect }) => !connect && ((isTool && !stage.skills) || ids.includes(id))),
  ].map((skill) => ({ ...skill, tools: skill.tools.filter(({ name }) => !stage.tools || stage.tools.includes(name)) }));
}

/** A name can occur more than once: each service of the admin's has its own `http_request`. */
export function toolsOf<T extends { name: string }>(
  definition: AppDefinition,
  stage: Stage,
  skills: readonly AnySkill<T>[],
): T[] {
  return skillsOf(definition, stage, skills).flatMap((skill) => skill.tools);
}

/** The ids of the skills that an App names, and of those among `installed` whose tools its tool stages call. */
export function neededSkills({ resources, stages }: AppDefinition, installed: readonly SkillDescription[]): string[] {
  const called = new Set(stages.flatMap((stage) => toolCallOf(stage)?.tool ?? []));
  const ids = [
    ...(resources?.skills ?? []),
    ...stages.flatMap((stage) => stage.skills ?? []),
    ...installed
      .filter(({ tools, connect }) => !connect && tools.some(({ name }) => called.has(name)))
      .map(({ id }) => id),
  ];
  return [...new Set(ids)].sort();
}

/** The connects that an App names or whose tools its tool stages call, and whether `installed` has each. */
export function neededConnects(
  { resources, stages }: AppDefinition,
  installed: readonly SkillDescription[],
): { id: string; known: boolean }[] {
  const called = new Set(stages.flatMap((stage) => toolCallOf(stage)?.tool ?? []));
  const refs = [
    ...(resources?.connects ?? []),
    ...stages.flatMap((stage) => stage.connects ?? []),
    ...installed.flatMap(({ connect, tools }) =>
      connect?.permission && tools.some(({ name }) => called.has(name)) ? connect.provider : [],
    ),
  ];
  const known = new Map(
    refs.map((ref) => [spellOut(ref).id, installed.some(({ connect }) => connect && refersTo(ref, connect))]),
  );
  return [...known].map(([id, isKnown]) => ({ id, known: isKnown }));
}
