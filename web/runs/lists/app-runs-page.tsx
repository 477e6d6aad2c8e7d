import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { formatCost, formatCount, formatDuration } from "../../ui/quantities.ts";
import { type ListFilter, scopeOf } from "./list-filter.ts";
import { RunFilters } from "./run-filters.tsx";
import { RunList } from "./run-list.tsx";

const route = getRouteApi("/workspace/apps/$appId/runs");

export function AppRunsPage(): ReactNode {
  const { id: appId, version } = useApp();
  const filter = route.useSearch();
  const navigate = route.useNavigate();
  const setFilter = (search: ListFilter, replace = false): unknown => navigate({ search, replace });
  const toRun = (
    <Button asChild variant="primary" icon={Play}>
      <Link to="/apps/$appId/run" params={{ appId }}>
        Run it
      </Link>
    </Button>
  );
  return (
    <>
      <RunFilters filter={filter} latestVersion={version} onChange={setFilter} />
      <RunList appId={appId} filter={filter} onFilter={setFilter} action={toRun}>
        <VersionCharts filter={filter} onFilter={setFilter} />
      </RunList>
    </>
  );
}

interface VersionChartsProps {
  filter: ListFilter;
  onFilter: (filter: ListFilter) => void;
}

/** Rounded down, so that 100% means no failure. */
const formatShare = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

function VersionCharts({ filter, onFilter }: VersionChartsProps): ReactNode {
  const app_id = useApp().id;
  const { data: stats = [], error } = useQuery(
    useTRPC().runs.stats.queryOptions({ app_id, ...scopeOf(filter, app_id) }, { placeholderData: keepPreviousData }),
  );
  if (stats.length === 0)
    return (
      error && (
        <div className="p-4">
          <ErrorNotice error={error} />
        </div>
      )
    );
  const choice = { chosen: filter.version, onChoose: (version?: number) => onFilter({ ...filter, version }) };
  return (
    // In one row even on a phone, where three charts one above the other would push every run off the screen.
    <section
      aria-label="By version"
      className="grid shrink-0 auto-cols-[minmax(18rem,1fr)] grid-flow-col gap-3 overflow-x-auto border-b bg-canvas p-4"
    >
      <BarChart
        {...choice}
        title="Success rate"
        color="bg-csv"
        full={1}
        format={formatShare}
        bars={stats.map(({ version, completed, incomplete, failed }) => ({
          version,
          value: (completed - incomplete) / (completed + failed),
          detail: `${completed.toLocaleString("en")} of ${formatCount(completed + failed, "run")} completed${
            incomplete > 0 ? `, but ${incomplete.toLocaleString("en")} left items out or hit a loop’s limit` : ""
          }`,
        }))}
      />
      <BarChart
        {...choice}
        title="Median duration, without waits for people"
        color="bg-markdown"
        format={formatDuration}
        bars={stats.map(({ version, median_ms, p95_ms }) => ({
          version,
          value: median_ms,
          detail: p95_ms === null ? "no run completed" : `95% within ${formatDuration(p95_ms)}`,
        }))}
      />
      <BarChart
        {...choice}
        title="Cost per run"
        color="bg-agent"
        format={formatCost}
        bars={stats.map(({ version, mean_cost_usd }) => ({
          version,
          value: mean_cost_usd,
          detail: mean_cost_usd === null ? "no priced model was used" : "on average",
        }))}
      />
    </section>
  );
}

interface Bar {
  version: number;
  /** Null when it is not known. */
  value: number | null;
  detail: string;
}

interface BarChartProps {
  title: string;
  bars: Bar[];
  color: string;
  /** The value of a bar at full height; otherwise the largest. */
  full?: number;
  format: (value: number) => string;
  chosen: number | undefined;
  onChoose: (version: number | undefined) => void;
}

/** Past this, figures over the bars would run into each other. */
const MOST_LABELLED = 6;

/** A bar for each version. The headline reads the bar that is pointed at, else the chosen one, else the latest. */
function BarChart({ title, bars, color, full, format, chosen, onChoose }: BarChartProps): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const read = bars.find(({ version }) => version === (pointed ?? chosen)) ?? bars.at(-1);
  const top = full ?? Math.max(...bars.map(({ value }) => value ?? 0));
  const figure = ({ value }: Bar): string => (value === null ? "–" : format(value));
  return (
    <figure aria-label={title} className="min-w-0 rounded-lg border bg-surface px-3.5 pt-3 pb-2 shadow-card">
      <figcaption className="text-muted text-sm">{title}</figcaption>
      {read && (
        <p className="flex items-baseline gap-2">
          <span className="whitespace-nowrap font-semibold text-xl tabular-nums">{figure(read)}</span>
          <span className="truncate text-muted text-sm">
            v{read.version} · {read.detail}
          </span>
        </p>
      )}
      <div className="mt-1 flex">
        {bars.map((bar) => (
          <button
            key={bar.version}
            type="button"
            aria-label={`v${bar.version}: ${figure(bar)}, ${bar.detail}`}
            aria-pressed={bar.version === chosen}
            onClick={() => onChoose(bar.version === chosen ? undefined : bar.version)}
            onPointerEnter={() => setPointed(bar.version)}
            onPointerLeave={() => setPointed(undefined)}
            onFocus={() => setPointed(bar.version)}
            onBlur={() => setPointed(undefined)}
            className="min-w-0 flex-1 rounded-md text-muted text-xs tabular-nums hover:bg-subtle aria-pressed:bg-fill aria-pressed:text-ink"
          >
            <span className="flex h-21 flex-col items-center justify-end whitespace-nowrap border-b">
              {bars.length <= MOST_LABELLED && figure(bar)}
              {bar.value !== null && (
                <span
                  style={{ height: `${top > 0 ? (bar.value / top) * 4 : 0}rem` }}
                  className={clsx("min-h-0.5 w-3/5 max-w-14 rounded-t-sm", color, bar !== read && "opacity-45")}
                />
              )}
            </span>
            <span className="block py-0.5">v{bar.version}</span>
          </button>
        ))}
      </div>
    </figure>
  );
}
