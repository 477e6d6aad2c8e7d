import type { ReactNode } from "react";
import type { Stage } from "../../../../shared/app/stage.ts";
import { connectsOf, skillIdsOf } from "../../../../shared/app/stage-skills.ts";
import { sameJson } from "../../../../shared/json.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { ApprovalSwitch } from "../connects/approval-switch.tsx";
import { StageConnects } from "../connects/stage-connects.tsx";
import { Block } from "../layout/block.tsx";
import { IdempotentSwitch } from "./idempotent-switch.tsx";
import { SkillsBlock } from "./skills-block.tsx";
import { ToolChoices } from "./tool-choices.tsx";
import { useStageTools } from "./use-stage-tools.ts";

export function StageSkills({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const { names, choose } = useStageTools(stage);
  const all = [...names.skills, ...names.connects];
  return (
    <>
      <SkillsBlock
        title="Skills"
        spot="skills"
        ids={skillIdsOf(definition, stage)}
        whenEmpty={connectsOf(definition, stage).length > 0 ? "None." : "None, so it reaches nothing outside this run."}
        // A list that is the same as the App's is left out, so that the stage follows the App again.
        onChange={(skills) =>
          choose({ skills: sameJson(skills, definition.resources?.skills ?? []) ? undefined : skills })
        }
      >
        <ToolChoices stage={stage} of="skills" />
      </SkillsBlock>
      <StageConnects stage={stage} />
      {all.length > 0 && (
        <Block>
          <ApprovalSwitch stage={stage} />
          {(names.skills.length > 0 || all.includes("http_request")) && <IdempotentSwitch stage={stage} />}
        </Block>
      )}
    </>
  );
}
