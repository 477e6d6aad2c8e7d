import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { runName, runReference } from "../../shared/run/run-title.ts";
import { useTRPC } from "../api/trpc.ts";
import { useMayControl } from "../share/view-only.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment, Moment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { type Delivery, hostOf, useRefreshWebhooks, type Webhook } from "./use-webhooks.ts";

const REFRESH_MS = 1500;

function DeliveryBadge({ delivery: { status, attempts } }: { delivery: Delivery }): ReactNode {
  if (status === "delivered") return <Badge tone="success">Delivered</Badge>;
  if (status === "failed") return <Badge tone="danger">Not delivered</Badge>;
  return attempts.length > 0 ? <Badge tone="warning">Trying again</Badge> : <Badge tone="info">Sending</Badge>;
}

export function DeliveriesDialog({ webhook, onClose }: { webhook: Webhook; onClose: () => void }): ReactNode {
  const { id, app_id } = webhook;
  const mayControl = useMayControl(webhook);
  const { webhooks } = useTRPC();
  const log = useInfiniteQuery({
    ...webhooks.deliveries.infiniteQueryOptions({ id, limit: 20 }, { getNextPageParam: (page) => page.next_cursor }),
    refetchInterval: REFRESH_MS,
  });
  const options = { meta: { inline: true }, onSuccess: useRefreshWebhooks() };
  const send = useMutation(webhooks.send.mutationOptions(options));
  const sendAll = useMutation(webhooks.sendUndelivered.mutationOptions(options));
  const { data: all } = useQuery(webhooks.list.queryOptions({ app_id }, { refetchInterval: REFRESH_MS }));
  const { undelivered } = all?.find((each) => each.id === id) ?? webhook;
  return (
    <Dialog
      wide
      title={`Deliveries to ${hostOf(webhook)}`}
      description="Those of the last 30 days."
      onClose={onClose}
      actions={
        <>
          {mayControl && (
            <Button icon={Send} className="mr-auto" busy={send.isPending} onClick={() => send.mutate({ id })}>
              Send the last run
            </Button>
          )}
          <Button onClick={onClose}>Done</Button>
        </>
      }
    >
      <ErrorNotice error={send.error ?? sendAll.error} />
      {undelivered > 1 && (
        <Notice
          tone="warning"
          title={`${undelivered} runs have not been delivered`}
          action={
            mayControl && (
              <Button size="sm" busy={sendAll.isPending} onClick={() => sendAll.mutate({ id })}>
                Send them all now
              </Button>
            )
          }
        />
      )}
      <Loaded query={log}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <p className="rounded-lg border px-3.5 py-6 text-center text-muted">Nothing has been sent yet.</p>
          ) : (
            <ul className="divide-y rounded-lg border">
              {pages
                .flatMap(({ items }) => items)
                .map((delivery) => (
                  <DeliveryRow
                    key={delivery.id}
                    appId={app_id}
                    delivery={delivery}
                    onResend={mayControl ? () => send.mutate({ id, execution_id: delivery.execution_id }) : undefined}
                  />
                ))}
            </ul>
          )
        }
      </Loaded>
      {log.hasNextPage && (
        <Button busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show earlier ones
        </Button>
      )}
    </Dialog>
  );
}

export function WebhookBadge({ webhook: { url, enabled, last_delivery: last } }: { webhook: Webhook }): ReactNode {
  if (!url) return <Badge tone="warning">Address missing</Badge>;
  if (enabled) return last && <DeliveryBadge delivery={last} />;
  return last?.attempts.at(-1)?.status === 410 ? (
    <Badge tone="warning">Paused by its receiver</Badge>
  ) : (
    <Badge>Paused</Badge>
  );
}

function DeliveryRow({
  appId,
  delivery,
  onResend,
}: {
  appId: string;
  delivery: Delivery;
  onResend: (() => void) | undefined;
}): ReactNode {
  const {
    id,
    execution_id: runId,
    run_title: title,
    by_hand,
    is_latest,
    event,
    status,
    attempts,
    next_attempt_at,
    created_at,
  } = delivery;
  return (
    <li className="flex flex-col gap-1.5 px-3.5 py-2.5">
      <div className="flex min-h-6.5 flex-wrap items-center gap-3">
        <DeliveryBadge delivery={delivery} />
        <Link to="/apps/$appId/runs/$runId" params={{ appId, runId }} className="link min-w-0 flex-1 truncate">
          <bdi>{runName({ id: runId, title })}</bdi>
        </Link>
        <Moment at={created_at} />
        {onResend && is_latest && attempts.length > 0 && (
          <Button size="sm" onClick={onResend}>
            {status === "pending" ? "Try now" : "Send again"}
          </Button>
        )}
      </div>
      <p className="wrap-anywhere text-muted text-sm">
        {joinFacts(`Run ${runReference(runId)} ${event}`, by_hand && "sent by hand", !is_latest && "sent again later")}{" "}
        · <span className="font-mono">{id}</span>
      </p>
      <ol aria-label="Attempts" className="flex flex-col gap-0.5 text-muted text-sm">
        {attempts.map((attempt, index) => (
          <li key={attempt.at} className="wrap-anywhere">
            Attempt {index + 1}
            {attempt.by_hand && " (by hand)"}, {describeMoment(attempt.at)}:{" "}
            {attempt.status !== null && <span className="mr-1.5 font-medium text-ink">{attempt.status}</span>}
            {attempt.detail}
          </li>
        ))}
        {next_attempt_at && attempts.length > 0 && <li>The next one is {describeMoment(next_attempt_at)}.</li>}
      </ol>
    </li>
  );
}
