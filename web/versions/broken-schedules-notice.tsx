import type { ReactNode } from "react";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";

interface BrokenSchedulesNoticeProps {
  /** What would make the next version. */
  action: "Saving" | "Approving" | "Pulling" | "Accepting" | "Restoring";
  /** Of schedules and of triggers. */
  warnings: readonly string[];
  className?: string;
}

function subjectOf(warning: string): "trigger" | "schedule" {
  return /^(Your|A) trigger /.test(warning) ? "trigger" : "schedule";
}

const REMEDIES = {
  schedule: "A schedule runs again once its owner changes its answers, or the field gets a default.",
  trigger: "A trigger keeps the events that do not fit, and starts them once its owner mends its mapping.",
};

export function BrokenSchedulesNotice({ action, warnings, className }: BrokenSchedulesNoticeProps): ReactNode {
  if (warnings.length === 0) return null;
  const counts = new Map<string, number>();
  for (const warning of warnings) counts.set(warning, (counts.get(warning) ?? 0) + 1);
  const subjects = warnings.map(subjectOf);
  const kinds = [...new Set(subjects)];
  const broken = kinds.map((kind) => formatCount(subjects.filter((subject) => subject === kind).length, kind));
  return (
    <Notice tone="warning" className={className} title={`${action} will break ${broken.join(" and ")}`}>
      <ul className="my-1 list-disc space-y-1 pl-4">
        {[...counts].map(([warning, count]) => (
          <li key={warning}>{count > 1 ? `${warning} (${formatCount(count, subjectOf(warning))})` : warning}</li>
        ))}
      </ul>
      {kinds.map((kind) => REMEDIES[kind]).join(" ")}
    </Notice>
  );
}
