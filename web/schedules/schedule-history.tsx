import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTRPC } from "../api/trpc.ts";
import { RunStatusBadge } from "../runs/run-status.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Moment } from "../ui/moment.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { REFRESH_MS, type Schedule, type Tick } from "./use-schedules.ts";

const REMARKS: Partial<Record<Tick["outcome"], string>> = { by_hand: "Started by hand", caught_up: "Started late" };

export function TickBadge({ tick: { status, left_out, waiting, outcome } }: { tick: Tick }): ReactNode {
  if (status) return <RunStatusBadge run={{ status, left_out }} waitingFor={waiting ? "someone" : null} />;
  if (outcome === "failed") return <Badge tone="danger">Did not start</Badge>;
  return outcome === "missed" ? <Badge tone="warning">Missed</Badge> : <Badge>Skipped</Badge>;
}

export function ScheduleHistory({ schedule: { id, app_id } }: { schedule: Schedule }): ReactNode {
  const history = useInfiniteQuery({
    ...useTRPC().schedules.history.infiniteQueryOptions(
      { id, limit: 25 },
      { getNextPageParam: (page) => page.next_cursor },
    ),
    refetchInterval: REFRESH_MS,
  });
  return (
    <Loaded query={history}>
      {({ pages }) =>
        pages[0]?.items.length === 0 ? (
          <p className="rounded-lg border px-3.5 py-6 text-center text-muted">It has not run yet.</p>
        ) : (
          <>
            <ul className="divide-y rounded-lg border">
              {pages
                .flatMap(({ items }) => items)
                .map((tick) => (
                  <TickRow key={tick.seq} appId={app_id} tick={tick} />
                ))}
            </ul>
            {history.hasNextPage && (
              <Button busy={history.isFetchingNextPage} onClick={() => history.fetchNextPage()}>
                Show earlier ones
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}

function TickRow({ appId, tick }: { appId: string; tick: Tick }): ReactNode {
  const { due_at, outcome, message, app_version, execution_id: runId } = tick;
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1 px-3.5 py-2.5">
      <span className="w-36 tabular-nums">
        <Moment at={due_at} />
      </span>
      <span className="flex min-w-24">
        <TickBadge tick={tick} />
      </span>
      <span className="wrap-anywhere line-clamp-2 min-w-0 flex-1 basis-40 text-muted">
        {tick.run_title && <bdi className="mr-2 font-medium text-ink">{tick.run_title}</bdi>}
        {joinFacts(app_version !== null && `v${app_version}`, REMARKS[outcome], message)}
      </span>
      {runId && (
        <Link to="/apps/$appId/runs/$runId" params={{ appId, runId }} className="link">
          Open the run
        </Link>
      )}
    </li>
  );
}
