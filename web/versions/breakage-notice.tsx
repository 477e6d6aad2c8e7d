import type { ReactNode } from "react";
import type { Breakage } from "../../shared/app/breakage.ts";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";

interface BreakageNoticeProps {
  /** What would make another version run. */
  action: "Saving" | "Approving" | "Pulling" | "Accepting" | "Restoring" | "Going live";
  breaks: readonly Breakage[];
  className?: string;
}

/** What has no noun here is listed, and not counted in the title. */
const KINDS: Partial<Record<string, { noun: string; remedy?: string; remedyAhead?: string }>> = {
  breaks_schedule: {
    noun: "schedule",
    remedy: "A schedule runs again once its answers are changed, or the field gets a default.",
    remedyAhead: "To keep a schedule running, first edit it and answer the new fields, or give them defaults.",
  },
  breaks_trigger: {
    noun: "trigger",
    remedy: "A trigger keeps the events that do not fit, and starts them once its mapping is mended.",
  },
  breaks_webhook: { noun: "webhook" },
  breaks_parent: { noun: "other App", remedy: "Another App can stay on an earlier version of this one." },
  breaks_link: { noun: "public link" },
};

const LIST = new Intl.ListFormat("en-GB");

export function BreakageNotice({ action, breaks, className }: BreakageNoticeProps): ReactNode {
  if (breaks.length === 0) return null;
  const remedyOf = (code: string): string | undefined =>
    (action === "Going live" && KINDS[code]?.remedyAhead) || KINDS[code]?.remedy;
  const kinds = [...new Set(breaks.map(({ code }) => code))].flatMap((code) => {
    const kind = KINDS[code];
    return kind ? { ...kind, remedy: remedyOf(code), count: breaks.filter((each) => each.code === code).length } : [];
  });
  const broken = LIST.format(kinds.map(({ count, noun }) => formatCount(count, noun)));
  const title = broken ? `${action} will break ${broken}` : `${action} will hold up some runs`;
  return (
    <Notice tone="warning" className={className} title={title}>
      <ul className="my-1 list-disc space-y-1 pl-4">
        {[...new Map(breaks.map(({ code, message }) => [message, code]))].map(([message, code]) => {
          const count = breaks.filter((each) => each.message === message).length;
          const times = count > 1 && ` (${formatCount(count, KINDS[code]?.noun ?? "time")})`;
          return (
            <li key={message}>
              {message.replaceAll("`", "")}
              {times}
            </li>
          );
        })}
      </ul>
      {kinds.flatMap(({ remedy }) => remedy ?? []).join(" ")}
    </Notice>
  );
}
