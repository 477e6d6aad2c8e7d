import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Activity, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RunSummary } from "../../../shared/run/run.ts";
import { LONGEST_SEARCH } from "../../../shared/run/run-filter.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { useSettled } from "../../ui/use-settled.ts";
import { CompareBar } from "./compare-bar.tsx";
import { isNarrowed, type ListFilter, scopeOf, showsTests } from "./list-filter.ts";
import { RunTable } from "./run-table.tsx";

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
          "Search looks in the answers, file names and results of your own runs, for words that begin as you typed them."}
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
