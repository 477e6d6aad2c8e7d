import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Ellipsis, KeyRound, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { SecretDialog } from "./secret-dialog.tsx";
import { EVENT_WORDS, hostOf, useRefreshWebhooks, type Webhook } from "./use-webhooks.ts";
import { WebhookBadge } from "./webhook-badge.tsx";
import { WebhookDialog } from "./webhook-dialog.tsx";

const QUESTIONS = {
  delete: {
    verb: "Delete the webhook",
    description: "Its deliveries go with it, and the links that it sent stop working.",
  },
  secret: { verb: "Replace the secret", description: "A receiver that checks signatures will need the new one." },
};

export function WebhookRow({ webhook, onShowLog }: { webhook: Webhook; onShowLog: () => void }): ReactNode {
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
          actions={
            <>
              <Button onClick={close}>Keep it</Button>
              <Button type="submit" variant="danger" busy={remove.isPending || replace.isPending}>
                {QUESTIONS[open].verb}
              </Button>
            </>
          }
        />
      )}
      {replace.data && <SecretDialog secret={replace.data.secret} onClose={replace.reset} />}
    </li>
  );
}
