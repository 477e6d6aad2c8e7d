import { lazyRouteComponent } from "@tanstack/react-router";
import { Hourglass } from "lucide-react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { formatCount, formatDuration } from "../../ui/quantities.ts";
import { type KindCard, opening } from "../card.ts";

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000 };

function lengthInWords(ms: number): string {
  const whole = Object.entries(UNITS).find(([, size]) => ms % size === 0);
  return whole ? formatCount(ms / whole[1], whole[0]) : formatDuration(ms);
}

function waitInWords({ callback, until, time_zone, wait_ms }: StageOf<"wait">): string {
  const moment = until?.trim() && `until ${until.trim()}${time_zone ? ` (${time_zone})` : ""}`;
  const length = wait_ms !== undefined && lengthInWords(wait_ms);
  if (callback) return ["for a callback", moment || (length && `at most ${length}`)].filter(Boolean).join(", ");
  return moment || (length ? `for ${length}` : "");
}

export const waitCard: KindCard<"wait"> = {
  label: "Wait",
  icon: Hourglass,
  color: "var(--color-wait)",
  purpose: "Waits for a time or a callback",
  summarize: (stage) => (waitInWords(stage) ? opening(`Waits ${waitInWords(stage)}.`) : "No time yet."),
  facts: (stage) => [["Waits", waitInWords(stage)]],
  mainSetting: "wait_ms",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "WaitPanel"),
};
