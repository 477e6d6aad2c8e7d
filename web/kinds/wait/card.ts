import { lazyRouteComponent } from "@tanstack/react-router";
import { Hourglass } from "lucide-react";
import { formatDuration } from "../../ui/quantities.ts";
import { type KindCard, opening } from "../card.ts";

export const waitCard: KindCard<"wait"> = {
  label: "Wait",
  icon: Hourglass,
  color: "var(--color-muted)",
  purpose: "Waits for a time or a callback",
  summarize: ({ callback, until, wait_ms = 0 }) =>
    callback
      ? "Waits for a callback."
      : until === undefined
        ? `Waits ${formatDuration(wait_ms)}.`
        : opening(`Waits until ${until}.`),
  facts: ({ until }) => [["Until", until]],
  mainSetting: "wait_ms",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "WaitPanel"),
};
