import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useCallback, useEffect } from "react";
import type { Readiness } from "../../shared/connects/readiness.ts";
import { type Inputs, useTRPC } from "../api/trpc.ts";

/** The tab that a provider sends back tells the others on this channel. */
export const CONNECTS_CHANNEL = "stagecraft-connects";

/** The shared connect that an admin acts on, in place of their own. */
export interface SharedRef {
  id: string;
  name: string;
}

export type ConsentSubject = Inputs["consents"]["readiness"];

export function useRefreshConnects(): () => Promise<unknown> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return useCallback(
    () =>
      Promise.all(
        [
          trpc.connects.pathKey(),
          trpc.consents.pathKey(),
          trpc.sharedConnects.pathKey(),
          trpc.triggers.pathKey(),
          trpc.alerts.pathKey(),
          trpc.skills.authorized.queryKey(),
        ].map((queryKey) => queryClient.invalidateQueries({ queryKey })),
      ),
    [trpc, queryClient],
  );
}

/** Keeps what is on screen current while the person authorizes in another tab. */
export function useFollowConnects(): void {
  const refresh = useRefreshConnects();
  useEffect(() => {
    const channel = new BroadcastChannel(CONNECTS_CHANNEL);
    channel.onmessage = refresh;
    return () => channel.close();
  }, [refresh]);
}

export function useReadiness(subject: ConsentSubject, enabled = true): UseQueryResult<Readiness, unknown> {
  useFollowConnects();
  return useQuery(useTRPC().consents.readiness.queryOptions(subject, { enabled, staleTime: 0, gcTime: 0 }));
}
