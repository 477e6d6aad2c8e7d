import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { RunSummary } from "../../../shared/run/run.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { totalTokens } from "../../../shared/run/usage.ts";
import { useActor } from "../../api/session.ts";
import { Badge } from "../../ui/badge.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { describeMoment, Moment } from "../../ui/moment.tsx";
import { formatCost, formatDuration } from "../../ui/quantities.ts";
import { useWaitingFor } from "../inbox/use-pending-gates.ts";
import { describeVersion, RunKindBadges, RunStatusBadge } from "../run-status.tsx";
import { Stopwatch } from "../stopwatch.tsx";

const DETAIL = "max-md:hidden";
const PICK = "w-8 min-w-8 px-0! max-md:hidden";
const FIGURE = "w-28 text-right tabular-nums max-md:hidden";

interface RunTableProps {
  runs: RunSummary[];
  showsApp: boolean;
  /** Up to two runs of one App, ticked for a comparison. */
  picked: RunSummary[];
  onPick: (runs: RunSummary[]) => void;
}

export function RunTable({ runs, ...table }: RunTableProps): ReactNode {
  const waitingFor = useWaitingFor();
  return (
    <table aria-label="Runs" className="w-full text-left [&_td]:px-4 [&_th]:px-4">
      <thead className="sticky top-0 z-10 bg-subtle text-muted text-sm shadow-[0_1px_var(--color-line)]">
        <tr className="h-8 *:font-medium">
          <th className={PICK}>
            <span className="sr-only">Compare</span>
          </th>
          <th className="md:w-44">Status</th>
          {table.showsApp && <th className="max-md:px-0!">App</th>}
          <th>Started</th>
          <th className={DETAIL}>By</th>
          <th className={DETAIL}>Trigger</th>
          <th className={DETAIL}>Version</th>
          <th className={FIGURE}>Time</th>
          <th className={FIGURE}>Tokens</th>
          <th className={FIGURE}>Cost</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <RunRow key={run.id} run={run} {...table} waitingFor={waitingFor(run.id, run.waiting)} />
        ))}
      </tbody>
    </table>
  );
}

interface RunRowProps extends Omit<RunTableProps, "runs"> {
  run: RunSummary;
  waitingFor: "you" | "someone" | null;
}

function RunRow({ run, showsApp, picked, onPick, waitingFor }: RunRowProps): ReactNode {
  const isMine = useActor().id === run.runner.id;
  const tokens = totalTokens(run.usage);
  const others = picked.filter(({ id }) => id !== run.id);
  const started = <Moment at={run.created_at} />;
  return (
    <tr className={clsx("relative h-10 border-b", isMine && "hover:bg-subtle")}>
      <td className={PICK}>
        {isMine && (
          <Checkbox
            aria-label={`Compare the run started ${describeMoment(run.created_at)}`}
            className="relative z-1 h-9 w-full pl-4 align-middle"
            checked={others.length < picked.length}
            onChange={(isPicked) =>
              onPick(isPicked ? [...others.filter(({ app_id }) => app_id === run.app_id).slice(-1), run] : others)
            }
          />
        )}
      </td>
      <td>
        <RunStatusBadge run={run} waitingFor={waitingFor} />
      </td>
      {showsApp && <td className="w-full max-w-0 truncate font-medium max-md:px-0! md:w-1/4">{run.app_name}</td>}
      <td>
        {isMine ? (
          <Link
            to="/apps/$appId/runs/$runId"
            params={{ appId: run.app_id, runId: run.id }}
            className="after:absolute after:inset-0"
          >
            {started}
          </Link>
        ) : (
          <span title={`Only ${run.runner.name} can open this run.`} className="text-muted">
            {started}
          </span>
        )}
      </td>
      <td className={clsx(DETAIL, "text-muted")}>{isMine ? "You" : run.runner.name}</td>
      <td className={clsx(DETAIL, "text-muted")}>{TRIGGERS[run.trigger].label}</td>
      <td className={DETAIL}>
        <span className="flex items-center gap-1.5 text-muted">
          {describeVersion(run.app_version)}
          <RunKindBadges run={run} />
          {run.prior_execution_id && <Badge>Re-run</Badge>}
        </span>
      </td>
      <td className={FIGURE}>
        {run.ended_at ? formatDuration(run.duration_ms) : <Stopwatch since={run.created_at} />}
      </td>
      <td className={FIGURE}>{tokens > 0 ? tokens.toLocaleString("en") : <None />}</td>
      <td className={FIGURE}>{run.usage.cost_usd === null ? <None /> : formatCost(run.usage.cost_usd)}</td>
    </tr>
  );
}

function None(): ReactNode {
  return <span className="text-muted">–</span>;
}
