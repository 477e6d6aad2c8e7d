import { type QueryFilters, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { LISTS_NAMESPACE, type ListServerEvents } from "../../shared/run/list-events.ts";
import { useSocket } from "../api/socket.ts";
import { useTRPC } from "../api/trpc.ts";

/** Keeps the Inbox and every list of runs current, on the server's word. Called once, by the rail. */
export function useLiveLists(): void {
  const socket = useSocket<ListServerEvents, object>(LISTS_NAMESPACE);
  const queryClient = useQueryClient();
  const trpc = useTRPC();

  useEffect(() => {
    function refresher(...filters: QueryFilters[]): () => void {
      const refresh = (): Promise<unknown> =>
        Promise.all(filters.map((filter) => queryClient.invalidateQueries(filter, { cancelRefetch: false })));
      let turn: Promise<unknown> = Promise.resolve();
      let isQueued = false;
      // One at a time, so that a stream of news cannot keep cancelling a slow list.
      return () => {
        if (isQueued) return;
        isQueued = true;
        turn = turn.then(async () => {
          // A request that is under way may have been answered before the change.
          if (filters.some((filter) => queryClient.isFetching(filter) > 0)) await refresh();
          isQueued = false;
          await refresh();
        });
      };
    }
    const runs = refresher(
      trpc.runs.list.pathFilter(),
      trpc.runs.latest.pathFilter(),
      trpc.runs.stats.pathFilter(),
      trpc.schedules.pathFilter(),
      trpc.trials.underWay.pathFilter(),
    );
    const gates = refresher(trpc.gates.pathFilter(), trpc.runs.get.pathFilter());
    const notices = refresher(trpc.notices.pathFilter());
    function all(): void {
      notices();
      runs();
      gates();
    }

    socket.on("runs_changed", runs).on("gates_changed", gates).on("notices_changed", notices).on("connect", all);
    return () =>
      void socket
        .off("runs_changed", runs)
        .off("gates_changed", gates)
        .off("notices_changed", notices)
        .off("connect", all);
  }, [socket, queryClient, trpc]);
}
