import { useMutation } from "@tanstack/react-query";
import { Braces, Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Json, stringifyJson } from "../../shared/json.ts";
import { type BodyTemplate, bodyNames, type WebhookEvent, webhookEventSchema } from "../../shared/webhooks.ts";
import { useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Menu } from "../ui/menu.tsx";
import { Switch } from "../ui/switch.tsx";
import { SecretDialog } from "./secret-dialog.tsx";
import { EVENT_WORDS, useRefreshWebhooks, type Webhook } from "./use-webhooks.ts";

export function WebhookDialog({ saved, onClose }: { saved?: Webhook; onClose: () => void }): ReactNode {
  const app = useApp();
  const { webhooks } = useTRPCClient();
  const refresh = useRefreshWebhooks();
  const [url, setUrl] = useState(saved?.url ?? "");
  const [events, setEvents] = useState<WebhookEvent[]>(saved?.events ?? ["completed"]);
  const [hasBody, setHasBody] = useState(Boolean(saved?.body));
  const [rows, setRows] = useState(() => rowsOf(saved?.body ?? { "": "" }));
  const save = useMutation({
    meta: { inline: true },
    async mutationFn() {
      const edit = { url: url.trim(), events, body: hasBody ? bodyOf(rows) : null };
      const { secret } = await (saved
        ? webhooks.update.mutate({ id: saved.id, ...edit })
        : webhooks.create.mutate({ app_id: app.id, ...edit }));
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
      <Labelled label="Address" error={urlError} hint="To start another App, paste its incoming webhook’s address.">
        <Input type="url" placeholder="https://" value={url} onChange={({ target }) => setUrl(target.value)} />
      </Labelled>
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
  const names = bodyNames(useApp());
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
