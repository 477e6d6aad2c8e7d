import { type UseInfiniteQueryResult, type UseQueryResult, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { type Outputs, useTRPC } from "../../api/trpc.ts";

export type PendingGate = Outputs["gates"]["pending"]["items"][number];

/** The gates that wait for the viewer, oldest first, a hundred at a time. A review in a group is there once. */
export function usePendingGates(): UseInfiniteQueryResult<PendingGate[], unknown> {
  return useInfiniteQuery({
    ...useTRPC().gates.pending.infiniteQueryOptions(
      { one_per_list: true },
      { getNextPageParam: (page) => page.next_cursor },
    ),
    select: everyGate,
  });
}

function everyGate({ pages }: { pages: { items: PendingGate[] }[] }): PendingGate[] {
  return pages.flatMap((page) => page.items);
}

export function countAnswersNeeded(gates: PendingGate[] = []): number {
  return gates.reduce((sum, { list }) => sum + (list?.count ?? 1), 0);
}

/** Tells, of a run that may have a pending gate, whether the answer has to come from the viewer. */
export function useWaitingFor(): (runId: string, waiting: boolean) => "you" | "someone" | null {
  const { data } = usePendingGates();
  return (runId, waiting) => {
    if (!waiting) return null;
    return data?.some((gate) => gate.execution_id === runId) ? "you" : "someone";
  };
}

export type InboxNotice = Outputs["notices"]["list"][number];

export function useNotices(): UseQueryResult<InboxNotice[], unknown> {
  return useQuery(useTRPC().notices.list.queryOptions());
}

export function countUnread(notices: InboxNotice[] = []): number {
  return notices.filter(({ read_at }) => read_at === null).length;
}
