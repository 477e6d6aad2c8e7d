// Apart from the schemas, which the canvas would otherwise load to draw a card.

export const TRIGGER_KINDS = ["webhook", "feed", "mail", "poll"] as const;
export type TriggerKind = (typeof TRIGGER_KINDS)[number];

export const TRIGGER_NAMES: Record<TriggerKind, string> = {
  webhook: "Webhook",
  feed: "Feed",
  mail: "Mail",
  poll: "Poll",
};

export const SCHEMES = ["github", "stripe", "slack", "standard", "header"] as const;
export type Scheme = (typeof SCHEMES)[number];

export const SCHEME_NAMES: Record<Scheme, string> = {
  github: "GitHub",
  stripe: "Stripe",
  slack: "Slack",
  standard: "Standard Webhooks",
  header: "A secret in a header",
};
