import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Ellipsis, KeyRound, Pause, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Section } from "../ui/section.tsx";
import { DeliveriesDialog, WebhookBadge } from "./deliveries-dialog.tsx";
import { SecretDialog } from "./secret-dialog.tsx";
import { EVENT_WORDS, hostOf, useRefreshWebhooks, type Webhook } from "./use-webhooks.ts";
import { WebhookDialog } from "./webhook-dialog.tsx";

/** The server does not announce deliveries, so the list asks, and more often while one is on its way. */
function refreshMs(webhooks: Webhook[] = []): number {
  return webhooks.some(({ last_delivery }) => last_delivery?.attempts.length === 0) ? 1500 : 15_000;
}

export function OutgoingWebhooks(): ReactNode {
  const app = useApp();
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
      description="Tell another service, or another App, when one of your runs ends. Only you see these."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a webhook
        </Button>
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
            <p className="rounded-xl border px-4 py-3 text-muted">You have none for this App.</p>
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
  const { id, enabled, events, schedule_id, last_delivery: last } = webhook;
  const { webhooks, schedules } = useTRPC();
  const onSuccess = useRefreshWebhooks();
  const [open, setOpen] = useState<"edit" | keyof typeof QUESTIONS>();
  const close = (): void => setOpen(undefined);
  const update = useMutation(webhooks.update.mutationOptions({ onSuccess }));
  const remove = useMutation(webhooks.delete.mutationOptions({ onSuccess }));
  const replace = useMutation(webhooks.replaceSecret.mutationOptions({ onSuccess: close }));
  const schedule = useQuery(schedules.get.queryOptions(schedule_id ? { id: schedule_id } : skipToken)).data;
  const subject = schedule ? `a run of “${schedule.name || schedule.description}”` : "a run";
  const endings = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    events.map((event) => EVENT_WORDS[event]),
  );
  return (
    <li className="flex flex-wrap items-center gap-x-2 gap-y-2 px-4 py-3">
      <div className="wrap-anywhere min-w-0 flex-1 basis-48">
        <div className="flex items-center gap-2 font-medium">
          {webhook.url ? hostOf(webhook) : "Webhook"}
          <WebhookBadge webhook={webhook} />
        </div>
        <div className="text-muted">
          {joinFacts(
            `When ${subject} ${events.length === 3 ? "ends" : endings}`,
            last && `last ${describeMoment(last.created_at)}`,
          )}
        </div>
      </div>
      {!webhook.url && <Button onClick={() => setOpen("edit")}>Enter the address</Button>}
      <Button onClick={onShowLog}>Deliveries</Button>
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
          "separator",
          { label: "Delete", icon: Trash2, danger: true, onSelect: () => setOpen("delete") },
        ]}
      />
      {open === "edit" && <WebhookDialog saved={webhook} onClose={close} />}
      {open && open !== "edit" && (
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
