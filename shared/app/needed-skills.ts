import { toolCallOf } from "../kinds/registry.ts";
import type { SkillDescription } from "./capabilities.ts";
import type { AppDefinition } from "./definition.ts";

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
