import { useQueryClient } from "@tanstack/react-query";
import type { WebhookEvent } from "../../shared/webhooks.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";

export type Webhook = Outputs["webhooks"]["list"][number];
export type Delivery = NonNullable<Webhook["last_delivery"]>;

export const EVENT_WORDS: Record<WebhookEvent, string> = {
  completed: "completes",
  failed: "fails",
  cancelled: "is cancelled",
};

/** The rest of an address may be the receiver's secret, so a list shows only its host. */
export function hostOf({ url }: Webhook): string {
  return url ? new URL(url).host : "an unknown address";
}

export function useRefreshWebhooks(): () => Promise<void> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return () => queryClient.invalidateQueries(trpc.webhooks.pathFilter());
}
