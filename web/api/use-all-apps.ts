import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { type Outputs, useTRPC, useTRPCClient } from "./trpc.ts";

type ListedApp = Outputs["apps"]["list"]["items"][number];

const PAGE = 1000;

/** Every page of the list, so that a search answers at each key. */
export function useAllApps(archived: boolean, { enabled = true } = {}): UseQueryResult<ListedApp[]> {
  const client = useTRPCClient();
  return useQuery({
    queryKey: [...useTRPC().apps.list.pathKey(), { every: true, archived }],
    enabled,
    async queryFn({ signal }) {
      const apps: ListedApp[] = [];
      let cursor: string | null = null;
      do {
        const page: Outputs["apps"]["list"] = await client.apps.list.query(
          { archived, limit: PAGE, cursor },
          { signal },
        );
        apps.push(...page.items);
        cursor = page.next_cursor;
      } while (cursor);
      return apps;
    },
  });
}

/** The names, by id, of the Apps that the person can see. */
export function useAppNames(enabled: boolean = true): ReadonlyMap<string, string> | undefined {
  const { data } = useAllApps(false, { enabled });
  return useMemo(() => data && new Map(data.map(({ id, name }) => [id, name])), [data]);
}
