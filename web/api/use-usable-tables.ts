import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { type Outputs, useTRPC, useTRPCClient } from "./trpc.ts";

const PAGE = 1000;

/** Every stored table that the person can read. Their columns are edited in another tab, so it is read again on coming back. */
export function useUsableTables(enabled: boolean = true): UseQueryResult<StoredTableReply[]> {
  const client = useTRPCClient();
  return useQuery({
    queryKey: [...useTRPC().storedTables.list.pathKey(), { usable: true }],
    enabled,
    staleTime: 0,
    refetchOnWindowFocus: true,
    async queryFn({ signal }) {
      const tables: StoredTableReply[] = [];
      let cursor: string | null = null;
      do {
        const page: Outputs["storedTables"]["list"] = await client.storedTables.list.query(
          { limit: PAGE, cursor },
          { signal },
        );
        tables.push(...page.items);
        cursor = page.next_cursor;
      } while (cursor);
      return tables.sort((a, b) => a.name.localeCompare(b.name));
    },
  });
}

/** By id. */
export function useTableNames(enabled: boolean): ReadonlyMap<string, string> | undefined {
  const { data } = useUsableTables(enabled);
  return useMemo(() => data && new Map(data.map(({ id, name }) => [id, name])), [data]);
}
