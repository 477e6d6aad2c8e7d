import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { exampleName } from "../../shared/app/example.ts";
import type { Cell, ComparedExample, Trend } from "../../shared/checks/compare-results.ts";
import { CheckBadge } from "../examples/check-badge.tsx";
import { Badge } from "../ui/badge.tsx";
import { formatCount, formatDuration, formatUsage, joinFacts } from "../ui/quantities.ts";
import type { ListedExample, Side, Sides } from "./use-sides.ts";
import { ResultStatus } from "./verdicts.tsx";

const TREND_BADGES: Partial<Record<Trend, ReactNode>> = {
  regressed: <Badge tone="danger">Regression</Badge>,
  fixed: <Badge tone="success">Fixed</Badge>,
  changed: <Badge tone="warning">Output changed</Badge>,
};

interface ResultsGridProps {
  rows: ComparedExample<ListedExample>[];
  sides: Sides;
  opened: string | undefined;
}

export function ResultsGrid({ rows, sides, opened }: ResultsGridProps): ReactNode {
  return (
    <table aria-label="Results" className="w-full table-fixed sm:min-w-120 text-left">
      <thead className="sticky top-0 z-10 bg-subtle shadow-[0_1px_var(--color-line)]">
        <tr className="align-top *:px-2 *:py-2.5 sm:*:px-4">
          <th className="font-semibold">{formatCount(rows.length, "example")}</th>
          {sides.all.map((side) => (
            <SideHeading key={side.edition} side={side} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ example, before, after, trend }) => (
          <tr
            key={example.uid}
            className={clsx("border-b align-top", example.uid === opened ? "bg-canvas" : "hover:bg-subtle")}
          >
            <th scope="row" className="font-normal">
              <Opener uid={example.uid}>
                <span className="flex flex-wrap items-center gap-x-2">
                  <span className="wrap-anywhere line-clamp-2 font-medium">{exampleName(example)}</span>{" "}
                  {TREND_BADGES[trend]}
                </span>{" "}
                <span className="block text-muted text-sm">
                  {joinFacts(formatCount(example.checks.length, "check"), example.saved && "from a run")}
                </span>
              </Opener>
            </th>
            {sides.all.map((side) => (
              <td key={side.edition}>
                <Opener uid={example.uid}>
                  <CellFacts cell={side === sides.to ? after : before} />
                </Opener>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Opener({ uid, children }: { uid: string; children: ReactNode }): ReactNode {
  return (
    <Link
      from="/apps/$appId/checks"
      to="."
      search={({ from, to }) => ({ from, to, example: uid })}
      className="block px-2 py-2.5 sm:px-4 -outline-offset-2"
    >
      {children}
    </Link>
  );
}

function SideHeading({ side: { label, run } }: { side: Side }): ReactNode {
  const total = run?.results.length ?? 0;
  const done = run?.results.filter(({ status }) => status !== "pending" && status !== "running").length ?? 0;
  const isRunning = run?.status === "running";
  return (
    <th className="font-normal">
      <span role="status" className="flex flex-wrap items-center gap-x-2">
        <span className="font-semibold">{label}</span> {run && <CheckBadge summary={run} />}
      </span>
      <span className="block text-muted text-sm tabular-nums">
        {run === null && "Not checked yet"}
        {run && joinFacts(isRunning && `${done} of ${total}`, formatUsage(run.usage), formatDuration(run.duration_ms))}
      </span>
      {isRunning && (
        <div
          role="progressbar"
          aria-label={`Check of ${label}`}
          aria-valuenow={done}
          aria-valuemax={total}
          className="mt-1 h-1 rounded-full bg-line"
        >
          <div
            style={{ width: `${(100 * done) / total}%` }}
            className="h-full rounded-full bg-ink transition-[width]"
          />
        </div>
      )}
    </th>
  );
}

function CellFacts({ cell }: { cell: Cell | undefined }): ReactNode {
  if (!cell) return <span className="text-muted">Not run</span>;
  const { status, results, passed, could_not_run, usage, mean_ms } = cell;
  const reused = results.flatMap(({ reused_stages }) => reused_stages).length;
  const isTally = results.length > 1 && (status === "passed" || status === "failed");
  return (
    <>
      <ResultStatus status={status}>
        {isTally && `Passed ${passed} of ${results.length - could_not_run} times`}
      </ResultStatus>{" "}
      <span className="block text-muted text-sm tabular-nums">
        {joinFacts(
          could_not_run > 0 &&
            could_not_run < results.length &&
            `${formatCount(could_not_run, "repeat")} could not run`,
          formatUsage(usage),
          mean_ms > 0 && formatDuration(mean_ms),
          reused > 0 && `${formatCount(reused, "stage")} reused`,
        )}
      </span>
    </>
  );
}
