import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronDown, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type ModelChoice, providerCalled } from "../../../shared/app/model-choice.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { agentStageSchema } from "../../../shared/kinds/agent/agent.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { NumberInput } from "../../editor/panels/controls/number-input.tsx";
import { TextInput } from "../../editor/panels/controls/text-input.tsx";
import { Row } from "../../editor/panels/layout/disclosure.tsx";
import { Setting, Spot } from "../../editor/panels/layout/spot.tsx";
import { orNothing, useStageEdit } from "../../editor/panels/use-edit.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Select } from "../../ui/select.tsx";

type Offer = Outputs["models"]["choices"]["providers"][number];

/** The server asks every provider for its list each time. */
const CHOICES_FRESH_MS = 60_000;

export function ModelRow({ stage }: { stage: StageOf<"agent"> }): ReactNode {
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
          placeholder="The model's own"
          onChange={(temperature) => change({ temperature })}
        />
      </Setting>
      <Setting name="system_prompt" label="System prompt">
        <TemplateBox
          stage={stage}
          value={stage.system_prompt ?? ""}
          placeholder="A role or standing rules, such as a tone of voice"
          onChange={(text) => change({ system_prompt: orNothing(text) })}
          className="max-h-80 min-h-20"
        />
      </Setting>
    </Row>
  );
}

function ModelSummary({ stage }: { stage: StageOf<"agent"> }): ReactNode {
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

function ModelChoices({ stage }: { stage: StageOf<"agent"> }): ReactNode {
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
