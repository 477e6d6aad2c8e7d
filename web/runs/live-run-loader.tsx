import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { RUN_NAMESPACE, type RunClientEvents, type RunServerEvents } from "../../shared/run/events.ts";
import { EMPTY_RUN_VIEW, type RunView, reduceEvents } from "../../shared/run/run-view.ts";
import { useSocket } from "../api/socket.ts";
import { useTRPC } from "../api/trpc.ts";
import { ErrorState, Loading } from "../ui/loading.tsx";
import { type LiveRun, pendingGates } from "./live-run.ts";

interface LiveRunLoaderProps {
  runId: string;
  /** The way out when the run cannot be opened. */
  action?: ReactNode;
  children: (run: LiveRun) => ReactNode;
}

/** Follows a run for its children, and shows the loading and error states until there is one. */
export function LiveRunLoader({ runId, action, children }: LiveRunLoaderProps): ReactNode {
  const trpc = useTRPC();
  const facts = useQuery(trpc.runs.get.queryOptions({ id: runId }, { staleTime: "static" }));
  const definition = useQuery(trpc.runs.definition.queryOptions({ id: runId }, { staleTime: "static" }));
  const view = useRunView(runId);
  useRefreshAtMilestones(view.seq > 0 ? `${view.status} ${pendingGates(view).length}` : null);

  const failed = [facts, definition].filter((query) => query.error);
  if (failed[0]) {
    const retry = (): unknown => failed.map((query) => query.refetch());
    return <ErrorState error={failed[0].error} onRetry={retry} action={action} />;
  }
  const replaying = view.seq === 0 && facts.data?.status !== "pending";
  if (!facts.data || !definition.data || replaying) return <Loading label="Opening the run" />;
  return children({ ...facts.data, definition: definition.data, view });
}

/** Keeps the run's effects, and whose answer it needs, in step with what is on screen. */
function useRefreshAtMilestones(milestone: string | null): void {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  useEffect(() => {
    if (!milestone) return;
    for (const query of [trpc.gates.pending, trpc.runs.effects]) {
      void queryClient.invalidateQueries(query.pathFilter());
    }
  }, [milestone, queryClient, trpc]);
}

/** A batch this long has more behind it. Drawing each would take most of the time that a large run needs to open. */
const BACKLOG = 400;
const BACKLOG_PAUSE_MS = 750;

/** A run as it unfolds. It renders once a frame at most, and after a reconnect goes on from its last event. */
function useRunView(runId: string): RunView {
  const socket = useSocket<RunServerEvents, RunClientEvents>(RUN_NAMESPACE);
  const [shown, setShown] = useState({ runId, view: EMPTY_RUN_VIEW });

  useEffect(() => {
    let view = EMPTY_RUN_VIEW;
    let frame = 0;
    let pause = 0;
    // Until the server answers, what arrives is meant for an earlier viewer of this run, and would leave a gap.
    let watching = false;

    function watch(): void {
      watching = false;
      socket.emit("watch", { run_id: runId, after: view.seq }, ({ ok }) => {
        watching = ok;
      });
    }

    function show(): void {
      clearTimeout(pause);
      pause = 0;
      frame ||= requestAnimationFrame(() => {
        frame = 0;
        setShown({ runId, view });
      });
    }

    function onEvents({ run_id, events }: Parameters<RunServerEvents["events"]>[0]): void {
      if (!watching || run_id !== runId) return;
      view = reduceEvents(view, events);
      if (events.length < BACKLOG) show();
      else pause ||= window.setTimeout(show, BACKLOG_PAUSE_MS);
    }

    socket.on("connect", watch).on("events", onEvents);
    if (socket.connected) watch();
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(pause);
      socket.off("connect", watch).off("events", onEvents);
      if (socket.connected) socket.emit("unwatch", { run_id: runId });
    };
  }, [socket, runId]);

  return shown.runId === runId ? shown.view : EMPTY_RUN_VIEW;
}
