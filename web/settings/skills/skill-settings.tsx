import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  DEFAULT_IMAGE_MODEL,
  type ImageSetting,
  SEARCH_ENGINE_NAMES,
  type SearchSetting,
} from "../../../shared/skills/built-in-settings.ts";
import { fieldError, formError } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Badge, Chip } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { DollarInput, readDollars } from "../dollar-input.tsx";
import { OwnSkills } from "./own-skills.tsx";
import { SkillPage } from "./skill-page.tsx";
import { useSkillPages } from "./use-skill-pages.ts";

const SIGN_IN_FAULTS = {
  denied: "The sign-in was refused or cancelled at the other service, so nothing changed.",
  expired: "That sign-in took too long, or someone else began it. Authorize again.",
  failed: "The other service gave no token for your sign-in. Try again; the server’s log has its reason.",
};

export function SkillSettings(): ReactNode {
  const { skill, add, signed } = useSearch({ from: "/workspace/settings/$section" });
  const entries = useQuery(useTRPC().skills.list.queryOptions());
  return (
    <Loaded query={entries}>
      {(list) => (
        <>
          {signed && <Notice tone="danger">{SIGN_IN_FAULTS[signed]}</Notice>}
          {skill || add ? (
            <SkillPage key={skill ?? add} entry={list.find(({ id }) => id === skill)} start={skill ? undefined : add} />
          ) : (
            <>
              <OwnSkills entries={list} />
              <BuiltInSkills ownIds={list.map(({ id }) => id)} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

export function BuiltInSkills({ ownIds }: { ownIds: string[] }): ReactNode {
  const trpc = useTRPC();
  const capabilities = useQuery(trpc.workspace.capabilities.queryOptions());
  const settings = useQuery(
    trpc.skillSettings.get.queryOptions(undefined, { enabled: useActor().role === "admin" }),
  ).data;
  const [settingUp, setSettingUp] = useState<string>();
  const close = (): void => setSettingUp(undefined);
  const chosen = new Map(
    settings && [
      ["web-search", settings.search && SEARCH_ENGINE_NAMES[settings.search.engine]],
      ["image", settings.image && (settings.image.model ?? DEFAULT_IMAGE_MODEL)],
    ],
  );
  return (
    <Section title="Built in" description="Every App may name these.">
      <Loaded query={capabilities}>
        {({ skills }) => (
          <ul className="divide-y rounded-lg border">
            {skills
              .filter(({ id, connect }) => !connect && !ownIds.includes(id))
              .map(({ id, description, tools, notReady }) => (
                <li key={id} aria-label={id} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-3.5 py-3">
                  <div className="min-w-48 flex-1">
                    <p className="flex flex-wrap items-center gap-2">
                      <span className="font-semibold">{id}</span>
                      {tools.map(({ name }) => (
                        <Chip key={name}>{name}</Chip>
                      ))}
                      {notReady && <Badge tone="warning">Not set up</Badge>}
                    </p>
                    <p className="mt-0.5 text-muted">
                      {description} {chosen.get(id) ? `Uses ${chosen.get(id)}.` : !chosen.has(id) && notReady}
                    </p>
                  </div>
                  {chosen.has(id) && (
                    <Button size="sm" onClick={() => setSettingUp(id)}>
                      {notReady ? "Set up" : "Change"}
                    </Button>
                  )}
                </li>
              ))}
          </ul>
        )}
      </Loaded>
      {settings && settingUp === "web-search" && <SearchDialog saved={settings.search} onClose={close} />}
      {settings && settingUp === "image" && <ImageDialog saved={settings.image} onClose={close} />}
    </Section>
  );
}

const ENGINES: Record<SearchSetting["engine"], { blank: SearchSetting; hint: string }> = {
  searxng: {
    blank: { engine: "searxng", base_url: "" },
    hint: "Free, on your own server. Its settings must allow the json format.",
  },
  brave: { blank: { engine: "brave" }, hint: "Get a key at brave.com/search/api." },
  tavily: { blank: { engine: "tavily" }, hint: "Get a key at tavily.com." },
  openai: {
    blank: { engine: "openai", provider: "" },
    hint: "A model searches with your OpenAI key. It is slower, and charged by the search.",
  },
};
const OPTIONS = Object.values(ENGINES).map(({ blank: { engine } }) => ({
  value: engine,
  label: SEARCH_ENGINE_NAMES[engine],
}));

function feeOf(setting: SearchSetting | null): string {
  return setting?.engine === "searxng" ? "" : String(setting?.fee_usd ?? "");
}

function SearchDialog({ saved, onClose }: { saved: SearchSetting | null; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { refresh } = useSkillPages();
  const [setting, setSetting] = useState(saved ?? ENGINES.searxng.blank);
  const [key, setKey] = useState("");
  const [fee, setFee] = useState(feeOf(saved));
  const meta = { inline: true };
  const test = useMutation(trpc.skillSettings.testSearch.mutationOptions({ meta }));
  const save = useMutation(
    trpc.skillSettings.setSearch.mutationOptions({ meta, onSuccess: () => refresh().then(onClose) }),
  );
  const priced = setting.engine === "searxng" ? setting : { ...setting, fee_usd: readFee(fee) };
  const input = { setting: priced, api_key: key.trim() || undefined };
  const error = save.error ?? test.error;

  function change(next: SearchSetting, nextKey = key): void {
    setSetting(next);
    setKey(nextKey);
    test.reset();
    save.reset();
  }

  return (
    <Dialog
      title="Set up web search"
      onClose={onClose}
      onSubmit={() => save.mutate(input)}
      actions={
        <>
          <Button icon={Search} busy={test.isPending} className="mr-auto" onClick={() => test.mutate(input)}>
            Test
          </Button>
          {saved && (
            <Button variant="ghost" onClick={() => save.mutate({ setting: null })}>
              Reset
            </Button>
          )}
        </>
      }
      submit={{ label: "Save", busy: save.isPending }}
    >
      <Labelled label="Service" hint={ENGINES[setting.engine].hint}>
        <Select
          value={setting.engine}
          options={OPTIONS}
          onChange={(engine) => {
            const next = saved?.engine === engine ? saved : ENGINES[engine].blank;
            change(next, "");
            setFee(feeOf(next));
          }}
        />
      </Labelled>
      {setting.engine === "openai" ? (
        <ProviderChoice
          value={setting}
          onChange={(choice) => change({ ...setting, ...choice })}
          usualModel="Automatic"
          error={error}
        />
      ) : setting.engine === "searxng" ? (
        <Labelled label="Address" error={fieldError(error, "setting.base_url")}>
          <Input
            type="url"
            value={setting.base_url}
            placeholder="http://localhost:8888"
            onChange={(event) => change({ ...setting, base_url: event.target.value })}
          />
        </Labelled>
      ) : (
        <Labelled label="API key" hint="Stored encrypted, and never shown again." error={fieldError(error, "api_key")}>
          <Input
            type="password"
            autoComplete="new-password"
            value={key}
            placeholder={saved?.engine === setting.engine ? "Saved. Type to replace it" : undefined}
            onChange={(event) => change(setting, event.target.value)}
          />
        </Labelled>
      )}
      {setting.engine !== "searxng" && (
        <FeeField
          label="Fee for each search"
          hint={
            setting.engine === "openai"
              ? "Leave it empty for OpenAI’s list price. At any other provider, a budget needs it."
              : "Under a budget, no search is made without it. Enter 0 for a free plan."
          }
          text={fee}
          onChange={(text) => {
            setFee(text);
            change(setting);
          }}
          error={error}
        />
      )}
      {test.data && (
        <Notice tone={test.data.results[0] ? "success" : "warning"}>
          {test.data.results[0]
            ? `It works. A search for “weather” found: ${test.data.results[0].title}`
            : "It answered, but found nothing for “weather”."}
        </Notice>
      )}
      <ErrorNotice error={formError(error)} />
    </Dialog>
  );
}

function ImageDialog({ saved, onClose }: { saved: ImageSetting | null; onClose: () => void }): ReactNode {
  const { refresh } = useSkillPages();
  const [setting, setSetting] = useState(saved ?? { provider: "" });
  const [fee, setFee] = useState(String(saved?.fee_usd ?? ""));
  const options = { meta: { inline: true }, onSuccess: () => refresh().then(onClose) };
  const save = useMutation(useTRPC().skillSettings.setImage.mutationOptions(options));
  return (
    <Dialog
      title="Set up images"
      description="Any provider that has OpenAI’s Images API will do."
      onClose={onClose}
      onSubmit={() => save.mutate({ setting: { ...setting, fee_usd: readFee(fee) } })}
      actions={
        saved && (
          <Button variant="ghost" className="mr-auto" onClick={() => save.mutate({ setting: null })}>
            Reset
          </Button>
        )
      }
      submit={{ label: "Save", busy: save.isPending }}
    >
      <ProviderChoice value={setting} onChange={setSetting} usualModel={DEFAULT_IMAGE_MODEL} error={save.error} />
      <FeeField
        label="Fee for each picture"
        hint="It replaces the model’s list price, and adds to a price set under Models. A budget needs one of the three."
        text={fee}
        onChange={(text) => {
          setFee(text);
          save.reset();
        }}
        error={save.error}
      />
      <ErrorNotice error={formError(save.error)} />
    </Dialog>
  );
}

interface ProviderChoiceProps {
  value: ImageSetting;
  onChange: (value: ImageSetting) => void;
  usualModel: string;
  error: unknown;
}

function ProviderChoice({ value, onChange, usualModel, error }: ProviderChoiceProps): ReactNode {
  const providers = useQuery(useTRPC().models.providers.queryOptions()).data;
  const hint =
    providers?.length === 0 ? "There is none yet. Add one under Models first." : "One of those under Models.";
  return (
    <>
      <Labelled label="Provider" hint={hint} error={fieldError(error, "setting.provider")}>
        <Select
          value={value.provider}
          options={(providers ?? []).map(({ id, name }) => ({ value: id, label: name }))}
          onChange={(provider) => onChange({ ...value, provider })}
        />
      </Labelled>
      <Labelled
        label="Model"
        error={fieldError(error, "setting.model")}
        hint="Its tokens cost the price set under Models, or else their list price."
      >
        <Input
          value={value.model ?? ""}
          placeholder={usualModel}
          spellCheck={false}
          onChange={(event) => onChange({ ...value, model: event.target.value.trim() || undefined })}
        />
      </Labelled>
    </>
  );
}

interface FeeFieldProps {
  label: string;
  hint: string;
  text: string;
  onChange: (text: string) => void;
  error: unknown;
}

function FeeField({ label, hint, text, onChange, error }: FeeFieldProps): ReactNode {
  return (
    <Labelled label={label} hint={hint} error={fieldError(error, "setting.fee_usd")}>
      <DollarInput value={text} onChange={onChange} />
    </Labelled>
  );
}

/** What is no amount goes as one that the server refuses, with the reason. */
function readFee(text: string): number | undefined {
  return text.trim() === "" ? undefined : (readDollars(text) ?? -1);
}
