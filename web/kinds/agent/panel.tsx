import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { differOnlyIn } from "../../../shared/app/retouch.ts";
import { STAGE_DEFAULTS, type StageOf } from "../../../shared/app/stage.ts";
import { agentStageSchema } from "../../../shared/kinds/agent/agent.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { useDraft, useDraftSession } from "../../editor/draft/draft-context.ts";
import { NumberInput } from "../../editor/panels/controls/number-input.tsx";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { StageSkills } from "../../editor/panels/stage-skills.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { formatCost, formatCount, joinFacts } from "../../ui/quantities.ts";
import { Spinner } from "../../ui/spinner.tsx";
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

export function GoalPreview({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!stage.goal.includes("{{")) return null;
  return (
    <div className="-mt-1.5 flex flex-col gap-1.5">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="group flex items-center gap-1 self-start rounded-sm text-muted text-sm hover:text-ink"
      >
        <ChevronRight size={13} className="transition-transform group-aria-expanded:rotate-90" />
        Preview with the last test's values
      </button>
      {isOpen && <RenderedGoal key={stage.uid} stage={stage} />}
    </div>
  );
}

/** The server renders it, with the engine's own code, so no table has to come to the browser. */
function RenderedGoal({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const client = useTRPCClient();
  const request = { app_id: useDraftSession().appId, stage_uid: stage.uid };
  const { data, error } = useQuery({
    queryKey: [...useTRPC().trials.goal.queryKey(request), stage.goal, stage.artifact_inputs, stage.for_each],
    queryFn: ({ signal }) => client.trials.goal.query(request, { signal }),
    enabled: useDraft(({ sync }) => sync === "saved"),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (error) return <ErrorNotice error={error} />;
  if (!data) return <Spinner />;
  if (data.kind === "untried") return <Note>Try the App or test a stage, and its values appear here.</Note>;
  if (data.kind === "unreadable") return <Note>The preview comes back once the goal's braces are mended.</Note>;
  return (
    <>
      <section
        aria-label="Goal preview"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="wrap-anywhere max-h-60 overflow-y-auto whitespace-pre-wrap rounded-md bg-canvas px-2.5 py-2"
      >
        {data.text}
      </section>
      {data.missing.length > 0 && <Note>No value yet for {data.missing.join(", ")}. Test this stage to get one.</Note>}
      {stage.for_each && !data.missing.includes(stage.for_each.over) && <Note>Shown for the first item.</Note>}
    </>
  );
}

function Note({ children }: { children: ReactNode }): ReactNode {
  return <p className="text-muted text-sm">{children}</p>;
}
