import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "../api/trpc.ts";

const REFRESH_MS = 15_000;

export interface ForkNews {
  /** Its name, for a fork whose upstream the viewer can open. */
  upstream?: string;
  /** Upstream versions that this fork has not pulled. */
  updates: number;
  /** Those that wait for the viewer's decision. */
  proposals: number;
}

/** Tells, of any App that the viewer can see, what has come in from its upstream and from its forks. */
export function useForkNews(): (appId: string) => ForkNews {
  const trpc = useTRPC();
  const forks = useQuery(trpc.forks.list.queryOptions(undefined, { refetchInterval: REFRESH_MS })).data;
  const pending = useQuery(trpc.proposals.pending.queryOptions(undefined, { refetchInterval: REFRESH_MS })).data;
  return (appId) => ({
    upstream: forks?.find(({ id }) => id === appId)?.upstream.name,
    updates: forks?.find(({ id }) => id === appId)?.updates ?? 0,
    proposals: pending?.filter(({ app }) => app.id === appId).length ?? 0,
  });
}
