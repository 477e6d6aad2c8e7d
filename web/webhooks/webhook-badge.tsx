import type { ReactNode } from "react";
import { Badge } from "../ui/badge.tsx";
import { DeliveryBadge } from "./deliveries-dialog.tsx";
import type { Webhook } from "./use-webhooks.ts";

export function WebhookBadge({ webhook: { url, enabled, last_delivery: last } }: { webhook: Webhook }): ReactNode {
  if (!url) return <Badge tone="warning">Address missing</Badge>;
  if (enabled) return last && <DeliveryBadge delivery={last} />;
  return last?.attempts.at(-1)?.status === 410 ? (
    <Badge tone="warning">Paused by its receiver</Badge>
  ) : (
    <Badge>Paused</Badge>
  );
}
