import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import type { ListedAutomation } from "../../shared/team/automation-list.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";

/** Runs and notices are announced. A colleague's change of a setting is not. */
const REFRESH_MS = { usual: 15_000, whileStale: 1000 };

/** All of them, or one App's, with what needs attention first. */
export function useAutomations(app_id?: string, enabled: boolean = true): UseQueryResult<ListedAutomation[], unknown> {
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  return useQuery({
    queryKey: [...trpc.automations.list.pathKey(), "all", app_id],
    async queryFn(): Promise<ListedAutomation[]> {
      const all = new Map<string, ListedAutomation>();
      for (let cursor: string | null | undefined; cursor !== null; ) {
        const page: { items: ListedAutomation[]; next_cursor: string | null } = await client.automations.list.query({
          ...{ app_id, cursor },
          limit: 1000,
        });
        for (const one of page.items) all.set(one.id, one);
        cursor = page.next_cursor;
      }
      return [...all.values()];
    },
    enabled,
    staleTime: 0,
    refetchInterval: ({ state }) => REFRESH_MS[state.data?.some(({ is_stale }) => is_stale) ? "whileStale" : "usual"],
  });
}

/** With the pages on which each kind is set up. */
export function useRefreshAutomations(): () => Promise<unknown> {
  const { automations, schedules, triggers, webhooks, apps } = useTRPC();
  const queryClient = useQueryClient();
  const lists = [automations, schedules, triggers.list, webhooks, apps];
  return () => Promise.all(lists.map((list) => queryClient.invalidateQueries(list.pathFilter())));
}
