import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronDown, ChevronRight, TriangleAlert } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { type ModelChoice, providerCalled } from "../../../shared/app/model-choice.ts";
import { differOnlyIn } from "../../../shared/app/retouch.ts";
import { STAGE_DEFAULTS, type StageOf } from "../../../shared/app/stage.ts";
import { agentStageSchema } from "../../../shared/kinds/agent/agent.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { useDraft, useDraftSession } from "../../editor/draft/draft-context.ts";
import { NumberInput } from "../../editor/panels/controls/number-input.tsx";
import { TextInput } from "../../editor/panels/controls/text-input.tsx";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Row } from "../../editor/panels/layout/disclosure.tsx";
import { Setting, Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { StageSkills } from "../../editor/panels/stage-skills.tsx";
import { StageTables } from "../../editor/panels/stage-tables.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { orNothing, useStageEdit } from "../../editor/panels/use-edit.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCost, formatCount, joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Spinner } from "../../ui/spinner.tsx";
import { AppTools } from "./app-tools.tsx";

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
        <StageSkills stage={stage}>
          <AppTools stage={stage} />
          <StageTables stage={stage} />
        </StageSkills>
        <ModelRow stage={stage} />
        <RunIfRow stage={stage} />
        <ForEachRow stage={stage} />
        <RepeatRow stage={stage} />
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
      <p className="text-muted text-xs">
        The cost is for the whole stage, with all its items and retries
        {stage.apps?.length ? ", and the Apps that it calls" : ""}.
      </p>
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
  if (data.kind === "untried") return <Hint>Try the App or test a stage, and its values appear here.</Hint>;
  if (data.kind === "failed") return <Hint>With the last test's values, {data.message}</Hint>;
  if (data.kind === "unreadable") return <Hint>The preview comes back once the goal's braces are mended.</Hint>;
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
      {data.missing.length > 0 && <Hint>No value yet for {data.missing.join(", ")}. Test this stage to get one.</Hint>}
      {stage.for_each && !data.missing.includes(stage.for_each.over) && <Hint>Shown for the first item.</Hint>}
    </>
  );
}

type Offer = Outputs["models"]["choices"]["providers"][number];

/** The server asks every provider for its list each time. */
const CHOICES_FRESH_MS = 60_000;

export function ModelRow({ stage }: { stage: StageOf<"agent" | "route"> }): ReactNode {
  const change = useStageEdit(stage);
  return (
    <Row
      label="Model"
      spots={["provider", "model", "fallback", "system_prompt"]}
      summary={<ModelSummary stage={stage} />}
    >
      <ModelChoices stage={stage} />
      <Setting name="temperature" label="Temperature" hint="Near 0 the answers are steady. Higher, they vary more.">
        <NumberInput
          value={stage.temperature}
          schema={agentStageSchema.shape.temperature}
          placeholder={"routes" in stage ? "0" : "The model's own"}
          onChange={(temperature) => change({ temperature })}
        />
      </Setting>
      {!("routes" in stage) && (
        <Setting name="system_prompt" label="System prompt">
          <TemplateBox
            stage={stage}
            value={stage.system_prompt ?? ""}
            placeholder="A role or standing rules, such as a tone of voice"
            onChange={(text) => change({ system_prompt: orNothing(text) })}
            className="max-h-80 min-h-20"
          />
        </Setting>
      )}
    </Row>
  );
}

function ModelSummary({ stage }: { stage: StageOf<"agent" | "route"> }): ReactNode {
  const choices: ModelChoice[] = stage.fallback ? [stage, stage.fallback] : [stage];
  const named = choices.flatMap(({ provider }) => provider?.trim() || []);
  const offers = useQuery(
    useTRPC().models.choices.queryOptions(undefined, { staleTime: CHOICES_FRESH_MS, enabled: named.length > 0 }),
  ).data?.providers;
  const missing = offers && named.find((provider) => !providerCalled(offers, provider));
  if (missing) {
    return (
      <>
        <TriangleAlert size={13} role="img" aria-label="Warning" className="mr-1.5 inline align-[-2px] text-warning" />“
        {missing}” is not set up here
      </>
    );
  }
  // One model at two providers is told apart by the providers.
  const isOneModel = stage.fallback?.model === stage.model && stage.fallback !== undefined;
  return choices
    .map(({ provider, model }, index) => {
      if (model && !isOneModel) return model;
      if (provider) return providerCalled(offers ?? [], provider)?.name ?? provider;
      return index === 0 ? "Workspace default" : "workspace default";
    })
    .join(", then ");
}

function ModelChoices({ stage }: { stage: StageOf<"agent" | "route"> }): ReactNode {
  const change = useStageEdit(stage);
  const { data, error } = useQuery(useTRPC().models.choices.queryOptions(undefined, { staleTime: CHOICES_FRESH_MS }));
  const { fallback } = stage;
  const offers = data?.providers;
  return (
    <>
      <ErrorNotice error={error} />
      {data?.default === null && (
        <Notice tone="warning">
          No model is set up yet. An admin can add one in{" "}
          <Link to="/settings/$section" params={{ section: "models" }} className="link">
            Settings
          </Link>
          .
        </Notice>
      )}
      <Setting name="provider" label="Provider">
        <ProviderSelect
          choice={stage}
          offers={offers}
          onChange={(provider) => change({ provider, model: undefined })}
        />
      </Setting>
      <Setting name="model" label="Model name">
        <ModelName choice={stage} offers={offers} menuLabel="Choose a model" onChange={(model) => change({ model })} />
      </Setting>
      <Spot name="fallback">
        <Checkbox
          label="Use a second model when this one is down"
          checked={fallback !== undefined}
          onChange={(isOn) => change({ fallback: isOn ? firstOffer(stage, offers ?? []) : undefined })}
        />
        {fallback && (
          <div className="mt-2 flex flex-col gap-3.5">
            <Labelled label="Second provider">
              <ProviderSelect
                choice={fallback}
                offers={offers}
                onChange={(provider) => change({ fallback: provider ? { provider } : {} })}
              />
            </Labelled>
            <Labelled label="Second model name">
              <ModelName
                choice={fallback}
                offers={offers}
                menuLabel="Choose a second model"
                onChange={(model) => change({ fallback: withModel(fallback, model) })}
              />
            </Labelled>
          </div>
        )}
      </Spot>
    </>
  );
}

/** Another provider is the likeliest to be up when the first is down. */
function firstOffer(first: ModelChoice, offers: Offer[]): ModelChoice {
  const other = offers.find((offer) => offer !== providerCalled(offers, first.provider));
  return other ? { provider: other.id } : {};
}

function withModel({ provider }: ModelChoice, model: string | undefined): ModelChoice {
  return { ...(provider && { provider }), ...(model && { model }) };
}

interface ChoiceProps {
  choice: ModelChoice;
  /** Undefined until they have loaded. */
  offers: Offer[] | undefined;
  onChange: (value: string | undefined) => void;
}

function ProviderSelect({ choice: { provider }, offers, onChange }: ChoiceProps): ReactNode {
  return (
    <Select
      value={provider ? (providerCalled(offers ?? [], provider)?.id ?? provider) : ""}
      placeholder={offers ? `${provider} (not set up here)` : provider}
      options={[
        { value: "", label: "Workspace default" },
        ...(offers ?? []).map(({ id, name }) => ({ value: id, label: name })),
      ]}
      onChange={(id) => onChange(orNothing(id))}
    />
  );
}

function ModelName({ choice, offers = [], menuLabel, onChange }: ChoiceProps & { menuLabel: string }): ReactNode {
  const offer = providerCalled(offers, choice.provider);
  const models = (offer?.models ?? []).map((model) => ({
    label: model,
    checked: model === choice.model,
    onSelect: () => onChange(model),
  }));
  return (
    <div className="flex items-center gap-1">
      <TextInput
        value={choice.model}
        placeholder={offer?.model ?? "The provider's default"}
        onChange={(model) => onChange(orNothing(model))}
      />
      {models.length > 0 && <Menu items={models} trigger={<IconButton icon={ChevronDown} label={menuLabel} />} />}
    </div>
  );
}
