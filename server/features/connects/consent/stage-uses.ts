import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { skillsOf } from "../../../../shared/app/stage-skills.ts";

/** The skills of which a stage can really call something, each with just those tools. */
export function stageUses(
  definition: AppDefinition,
  stage: Stage,
  skills: readonly SkillDescription[],
): SkillDescription[] {
  if (stage.stage_type === "human" || stage.stage_type === "app") return [];
  return skillsOf(definition, stage, skills)
    .map((skill) =>
      stage.stage_type === "tool" ? { ...skill, tools: skill.tools.filter(({ name }) => name === stage.tool) } : skill,
    )
    .filter(({ tools }) => tools.length > 0);
}
