import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { RunSummary } from "../../../shared/run/run.ts";
import { runName, runReference } from "../../../shared/run/run-title.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { totalTokens } from "../../../shared/run/usage.ts";
import { useActor } from "../../api/session.ts";
import { Badge } from "../../ui/badge.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { describeMoment, Moment } from "../../ui/moment.tsx";
import { formatCost, formatDuration } from "../../ui/quantities.ts";
import { useWaitingFor } from "../inbox/use-pending-gates.ts";
import { RunFiles } from "../run-label.tsx";
import { describeVersion, RunKindBadges, RunStatusBadge } from "../run-status.tsx";
import { Stopwatch } from "../stopwatch.tsx";

const DETAIL = "max-md:hidden";
const PICK = "w-8 min-w-8 px-0! max-md:hidden";
const FIGURE = "text-right tabular-nums max-lg:hidden";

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
    <table aria-label="Runs" className="w-full whitespace-nowrap text-left [&_td]:px-3 [&_th]:px-3">
      <thead className="sticky top-0 z-10 bg-subtle text-muted text-sm shadow-[0_1px_var(--color-line)]">
        <tr className="h-8 *:font-medium">
          <th className={PICK}>
            <span className="sr-only">Compare</span>
          </th>
          <th>Status</th>
          <th className="max-md:pl-0!">Run</th>
          {table.showsApp && <th className={DETAIL}>App</th>}
          <th className={DETAIL}>Started</th>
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
            aria-label={`Compare the run ${run.title ?? runReference(run.id)}, started ${describeMoment(run.created_at)}`}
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
      <td className="w-full max-w-0 py-1.5 max-md:pl-0! md:min-w-56">
        <div className="flex items-center gap-x-3 max-md:flex-col max-md:items-stretch">
          {isMine ? (
            <Link
              to="/apps/$appId/runs/$runId"
              params={{ appId: run.app_id, runId: run.id }}
              title={runName(run)}
              className="truncate font-medium after:absolute after:inset-0"
            >
              <bdi>{runName(run)}</bdi>
            </Link>
          ) : (
            <span title={`Only ${run.runner.name} can open this run.`} className="truncate text-muted">
              {runName(run)}
            </span>
          )}
          <RunFiles run={run} className="shrink-2" />
          <span className="truncate text-muted text-sm md:hidden">
            {showsApp && `${run.app_name} · `}
            {started}
          </span>
        </div>
      </td>
      {showsApp && (
        <td className={DETAIL}>
          <span className="flex max-w-48 items-center gap-1.5">
            <span className="truncate">{run.app_name}</span>
            {run.app_archived && <Badge>Archived</Badge>}
          </span>
        </td>
      )}
      <td className={DETAIL}>{started}</td>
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
