import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Braces, Ellipsis, KeyRound, Pause, Pencil, Play, Plus, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Json, stringifyJson } from "../../shared/json.ts";
import type { BelongsTo } from "../../shared/team/automation.ts";
import { type BodyTemplate, bodyNames, type WebhookEvent, webhookEventSchema } from "../../shared/webhooks.ts";
import { useRunningApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { useVariables } from "../api/use-variables.ts";
import { BelongsToChoice, HAND_OVER, HandOverDialog, mayActForApp } from "../share/belonging.tsx";
import { BelongsBadge } from "../share/belongs-badge.tsx";
import { useMayControl } from "../share/view-only.tsx";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Section } from "../ui/section.tsx";
import { Switch } from "../ui/switch.tsx";
import { DeliveriesDialog, WebhookBadge } from "./deliveries-dialog.tsx";
import { SecretDialog } from "./secret-dialog.tsx";
import { EVENT_WORDS, hostOf, useRefreshWebhooks, type Webhook } from "./use-webhooks.ts";

/** The server does not announce deliveries, so the list asks, and more often while one is on its way. */
function refreshMs(webhooks: Webhook[] = []): number {
  return webhooks.some(({ last_delivery }) => last_delivery?.attempts.length === 0) ? 1500 : 15_000;
}

export function OutgoingWebhooks(): ReactNode {
  const app = useRunningApp();
  const webhooks = useQuery(
    useTRPC().webhooks.list.queryOptions({ app_id: app.id }, { refetchInterval: ({ state }) => refreshMs(state.data) }),
  );
  const { deliveries } = useSearch({ from: "/workspace/apps/$appId/settings" });
  const navigate = useNavigate({ from: "/apps/$appId/settings" });
  const [adding, setAdding] = useState(false);
  const logged = webhooks.data?.find(({ id }) => id === deliveries);
  const showLog = (id: string | undefined): void => void navigate({ search: { deliveries: id }, resetScroll: false });
  return (
    <Section
      title="Outgoing webhooks"
      description={
        app.can.edit
          ? "Tell another service, or another App, when a run ends. A webhook sends only the runs of its owner, which is you or the App."
          : "Tell another service, or another App, when one of your runs ends. Only you see these."
      }
      action={
        app.can.run && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add a webhook
          </Button>
        )
      }
    >
      <Loaded query={webhooks}>
        {(list) =>
          list.length > 0 ? (
            <ul className="divide-y rounded-xl border">
              {list.map((webhook) => (
                <WebhookRow key={webhook.id} webhook={webhook} onShowLog={() => showLog(webhook.id)} />
              ))}
            </ul>
          ) : (
            <p className="rounded-xl border px-4 py-3 text-muted">
              {app.can.edit ? "There are none yet." : "You have none for this App."}
            </p>
          )
        }
      </Loaded>
      {adding && <WebhookDialog onClose={() => setAdding(false)} />}
      {logged && <DeliveriesDialog webhook={logged} onClose={() => showLog(undefined)} />}
    </Section>
  );
}

const QUESTIONS = {
  delete: {
    verb: "Delete the webhook",
    description: "Its deliveries go with it, and the links that it sent stop working.",
  },
  secret: { verb: "Replace the secret", description: "A receiver that checks signatures will need the new one." },
};

function WebhookRow({ webhook, onShowLog }: { webhook: Webhook; onShowLog: () => void }): ReactNode {
  const { id, enabled, events, schedule_id, belongs_to, last_delivery: last } = webhook;
  const app = useRunningApp();
  const mayControl = useMayControl(webhook);
  const { webhooks, schedules } = useTRPC();
  const onSuccess = useRefreshWebhooks();
  const [open, setOpen] = useState<"edit" | "handOver" | keyof typeof QUESTIONS>();
  const close = (): void => setOpen(undefined);
  const update = useMutation(webhooks.update.mutationOptions({ onSuccess }));
  const remove = useMutation(webhooks.delete.mutationOptions({ onSuccess }));
  const replace = useMutation(webhooks.replaceSecret.mutationOptions({ onSuccess: close }));
  const schedule = useQuery(schedules.get.queryOptions(schedule_id ? { id: schedule_id } : skipToken)).data;
  const subject = schedule
    ? `a run of “${schedule.name || schedule.description}”`
    : belongs_to === "app"
      ? "one of the App’s own runs"
      : "a run of yours";
  const endings = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    events.map((event) => EVENT_WORDS[event]),
  );
  return (
    <li className="flex flex-wrap items-center gap-x-2 gap-y-2 px-4 py-3">
      <div className="wrap-anywhere min-w-0 flex-1 basis-48">
        <div className="flex items-center gap-2 font-medium">
          {webhook.url ? hostOf(webhook) : "Webhook"}
          {app.can.edit && <BelongsBadge to={belongs_to} />}
          <WebhookBadge webhook={webhook} />
        </div>
        <div className="text-muted">
          {joinFacts(
            `When ${subject} ${events.length === 3 ? "ends" : endings}`,
            last && `last ${describeMoment(last.created_at)}`,
          )}
        </div>
      </div>
      {mayControl && !webhook.url && <Button onClick={() => setOpen("edit")}>Enter the address</Button>}
      <Button onClick={onShowLog}>Deliveries</Button>
      {mayControl && (
        <Menu
          trigger={<IconButton icon={Ellipsis} label={`More for the webhook to ${hostOf(webhook)}`} />}
          items={[
            { label: "Edit", icon: Pencil, onSelect: () => setOpen("edit") },
            {
              label: enabled ? "Pause" : "Resume",
              icon: enabled ? Pause : Play,
              onSelect: () => update.mutate({ id, enabled: !enabled }),
            },
            { label: "Replace the secret", icon: KeyRound, onSelect: () => setOpen("secret") },
            ...(mayActForApp(app) && !schedule_id
              ? [{ ...HAND_OVER[belongs_to], onSelect: () => setOpen("handOver") }]
              : []),
            "separator",
            { label: "Delete", icon: Trash2, danger: true, onSelect: () => setOpen("delete") },
          ]}
        />
      )}
      {open === "edit" && <WebhookDialog saved={webhook} onClose={close} />}
      {open === "handOver" && <HandOver webhook={webhook} onClose={close} />}
      {(open === "delete" || open === "secret") && (
        <Dialog
          title={`${QUESTIONS[open].verb}?`}
          description={QUESTIONS[open].description}
          onClose={close}
          onSubmit={() => (open === "delete" ? remove : replace).mutate({ id })}
          submit={{
            label: QUESTIONS[open].verb,
            variant: "danger",
            busy: remove.isPending || replace.isPending,
            cancelLabel: "Keep it",
          }}
        />
      )}
      {replace.data && <SecretDialog secret={replace.data.secret} onClose={replace.reset} />}
    </li>
  );
}

const SENDS: Record<BelongsTo, string> = {
  app: "It sends the runs of the App’s own schedules and triggers, not those from the Run tab. All its editors see it.",
  me: "It sends the runs that you start, and those of your own schedules and triggers. Nobody else sees it.",
};

const HAND_OVER_NOTES = {
  app: [
    "It then sends the runs of the App’s own schedules and triggers, and no longer yours.",
    "Its address and its secret stay. Its deliveries so far stay yours alone.",
  ],
  me: ["It then sends your own runs to this address, and no longer the App’s.", "Its address and its secret stay."],
};

function HandOver({ webhook, onClose }: { webhook: Webhook; onClose: () => void }): ReactNode {
  const [{ id, app_id, belongs_to, revision }] = useState(webhook);
  const { webhooks } = useTRPCClient();
  const change = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      webhooks.update.mutate({ id, belongs_to: belongs_to === "me" ? "app" : "me", expected_revision: revision }),
    onSettled: useRefreshWebhooks(),
    onSuccess: onClose,
  });
  return (
    <HandOverDialog
      name={`the webhook to ${hostOf(webhook)}`}
      from={belongs_to}
      subject={{ app_id }}
      shows="its whole address and its body"
      notes={HAND_OVER_NOTES}
      startsRuns={false}
      change={change}
      onClose={onClose}
    />
  );
}

function WebhookDialog({ saved, onClose }: { saved?: Webhook; onClose: () => void }): ReactNode {
  const app = useRunningApp();
  const { webhooks } = useTRPCClient();
  const refresh = useRefreshWebhooks();
  const [url, setUrl] = useState(saved?.url ?? "");
  const [events, setEvents] = useState<WebhookEvent[]>(saved?.events ?? ["completed"]);
  const [hasBody, setHasBody] = useState(Boolean(saved?.body));
  const [rows, setRows] = useState(() => rowsOf(saved?.body ?? { "": "" }));
  const [expected_revision] = useState(saved?.revision);
  const mayChoose = !saved && mayActForApp(app);
  const [chosen, choose] = useState<BelongsTo>();
  const starters = useQuery(
    useTRPC().runs.starters.queryOptions({ app_id: app.id }, { enabled: mayChoose, staleTime: 0 }),
  );
  const has = (owner: BelongsTo): boolean | undefined => starters.data?.some((each) => each.belongs_to === owner);
  // Where all that starts the App is the person's own, a webhook of the App's would never be called.
  const belongs_to = chosen ?? (mayChoose && (has("app") || !has("me")) ? "app" : "me");
  const caution =
    has("app") === false
      ? "The App has no schedule or trigger of its own yet, so there is nothing to send until it has."
      : undefined;
  const save = useMutation({
    meta: { inline: true },
    onError: refresh,
    async mutationFn() {
      const edit = { url: url.trim(), events, body: hasBody ? bodyOf(rows) : null };
      const { secret } = await (saved
        ? webhooks.update.mutate({ id: saved.id, expected_revision, ...edit })
        : webhooks.create.mutate({ app_id: app.id, belongs_to, ...edit }));
      await refresh();
      if (!secret) onClose();
      return secret;
    },
  });
  const urlError = refusalOf(save.error)?.issues.find(({ path }) => path.endsWith("url"))?.message;

  if (save.data) return <SecretDialog secret={save.data} onClose={onClose} />;
  return (
    <Dialog
      wide
      title={saved ? "Edit the webhook" : "Add a webhook"}
      description="It is signed, and tried again for about 18 hours. Test runs and dry runs send nothing."
      onClose={onClose}
      onSubmit={() => save.isPending || save.mutate()}
      submit={{ label: saved ? "Save" : "Add webhook", busy: save.isPending }}
    >
      <Labelled label="Address" error={urlError} hint="To start another App, paste the address of its webhook trigger.">
        <Input type="url" placeholder="https://" value={url} onChange={({ target }) => setUrl(target.value)} />
      </Labelled>
      {mayChoose && <BelongsToChoice value={belongs_to} onChange={choose} hints={SENDS} caution={caution} />}
      <fieldset className="flex flex-wrap gap-x-5 gap-y-2">
        <legend className="mb-1.5 font-semibold text-sm">Send when a run</legend>
        {webhookEventSchema.options.map((event) => (
          <Checkbox
            key={event}
            label={EVENT_WORDS[event]}
            checked={events.includes(event)}
            onChange={(on) =>
              setEvents(webhookEventSchema.options.filter((each) => (each === event ? on : events.includes(each))))
            }
          />
        ))}
      </fieldset>
      <Switch
        label="Choose what the body holds"
        hint={
          hasBody
            ? "For another App, each key is the id of one of its fields. A file field takes a link."
            : "Otherwise it describes the run, with a link to each result."
        }
        checked={hasBody}
        onChange={setHasBody}
      />
      {hasBody && <BodyEditor rows={rows} onChange={setRows} />}
      <ErrorNotice error={urlError ? null : save.error} />
    </Dialog>
  );
}

interface BodyRow {
  id: number;
  key: string;
  value: Json;
}

function rowsOf(body: BodyTemplate): BodyRow[] {
  return Object.entries(body).map(([key, value], id) => ({ id, key, value }));
}

/** Throws where a value would otherwise be lost. */
function bodyOf(rows: BodyRow[]): BodyTemplate {
  const entries = rows.filter(({ key, value }) => key || value).map(({ key, value }) => [key.trim(), value] as const);
  const keys = entries.map(([key]) => key);
  const twice = keys.find((key, index) => keys.indexOf(key) !== index);
  if (keys.includes("")) throw new Error("Give each value of the body a key.");
  if (twice) throw new Error(`The body has the key “${twice}” twice.`);
  return Object.fromEntries(entries);
}

/** A value that is not text came over REST. It is shown, and kept as it is. */
function BodyEditor({ rows, onChange }: { rows: BodyRow[]; onChange: (rows: BodyRow[]) => void }): ReactNode {
  const names = bodyNames(useRunningApp(), useVariables());
  const add = (): void => onChange([...rows, { id: Math.max(0, ...rows.map(({ id }) => id)) + 1, key: "", value: "" }]);
  return (
    <div className="flex flex-col gap-2">
      {rows.map((row, index) => {
        const { id, key, value } = row;
        const set = (changes: Partial<BodyRow>): void => onChange(rows.with(index, { ...row, ...changes }));
        const isText = typeof value === "string";
        const insert = (name: string): void =>
          set({ key: key || name.split(".").at(-1), value: `${value}{{${name}}}` });
        return (
          <div key={id} className="grid grid-cols-[minmax(0,1fr)_minmax(0,2fr)_auto_auto] items-center gap-1.5">
            <Input
              aria-label={`Key ${index + 1}`}
              placeholder="Key"
              className="font-mono text-sm"
              value={key}
              onChange={({ target }) => set({ key: target.value })}
            />
            <Input
              aria-label={`Value ${index + 1}`}
              placeholder="Text, or something from the run"
              className="font-mono text-sm"
              readOnly={!isText}
              value={isText ? value : stringifyJson(value)}
              onChange={({ target }) => set({ value: target.value })}
            />
            <Menu
              trigger={
                <Button icon={Braces} disabled={!isText} aria-label={`Insert into value ${index + 1}`}>
                  Insert
                </Button>
              }
              items={names.map(({ name, label }) => ({ label, onSelect: () => insert(name) }))}
            />
            <IconButton icon={X} label={`Remove key ${index + 1}`} onClick={() => onChange(rows.toSpliced(index, 1))} />
          </div>
        );
      })}
      <Button size="sm" variant="ghost" icon={Plus} className="self-start" onClick={add}>
        Add a key
      </Button>
    </div>
  );
}
