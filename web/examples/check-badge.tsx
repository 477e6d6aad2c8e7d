import { Check, CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import type { CheckSummary } from "../../shared/checks/check-run.ts";
import { describeObstacles } from "../../shared/checks/check-run.ts";
import { Badge } from "../ui/badge.tsx";
import { formatCount } from "../ui/quantities.ts";

/** On a phone, its column is narrower than its words. */
const WRAPS = "h-auto! min-h-4.5 max-w-full whitespace-normal! rounded-[9px]!";

/** How a check run came out. One whose examples have changed since loses its colour. */
export function CheckBadge({ summary }: { summary: CheckSummary & { outdated?: boolean } }): ReactNode {
  const { status, passed, failed, could_not_run, obstacles, outdated } = summary;
  if (status === "running") return <Badge tone="info">Checking…</Badge>;
  if (status === "cancelled") return <Badge>Cancelled</Badge>;
  const total = formatCount(passed + failed + could_not_run, "check");
  const stale = outdated && " · outdated";
  if (could_not_run === 0) {
    return (
      <Badge
        tone={outdated ? "neutral" : failed > 0 ? "danger" : "success"}
        icon={failed > 0 ? X : Check}
        className={WRAPS}
      >
        {failed > 0 ? `${failed} of ${total} failed` : `${total} passed`}
        {stale}
      </Badge>
    );
  }
  return (
    <span className="flex min-w-0 flex-wrap items-center gap-x-1.5 gap-y-0.5">
      {failed > 0 && <Badge tone={outdated ? "neutral" : "danger"} icon={X}>{`${failed} failed`}</Badge>}{" "}
      <Badge tone={outdated ? "neutral" : "warning"} icon={CircleAlert} className={WRAPS}>
        {passed + failed > 0 ? `${could_not_run} of ${total}` : total} could not run
        {stale}
      </Badge>{" "}
      <span className="text-muted text-sm first-letter:uppercase">{describeObstacles(obstacles)}</span>
    </span>
  );
}
