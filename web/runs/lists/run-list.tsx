import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Activity, Columns2, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RunSummary } from "../../../shared/run/run.ts";
import { LONGEST_SEARCH } from "../../../shared/run/run-filter.ts";
import { runName, runReference } from "../../../shared/run/run-title.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { totalTokens } from "../../../shared/run/usage.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment, Moment } from "../../ui/moment.tsx";
import { formatCost, formatDuration, joinFacts } from "../../ui/quantities.ts";
import { useSettled } from "../../ui/use-settled.ts";
import { useWaitingFor } from "../inbox/use-inbox.ts";
import { RunFiles } from "../run-label.tsx";
import { describeVersion, RunKindBadges, RunStatusBadge } from "../run-status.tsx";
import { Stopwatch } from "../stopwatch.tsx";
import { useAutomationOf } from "../use-automation.ts";
import { isNarrowed, type ListFilter, scopeOf, showsTests, THE_APP } from "./list-filter.ts";

const PAGE = 50;

interface RunListProps {
  /** With none, the runs of every App, or of the filter's. */
  appId?: string;
  filter: ListFilter;
  onFilter: (filter: ListFilter) => void;
  /** The way to a first run. */
  action: ReactNode;
  /** Scrolls away above the rows. */
  children?: ReactNode;
}

export function RunList({ appId, filter, onFilter, action, children }: RunListProps): ReactNode {
  const [picked, setPicked] = useState<RunSummary[]>([]);
  const app_id = appId ?? filter.app;
  const { status } = filter;
  const q = useSettled(filter.q?.trim().slice(0, LONGEST_SEARCH) || undefined);
  const query = useInfiniteQuery(
    useTRPC().runs.list.infiniteQueryOptions(
      {
        app_id,
        q,
        status,
        // To the server a run at a gate is running. Here it has a status of its own.
        waiting: status === "running" ? false : undefined,
        version: app_id ? filter.version : undefined,
        ...scopeOf(filter),
        belongs_to: filter.person === THE_APP ? "app" : undefined,
        include_tests: showsTests(filter),
        limit: PAGE,
      },
      { getNextPageParam: (page) => page.next_cursor, placeholderData: keepPreviousData },
    ),
  );
  const empty =
    isNarrowed(filter) || q ? (
      <EmptyState
        icon={SearchX}
        title={q ? `No run of yours matches “${q}”` : "No run matches these filters"}
        action={<Button onClick={() => onFilter({ tests: filter.tests })}>Show every run</Button>}
      >
        {q &&
          "Search looks in the answers, file names and results of your own runs and of the Apps that you edit, for words that begin as you typed them."}
      </EmptyState>
    ) : (
      <EmptyState icon={Activity} title="No runs yet" action={action}>
        Each run is kept here, with its trace and its results.
      </EmptyState>
    );
  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
        {!q && children}
        <Loaded query={query}>
          {({ pages }) => {
            const runs = pages.flatMap((page) => page.items);
            if (runs.length === 0) return empty;
            return <RunTable runs={runs} showsApp={!appId} picked={picked} onPick={setPicked} />;
          }}
        </Loaded>
        {query.hasNextPage && (
          <Button className="mx-auto my-4" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show older runs
          </Button>
        )}
      </div>
      <CompareBar picked={picked} onClear={() => setPicked([])} />
    </>
  );
}

function CompareBar({ picked, onClear }: { picked: RunSummary[]; onClear: () => void }): ReactNode {
  const [older, newer] = picked.toSorted((a, b) => a.created_at.localeCompare(b.created_at));
  if (!older) return null;
  return (
    <div className="flex shrink-0 items-center gap-2 border-t px-4 py-3">
      <p role="status" className="flex-1 text-muted">
        {newer ? `Two runs of ${older.app_name}` : `Tick another run of ${older.app_name} to compare the two.`}
      </p>
      <Button onClick={onClear}>Untick</Button>
      {newer && (
        <Button asChild variant="primary" icon={Columns2}>
          <Link to="/apps/$appId/runs/compare" params={{ appId: older.app_id }} search={{ a: older.id, b: newer.id }}>
            Compare side by side
          </Link>
        </Button>
      )}
    </div>
  );
}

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

function RunTable({ runs, ...table }: RunTableProps): ReactNode {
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
  const { can_open, belongs_to_app, runner, started_by } = run;
  const me = useActor().id;
  const nameOf = ({ id, name }: RunSummary["runner"]): string => (id === me ? "You" : name);
  const owner = runner.id === run.app_id ? "The App" : "Another App";
  const automation = useAutomationOf(run);
  const tokens = totalTokens(run.usage);
  const others = picked.filter(({ id }) => id !== run.id);
  const started = <Moment at={run.created_at} />;
  return (
    <tr className={clsx("relative h-10 border-b", can_open && "hover:bg-subtle")}>
      <td className={PICK}>
        {can_open && (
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
          {can_open ? (
            <Link
              to="/apps/$appId/runs/$runId"
              params={{ appId: run.app_id, runId: run.id }}
              title={runName(run)}
              className="truncate font-medium after:absolute after:inset-0"
            >
              <bdi>{runName(run)}</bdi>
            </Link>
          ) : (
            <span
              title={`Only ${belongs_to_app ? "the editors of the App that started it" : runner.name} can open this run.`}
              className="truncate text-muted"
            >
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
      <td className={clsx(DETAIL, "text-muted")}>
        {!belongs_to_app ? nameOf(runner) : started_by ? `${nameOf(started_by)}, for the App` : owner}
      </td>
      <td className={clsx(DETAIL, "text-muted")}>
        <span title={automation?.name} className="block max-w-52 truncate">
          {describeTrigger(run, automation?.name)}
        </span>
      </td>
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

/** A trigger with no name of its own is named for its kind. */
function describeTrigger({ trigger }: RunSummary, name: string | undefined): string {
  const { label } = TRIGGERS[trigger];
  return joinFacts(label, name !== label && name);
}

function None(): ReactNode {
  return <span className="text-muted">–</span>;
}
