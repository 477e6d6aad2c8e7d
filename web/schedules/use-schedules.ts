import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { type Outputs, useTRPC } from "../api/trpc.ts";

export type Schedule = Outputs["schedules"]["get"];
export type Tick = NonNullable<Schedule["last_tick"]>;

/** The server does not announce a tick that starts no run, so what shows ticks also asks this often. */
export const REFRESH_MS = 20_000;

/** The viewer's own, and those that belong to Apps that they edit: of one App, or of all. */
export function useSchedules(appId: string | undefined): UseQueryResult<Schedule[], unknown> {
  return useQuery(
    useTRPC().schedules.list.queryOptions(
      { app_id: appId, limit: 1000 },
      { select: (page) => page.items, refetchInterval: REFRESH_MS },
    ),
  );
}

export function useRefreshSchedules(): () => Promise<void> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return () => queryClient.invalidateQueries(trpc.schedules.pathFilter());
}
