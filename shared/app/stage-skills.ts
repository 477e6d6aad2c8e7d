import { toolCallOf } from "../kinds/registry.ts";
import { type ConnectRef, refersTo, type SkillConnect } from "./connect-ref.ts";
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
