import { useQueries, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { rowWindow } from "../artifacts/grid/row-window.ts";
import { type GridView, useViewport } from "../artifacts/grid/use-viewport.ts";
import { useSettled } from "../ui/use-settled.ts";

export type GridRow = Outputs["storedTables"]["window"]["rows"][number];

export interface RowQuery {
  search?: string;
  sort?: string;
  descending?: boolean;
}

export interface RowPages {
  view: GridView;
  /** Of the rows that match. */
  total: number;
  isLoading: boolean;
  error: unknown;
  /** Undefined while it is on its way. */
  rowAt(position: number): GridRow | undefined;
  positionOf(id: number): number | undefined;
  /** From `top` to `bottom`, both included. A row that is in view is given as it is seen. */
  load(top: number, bottom: number): Promise<GridRow[]>;
}

const PAGE = 100;
/** Rows this near to those in view are fetched too, so that scrolling seldom waits. */
const AHEAD = 60;

function offsetsBetween(top: number, bottom: number): number[] {
  const [first, last] = [Math.floor(Math.max(0, top) / PAGE), Math.floor(Math.max(0, top, bottom) / PAGE)];
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * PAGE);
}

/** Holds only the rows around those in view. `extraRows` are drawn after the table's own. */
export function useRowPages(table: StoredTableReply, query: RowQuery, extraRows: number): RowPages {
  const [trpc, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const [total, setTotal] = useState(table.row_count);
  const view = useViewport(total + extraRows);
  const { start, end } = rowWindow(view.viewport);
  const offsets = offsetsBetween(start - AHEAD, Math.min(end + AHEAD, total - 1));
  // While the scroll bar is dragged, the places that it passes are not asked for.
  const isSettled = useSettled(offsets.join()) === offsets.join();
  const results = useQueries({
    queries: offsets.map((offset) => ({
      ...trpc.storedTables.window.queryOptions({ id: table.id, offset, ...query }),
      enabled: isSettled,
      staleTime: Infinity,
      gcTime: 0,
    })),
  });
  const pages = results.map(({ data }) => (data?.revision === table.revision ? data : undefined));
  const newest = results.toSorted((a, b) => b.dataUpdatedAt - a.dataUpdatedAt)[0]?.data;
  if (newest && newest.total !== total) setTotal(newest.total);

  // One refresh at a time, so that a run which keeps writing cannot keep cancelling a slow search.
  const isFetching = results.some((result) => result.isFetching);
  const stamp = `${table.revision} ${table.writes}`;
  const seen = useRef(stamp);
  useEffect(() => {
    if (isFetching || seen.current === stamp) return;
    seen.current = stamp;
    void queryClient.invalidateQueries(trpc.storedTables.window.pathFilter());
  }, [isFetching, stamp, queryClient, trpc]);

  const pageShown = (offset: number): GridRow[] | undefined => pages[offsets.indexOf(offset)]?.rows;
  return {
    view,
    total,
    isLoading: pages.every((page) => !page),
    error: results.find(({ error }) => error)?.error,
    rowAt: (position) => pageShown(position - (position % PAGE))?.[position % PAGE],
    positionOf(id): number | undefined {
      for (const offset of offsets) {
        const at = pageShown(offset)?.findIndex((row) => row.id === id) ?? -1;
        if (at >= 0) return offset + at;
      }
      return undefined;
    },
    async load(top, bottom): Promise<GridRow[]> {
      const rows: GridRow[] = [];
      for (const offset of top > bottom ? [] : offsetsBetween(top, bottom)) {
        const page =
          pageShown(offset) ?? (await client.storedTables.window.query({ id: table.id, offset, ...query })).rows;
        rows.push(...page.slice(Math.max(0, top - offset), bottom + 1 - offset));
      }
      return rows;
    },
  };
}
