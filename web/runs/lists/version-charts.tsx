import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { formatCost, formatCount, formatDuration } from "../../ui/quantities.ts";
import { BarChart } from "./bar-chart.tsx";
import { type ListFilter, scopeOf } from "./list-filter.ts";

interface VersionChartsProps {
  filter: ListFilter;
  onFilter: (filter: ListFilter) => void;
}

/** Rounded down, so that 100% means no failure. */
const formatShare = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

export function VersionCharts({ filter, onFilter }: VersionChartsProps): ReactNode {
  const { data: stats = [], error } = useQuery(
    useTRPC().runs.stats.queryOptions(
      { app_id: useApp().id, ...scopeOf(filter) },
      { placeholderData: keepPreviousData },
    ),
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
            incomplete > 0 ? `, but ${incomplete.toLocaleString("en")} left items out` : ""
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
