import { useMutation, useQueryClient } from "@tanstack/react-query";
import { PlugZap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { OPENAI_BASE_URL, type Protocol, type Provider, type ProviderInput } from "../../../shared/models/provider.ts";
import type { Issue } from "../../../shared/result.ts";
import { refusalOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select } from "../../ui/select.tsx";
import { TestOutcome } from "./abilities.tsx";
import { ModelInput } from "./model-input.tsx";

interface ProviderDialogProps {
  /** Absent when adding one. */
  saved?: Provider;
  savedModels?: string[];
  onClose: () => void;
}

export function ProviderDialog({ saved, savedModels = [], onClose }: ProviderDialogProps): ReactNode {
  const trpc = useTRPC();
  const refresh = useRefreshModels();
  const [preset, setPreset] = useState(FIRST_PRESET);
  const [form, setForm] = useState(formOf(saved ?? preset));
  const [listed, setListed] = useState<string[]>();
  const test = useMutation(trpc.models.test.mutationOptions({ meta: { inline: true }, onSuccess: refresh }));
  const save = useMutation(
    trpc.models.saveProvider.mutationOptions({ meta: { inline: true }, onSuccess: () => refresh().then(onClose) }),
  );
  const input = inputOf(form, saved);
  const error = save.error ?? test.error;
  const issues = refusalOf(error)?.issues ?? [];

  function change(changed: Partial<ProviderForm>): void {
    setForm({ ...form, ...changed });
    if (changed.base_url !== undefined) setListed([]);
    test.reset();
    save.reset();
  }

  function choosePreset(chosen: Preset): void {
    setPreset(chosen);
    change(formOf(chosen));
  }

  function runTest(): void {
    save.reset();
    test.mutate(input, {
      onSuccess({ models, model }): void {
        setListed(models);
        if (model) setForm((current) => ({ ...current, model }));
      },
    });
  }

  return (
    <Dialog
      title={saved ? `Edit ${saved.name}` : "Add a provider"}
      onClose={onClose}
      onSubmit={() => save.mutate(input)}
      actions={
        <Button icon={PlugZap} busy={test.isPending} onClick={runTest} className="mr-auto">
          Test connection
        </Button>
      }
      submit={{ label: "Save", busy: save.isPending }}
    >
      {!saved && <PresetPicker value={preset} onChange={choosePreset} />}
      <ProviderFields
        form={form}
        onChange={change}
        saved={saved}
        preset={saved ? undefined : preset}
        models={listed ?? savedModels}
        issues={issues}
      />
      <TestOutcome isPending={test.isPending} result={test.data} />
      {issues.length === 0 && <ErrorNotice error={error} />}
    </Dialog>
  );
}

/** Reloads everything that is known of models, on every screen. It waits only for what this page shows. */
export function useRefreshModels(): () => Promise<void> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return async () => {
    void queryClient.invalidateQueries(trpc.models.status.pathFilter());
    void queryClient.invalidateQueries(trpc.models.choices.pathFilter());
    void queryClient.invalidateQueries(trpc.models.pricesInUse.pathFilter());
    await queryClient.invalidateQueries(trpc.models.providers.pathFilter());
  };
}

function formOf(source: Provider | Preset): ProviderForm {
  const { name, base_url, protocol } = source;
  return { name, base_url, protocol, api_key: "", model: ("model" in source && source.model) || "" };
}

function inputOf(form: ProviderForm, saved: Provider | undefined): ProviderInput {
  const api_key = form.api_key === null ? null : form.api_key.trim() || undefined;
  return { ...form, id: saved?.id, api_key, model: form.model.trim() || null };
}

interface ProviderForm {
  name: string;
  base_url: string;
  protocol: Protocol;
  /** Blank keeps the saved key, and null removes it. */
  api_key: string | null;
  model: string;
}

const PROTOCOLS = [
  { value: "chat", label: "Chat Completions" },
  { value: "responses", label: "Responses" },
] as const;

interface ProviderFieldsProps {
  form: ProviderForm;
  onChange: (change: Partial<ProviderForm>) => void;
  saved: Provider | undefined;
  preset: Preset | undefined;
  models: string[];
  issues: Issue[];
}

function ProviderFields({ form, onChange, saved, preset, models, issues }: ProviderFieldsProps): ReactNode {
  const errorAt = (key: keyof ProviderForm): string | undefined => issues.find(({ path }) => path === key)?.message;
  const keptKey = saved?.has_key && form.api_key !== null && form.base_url === saved.base_url;
  const removeKey = (
    <button type="button" className="link" onClick={() => onChange({ api_key: null })}>
      Remove key
    </button>
  );
  const getKey = preset?.keysUrl && (
    <a href={preset.keysUrl} target="_blank" rel="noreferrer" className="link">
      Get a key
    </a>
  );
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[3fr_2fr]">
        <Labelled label="Name" error={errorAt("name")}>
          <Input value={form.name} onChange={(event) => onChange({ name: event.target.value })} />
        </Labelled>
        <Labelled label="Protocol">
          <Select value={form.protocol} options={PROTOCOLS} onChange={(protocol) => onChange({ protocol })} />
        </Labelled>
      </div>
      <Labelled label="Address" hint={preset?.hint} error={errorAt("base_url")}>
        <Input
          type="url"
          value={form.base_url}
          placeholder={preset?.example ?? "https://models.example.com/v1"}
          spellCheck={false}
          onChange={(event) => onChange({ base_url: event.target.value })}
        />
      </Labelled>
      <Labelled
        label="API key"
        aside={keptKey ? removeKey : getKey}
        error={errorAt("api_key")}
        hint={
          saved?.has_key && form.base_url !== saved.base_url
            ? "A new address clears the saved key. Enter it again if this server needs it."
            : "Stored encrypted, and never shown again."
        }
      >
        <Input
          type="password"
          autoComplete="new-password"
          value={form.api_key ?? ""}
          placeholder={keptKey ? "Saved. Type to replace it" : getKey ? "Paste it here" : "None"}
          onChange={(event) => onChange({ api_key: event.target.value })}
        />
      </Labelled>
      <Labelled
        label="Model"
        error={errorAt("model")}
        hint={`For stages that name no model of their own.${models.length > 0 ? "" : " Test the connection to see the server's list."}`}
      >
        <ModelInput
          value={form.model}
          listed={models}
          placeholder="Automatic"
          onChange={(model) => onChange({ model })}
        />
      </Labelled>
    </>
  );
}

function PresetPicker({ value, onChange }: { value: Preset; onChange: (preset: Preset) => void }): ReactNode {
  return (
    <fieldset className="grid grid-cols-2 gap-1.5 sm:grid-cols-3">
      <legend className="sr-only">Kind of provider</legend>
      {PRESETS.map((preset) => (
        <label
          key={preset.name}
          className="flex h-9 items-center gap-2 rounded-md border border-line-strong px-2.5 font-medium hover:bg-subtle has-checked:border-ink has-checked:bg-subtle"
        >
          <input
            type="radio"
            name="preset"
            className="accent-ink"
            checked={preset === value}
            onChange={() => onChange(preset)}
          />
          {preset.name}
        </label>
      ))}
    </fieldset>
  );
}

interface Preset {
  name: string;
  base_url: string;
  protocol: Protocol;
  /** Shown under the address. */
  hint?: string;
  /** What an address looks like, where each account has its own. */
  example?: string;
  /** Where a key is made, for a provider that needs one. */
  keysUrl?: string;
}

const FIRST_PRESET: Preset = {
  name: "OpenAI",
  base_url: OPENAI_BASE_URL,
  protocol: "responses",
  keysUrl: "https://platform.openai.com/api-keys",
};

const LOCAL = "Here, localhost means the machine that Stagecraft runs on.";

const PRESETS: Preset[] = [
  FIRST_PRESET,
  {
    name: "Anthropic",
    base_url: "https://api.anthropic.com/v1",
    protocol: "chat",
    hint: "Anthropic's OpenAI-compatible API, which has no prompt caching.",
    keysUrl: "https://platform.claude.com/settings/keys",
  },
  {
    name: "Gemini",
    base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
    protocol: "chat",
    keysUrl: "https://aistudio.google.com/apikey",
  },
  {
    name: "Azure OpenAI",
    // An example left in as the address would send the key to whoever owns that resource.
    base_url: "",
    protocol: "responses",
    hint: "Your resource's endpoint, followed by /openai/v1. The model is the name of one of its deployments.",
    example: "https://your-resource.openai.azure.com/openai/v1",
    keysUrl: "https://portal.azure.com",
  },
  {
    name: "Mistral",
    base_url: "https://api.mistral.ai/v1",
    protocol: "chat",
    keysUrl: "https://console.mistral.ai/api-keys",
  },
  {
    name: "Groq",
    base_url: "https://api.groq.com/openai/v1",
    protocol: "chat",
    keysUrl: "https://console.groq.com/keys",
  },
  {
    name: "OpenRouter",
    base_url: "https://openrouter.ai/api/v1",
    protocol: "chat",
    keysUrl: "https://openrouter.ai/keys",
  },
  { name: "Ollama", base_url: "http://localhost:11434/v1", protocol: "chat", hint: `Needs no key. ${LOCAL}` },
  {
    name: "LM Studio",
    base_url: "http://localhost:1234/v1",
    protocol: "chat",
    hint: `Turn on its local server first. ${LOCAL}`,
  },
  {
    name: "llama.cpp",
    base_url: "http://localhost:8080/v1",
    protocol: "chat",
    hint: `Start llama-server first. ${LOCAL}`,
  },
  {
    name: "vLLM",
    base_url: "http://localhost:8000/v1",
    protocol: "chat",
    hint: `For its own tool calls, start it with --enable-auto-tool-choice and --tool-call-parser. ${LOCAL}`,
  },
  {
    name: "Custom server",
    base_url: "",
    protocol: "chat",
    hint: "Any server that speaks OpenAI's API, such as LiteLLM. Its address usually ends in /v1.",
  },
];
