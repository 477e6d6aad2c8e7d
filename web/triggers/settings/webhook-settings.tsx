import { useMutation } from "@tanstack/react-query";
import { KeyRound, MousePointerClick } from "lucide-react";
import { nanoid } from "nanoid";
import { type ReactNode, use, useState } from "react";
import { fieldName } from "../../../shared/app/field.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { mustBeTicked } from "../../../shared/fields/boolean.ts";
import type { TriggerReply } from "../../../shared/triggers/trigger.ts";
import {
  HOOK_METHODS,
  SCHEME_NAMES,
  SCHEMES,
  type Scheme,
  usualWaitSeconds,
  type WebhookConfig,
  webhookConfigSchema,
} from "../../../shared/triggers/webhook.ts";
import { useRunningApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { NumberInput } from "../../editor/panels/controls/number-input.tsx";
import { WordList } from "../../editor/panels/controls/pill.tsx";
import { Hint } from "../../editor/panels/layout/block.tsx";
import { orNothing } from "../../editor/panels/use-edit.ts";
import { Chip } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { CopyField } from "../../ui/copy-field.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { useJustSavedSecret } from "../use-trigger-edits.ts";
import { useRefreshTriggers, useTriggers } from "../use-triggers.ts";
import { errorAt, More, type SettingsProps, TriggerOwner } from "./controls.tsx";

type Sender = Scheme | "any" | "plain";

const SENDERS: { value: Sender; label: string }[] = [
  { value: "any", label: "Anyone who has the address" },
  ...SCHEMES.map((value) => ({ value, label: SCHEME_NAMES[value] })),
  { value: "plain", label: "Another App or a web form, by field id" },
];

const STEPS: Partial<Record<Sender, string[]>> = {
  github: [
    "In the repository, open Settings → Webhooks → Add webhook.",
    "Paste the address as the Payload URL, and choose application/json.",
    "Paste the secret, once it is saved here, and choose the events to send, such as Issues.",
  ],
  stripe: [
    "In Stripe’s Workbench, open Webhooks and add a destination.",
    "Choose the events, then Webhook endpoint, and paste the address.",
    "Reveal its signing secret, paste that below, and save.",
  ],
  slack: [
    "In your Slack app’s Basic Information, copy the Signing Secret. Paste it below, and save.",
    "With Socket Mode off, open Event Subscriptions, turn on Enable Events, and paste the address as the Request URL.",
    "Subscribe to the events and save. Reinstall the app if Slack asks, and invite it to your channels.",
    "For a command instead, create one under Slash Commands with that Request URL, and choose its answer below.",
  ],
};

/** With these the secret is ours to choose. */
const GENERATED: readonly Sender[] = ["github", "header"];

const MAPPED = { plain: undefined, ignore_unknown_keys: undefined };

const generateSecret = (): string => nanoid(40);

interface WebhookSettingsProps extends SettingsProps<WebhookConfig> {
  saved: Extract<TriggerReply, { kind: "webhook" }> | undefined;
}

export function WebhookSettings({ saved, ...props }: WebhookSettingsProps): ReactNode {
  const { config, onChange, issues } = props;
  const sender = config.plain ? "plain" : (config.verify?.scheme ?? "any");
  const owner = use(TriggerOwner);
  const hasOtherPlain = useTriggers(useRunningApp().id).data?.some(
    (other) => other.belongs_to === owner && other.kind === "webhook" && other.config.plain && other.id !== saved?.id,
  );

  function choose(next: Sender): void {
    if (next === "plain") {
      onChange({
        plain: true,
        verify: undefined,
        key: undefined,
        methods: undefined,
        lists: undefined,
        reply: undefined,
      });
      return;
    }
    const secret = GENERATED.includes(next) ? generateSecret() : undefined;
    const before = saved?.config.verify;
    const verify = next === "any" ? undefined : next === before?.scheme ? before : { scheme: next, secret };
    onChange({ ...MAPPED, verify });
  }

  return (
    <>
      <Labelled
        label="Who sends it"
        error={errorAt(issues, "plain")}
        hint={
          config.verify ? "A call without the right secret is refused." : "Keep the address as you would a password."
        }
      >
        <Select
          value={sender}
          options={SENDERS.filter(({ value }) => value !== "plain" || !hasOtherPlain)}
          onChange={choose}
        />
      </Labelled>
      {saved?.config.plain && !config.plain && (
        <Notice tone="warning">
          The address stays, but its callers are no longer answered with the run, and a call that does not fit the form
          is kept instead of refused.
        </Notice>
      )}
      {saved && (
        <>
          {STEPS[sender] && (
            <ol aria-label="How to set it up" className="list-decimal space-y-0.5 pl-4.5 text-muted text-sm">
              {STEPS[sender].map((step) => (
                <li key={step}>{step}</li>
              ))}
            </ol>
          )}
          <Address trigger={saved} />
          {config.verify && (
            <Secret
              saved={saved}
              verify={config.verify}
              error={errorAt(issues, "verify")}
              onChange={(verify) => onChange({ verify })}
            />
          )}
          {config.plain ? <PlainSettings {...props} /> : <MappedSettings {...props} />}
        </>
      )}
    </>
  );
}

const LOCAL_HOST = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

function Address({ trigger: { id, url } }: { trigger: TriggerReply }): ReactNode {
  const refresh = useRefreshTriggers();
  const [isAsking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  const replace = useMutation(
    useTRPC().triggers.replaceAddress.mutationOptions({ onSuccess: () => refresh().then(close) }),
  );
  const mayRun = useRunningApp().can.run;
  const ask = (
    <button type="button" aria-label="Replace the address" className="link" onClick={() => setAsking(true)}>
      Replace
    </button>
  );
  return (
    <>
      <Labelled label="Address" aside={ask}>
        {url ? (
          <CopyField label="Address" text={url} />
        ) : (
          <Notice>
            {mayRun
              ? "Its address still works, but was not restored from the backup, so it cannot be shown. To have one to copy, replace it."
              : "Its address starts the App, so only those who may run the App see it."}
          </Notice>
        )}
      </Labelled>
      {LOCAL_HOST.test(URL.parse(url ?? "")?.hostname ?? "") && (
        <Notice className="-mt-1.5 text-sm">
          Only this computer can reach that address. For a service outside, give the server a public one, such as a
          tunnel’s, in STAGECRAFT_URL.
        </Notice>
      )}
      {isAsking && (
        <Dialog
          title="Replace this address?"
          description="Whatever calls it stops working at once, and so do the links that it gave out."
          onClose={close}
          onSubmit={() => replace.mutate({ id })}
          submit={{ label: "Replace", variant: "danger", busy: replace.isPending, cancelLabel: "Keep it" }}
        />
      )}
    </>
  );
}

type Verify = NonNullable<WebhookConfig["verify"]>;

interface SecretProps {
  saved: NonNullable<WebhookSettingsProps["saved"]>;
  verify: Verify;
  error: string | undefined;
  onChange: (verify: Verify) => void;
}

function Secret({ saved, verify, error, onChange }: SecretProps): ReactNode {
  const isSaved = saved.has_secret && saved.config.verify?.scheme === verify.scheme;
  const justSaved = useJustSavedSecret(saved.id);
  const [isOwn, setOwn] = useState(false);
  const canGenerate = GENERATED.includes(verify.scheme);
  const shown = canGenerate && !isOwn ? (verify.secret ?? (isSaved ? justSaved : undefined)) : undefined;

  function swap(): void {
    setOwn(Boolean(shown));
    onChange({ ...verify, secret: shown ? undefined : generateSecret() });
  }

  function type(secret: string): void {
    setOwn(true);
    onChange({ ...verify, secret: orNothing(secret) });
  }

  const hint = shown
    ? `${verify.secret ? "It works once you save. " : ""}Copy it now: it is not shown again.`
    : !isSaved && !verify.secret && !error && "It cannot be turned on without one.";
  const isUnchosen = canGenerate && !isSaved && !isOwn && !shown;
  const aside = canGenerate && (
    <button type="button" className="link" onClick={isUnchosen ? () => setOwn(true) : swap}>
      {shown || isUnchosen ? "Use my own" : isSaved ? "Generate another" : "Generate one"}
    </button>
  );
  return (
    <>
      <Labelled label={canGenerate ? "Secret" : "Signing secret"} aside={aside} hint={hint} error={error}>
        {shown ? (
          <CopyField label="Secret" text={shown} />
        ) : isUnchosen ? (
          <Button icon={KeyRound} className="self-start" onClick={swap}>
            Generate a secret
          </Button>
        ) : (
          <Input
            type="password"
            autoComplete="new-password"
            placeholder={isSaved ? "Saved. Paste another to replace it" : "Paste it here"}
            value={verify.secret ?? ""}
            onChange={({ target }) => type(target.value)}
          />
        )}
      </Labelled>
      {verify.scheme === "header" && (
        <Labelled label="The header that holds it">
          <Input
            placeholder="Authorization"
            spellCheck={false}
            value={verify.header ?? ""}
            onChange={({ target }) => onChange({ ...verify, header: orNothing(target.value.trim()) })}
          />
        </Labelled>
      )}
    </>
  );
}

function PlainSettings({ config, onChange }: SettingsProps<WebhookConfig>): ReactNode {
  const fields = useRunningApp().input_schema;
  return (
    <>
      <div className="flex flex-col gap-1">
        <Hint>
          {fields.length > 0
            ? "POST JSON or a form, with these keys:"
            : "POST to it with no body, since the form is empty."}
        </Hint>
        <ul className="flex flex-col gap-1 empty:hidden">
          {fields.map((field) => (
            <li key={field.uid}>
              <Chip className="mr-2">{field.id}</Chip>
              {joinFacts(
                fieldName(field),
                field.type === "file" && "the file, or a link to it",
                mustBeTicked(field) ? "must be yes" : field.required && "required",
              )}
            </li>
          ))}
        </ul>
      </div>
      <Switch
        label="Ignore keys that name no field"
        hint="For a service that sends more than the form asks for. Otherwise such a call is refused."
        checked={config.ignore_unknown_keys === true}
        onChange={(ignore_unknown_keys) => onChange({ ignore_unknown_keys })}
      />
      <Button size="sm" icon={MousePointerClick} className="self-start" onClick={() => onChange(MAPPED)}>
        Map its events by clicking instead
      </Button>
    </>
  );
}

const REPLY = webhookConfigSchema.shape.reply.unwrap().shape;

function MappedSettings({ config, onChange, issues }: SettingsProps<WebhookConfig>): ReactNode {
  const app = useRunningApp();
  const { reply, verify, key = "", methods = HOOK_METHODS, lists = [] } = config;
  const artifacts = app.stages.flatMap((stage) =>
    outputsOf(app, stage).map(({ id, title }) => ({
      value: `${stage.id}.${id}`,
      label: `With ${stageName({ id, name: title })} from ${stageName(stage)}`,
    })),
  );
  function allow(method: (typeof HOOK_METHODS)[number], isAllowed: boolean): void {
    const next = HOOK_METHODS.filter((each) => (each === method ? isAllowed : methods.includes(each)));
    onChange({ methods: next.length === HOOK_METHODS.length ? undefined : next });
  }
  return (
    <>
      <Labelled
        label="Answer the caller"
        error={errorAt(issues, "reply")}
        hint={reply && "If the run takes longer than it waits, the answer is 202 with the run’s address."}
      >
        <Select
          value={reply?.from ?? ""}
          placeholder={reply?.from}
          options={[{ value: "", label: "At once, that the event has arrived" }, ...artifacts]}
          onChange={(from) => onChange({ reply: from ? { ...reply, from } : undefined })}
        />
      </Labelled>
      {reply && (
        <div className="grid grid-cols-2 gap-3">
          <Labelled label="With the status">
            <NumberInput
              value={reply.status}
              schema={REPLY.status}
              placeholder="200"
              onChange={(status) => onChange({ reply: { ...reply, status } })}
            />
          </Labelled>
          <Labelled label="Seconds to wait">
            <NumberInput
              value={reply.wait_seconds}
              schema={REPLY.wait_seconds}
              placeholder={String(usualWaitSeconds(verify?.scheme))}
              onChange={(wait_seconds) => onChange({ reply: { ...reply, wait_seconds } })}
            />
          </Labelled>
        </div>
      )}
      <More isNeeded={key !== "" || ["key", "methods", "lists"].some((each) => errorAt(issues, each))}>
        <Labelled
          label="What identifies an event"
          error={errorAt(issues, "key")}
          hint="A call with the same value as an earlier one is a repeat, and starts no second run."
        >
          <TemplateBox
            value={key}
            placeholder={
              verify && verify.scheme !== "header" ? "The sender’s own id for it" : "Its Idempotency-Key header, if any"
            }
            onChange={(text) => onChange({ key: orNothing(text) })}
          />
        </Labelled>
        <fieldset className="flex flex-wrap gap-x-3.5 gap-y-1.5 text-sm">
          <legend className="mb-1.5 font-semibold">Methods that it takes</legend>
          {HOOK_METHODS.map((method) => (
            <Checkbox
              key={method}
              label={method}
              checked={methods.includes(method)}
              disabled={methods.length === 1 && methods.includes(method)}
              onChange={(isAllowed) => allow(method, isAllowed)}
            />
          ))}
        </fieldset>
        <fieldset className="min-w-0">
          <legend className="mb-1.5 font-semibold text-sm">In XML, elements that are always lists</legend>
          <WordList
            addLabel="Add an element’s name"
            words={lists}
            onChange={(next) => onChange({ lists: orNothing(next) })}
          />
        </fieldset>
      </More>
    </>
  );
}
