import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { skillsOf } from "../../../../shared/app/stage-skills.ts";
import { mayCall } from "../../../../shared/kinds/registry.ts";

/** The skills of which a stage can really call something, each with just those tools. */
export function stageUses(
  definition: AppDefinition,
  stage: Stage,
  skills: readonly SkillDescription[],
): SkillDescription[] {
  return skillsOf(definition, stage, skills)
    .map((skill) => ({ ...skill, tools: skill.tools.filter(({ name }) => mayCall(stage, name)) }))
    .filter(({ tools }) => tools.length > 0);
}
