import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import type { TriggerReply } from "../../shared/triggers/trigger.ts";
import { useTRPC } from "../api/trpc.ts";

/** The server does not announce events, so what shows them asks this often. */
export const REFRESH_MS = 4000;
const LISTENING_REFRESH_MS = 1000;

function refreshMs(triggers: TriggerReply[] = []): number | false {
  if (triggers.length === 0) return false;
  return triggers.some(({ is_listening }) => is_listening) ? LISTENING_REFRESH_MS : REFRESH_MS;
}

/** The viewer's own and, for an editor, the App's. */
export function useTriggers(appId: string): UseQueryResult<TriggerReply[], unknown> {
  return useQuery(
    useTRPC().triggers.list.queryOptions(
      { app_id: appId, limit: 1000 },
      { select: (page) => page.items, refetchInterval: ({ state }) => refreshMs(state.data?.items) },
    ),
  );
}

export function useRefreshTriggers(): () => Promise<unknown> {
  const { triggers } = useTRPC();
  const queryClient = useQueryClient();
  // An event's content never changes, and may be large.
  return () =>
    Promise.all(
      [triggers.list, triggers.events, triggers.asApp].map((list) => queryClient.invalidateQueries(list.pathFilter())),
    );
}
