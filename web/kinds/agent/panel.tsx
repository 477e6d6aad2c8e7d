import { memo, type ReactNode } from "react";
import { differOnlyIn } from "../../../shared/app/retouch.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { STAGE_DEFAULTS } from "../../../shared/app/stage.ts";
import { agentStageSchema } from "../../../shared/kinds/agent/agent.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { NumberInput } from "../../editor/panels/controls/number-input.tsx";
import { FailureRow } from "../../editor/panels/flow/failure-row.tsx";
import { ForEachRow } from "../../editor/panels/flow/for-each-row.tsx";
import { LimitsRow } from "../../editor/panels/flow/limits-row.tsx";
import { RunIfRow } from "../../editor/panels/flow/run-if-row.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/setting.tsx";
import { Produces } from "../../editor/panels/produces/produces.tsx";
import { StageSkills } from "../../editor/panels/skills/stage-skills.tsx";
import { Takes } from "../../editor/panels/takes/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { formatCost, formatCount, joinFacts } from "../../ui/quantities.ts";
import { GoalPreview } from "./goal-preview.tsx";
import { ModelRow } from "./model-row.tsx";

export function AgentPanel({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const change = useStageEdit(stage);
  return (
    <>
      <Block>
        <Setting name="goal" label="Goal">
          <TemplateBox
            stage={stage}
            value={stage.goal}
            placeholder="Say what to do and what a good result holds. Type {{ to use an answer from the form."
            onChange={(goal) => change({ goal })}
            className="max-h-[50vh] min-h-42"
          />
        </Setting>
        <GoalPreview stage={stage} />
      </Block>
      <AgentSettings stage={stage} />
    </>
  );
}

const GOAL = new Set(["goal"]);

/** Everything below the goal. None of it reads the goal, so it is not rendered again for a keystroke there. */
const AgentSettings = memo(
  function AgentSettings({ stage }: { stage: StageOf<"agent"> }): ReactNode {
    return (
      <>
        <Takes stage={stage} />
        <Produces stage={stage} />
        <StageSkills stage={stage} />
        <ModelRow stage={stage} />
        <RunIfRow stage={stage} />
        <ForEachRow stage={stage} />
        <AgentLimits stage={stage} />
        <FailureRow stage={stage} />
      </>
    );
  },
  (before, after) => differOnlyIn(GOAL, before.stage, after.stage),
);

const LIMITS = [
  { key: "max_steps", label: "Steps", placeholder: String(STAGE_DEFAULTS.max_steps) },
  { key: "max_cost_usd", label: "Total cost in $", placeholder: "No limit" },
  { key: "max_output_tokens", label: "Reply tokens", placeholder: "No limit" },
] as const;

function AgentLimits({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const change = useStageEdit(stage);
  const { max_steps = STAGE_DEFAULTS.max_steps, max_cost_usd } = stage;
  const facts = joinFacts(formatCount(max_steps, "step"), max_cost_usd !== undefined && formatCost(max_cost_usd));
  return (
    <LimitsRow stage={stage} facts={facts}>
      <div className="grid grid-cols-3 gap-2">
        {LIMITS.map(({ key, label, placeholder }) => (
          <Setting key={key} name={key} label={label}>
            <NumberInput
              value={stage[key]}
              schema={agentStageSchema.shape[key]}
              placeholder={placeholder}
              onChange={(value) => change({ [key]: value })}
            />
          </Setting>
        ))}
      </div>
      <p className="text-muted text-xs">The cost is for the whole stage, with all its items and retries.</p>
    </LimitsRow>
  );
}
