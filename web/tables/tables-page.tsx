import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import { Archive, Plus, SearchX, Table2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { foldText, SearchInput } from "../ui/search-input.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";
import { NewTableDialog } from "./new-table-dialog.tsx";
import { SharingBadge } from "./table-sharing.tsx";

export function TablesPage(): ReactNode {
  const { archived = false } = useSearch({ from: "/workspace/tables" });
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  const [isCreating, setCreating] = useState(false);
  const [typed, setTyped] = useState("");
  const tables = useQuery({
    queryKey: [...trpc.storedTables.list.pathKey(), "all", archived],
    async queryFn(): Promise<StoredTableReply[]> {
      const all: StoredTableReply[] = [];
      for (let cursor: string | null | undefined; cursor !== null; ) {
        const page: { items: StoredTableReply[]; next_cursor: string | null } = await client.storedTables.list.query({
          archived,
          cursor,
        });
        all.push(...page.items);
        cursor = page.next_cursor;
      }
      return all;
    },
  });
  const create = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New table
    </Button>
  );
  const tabs = (
    <>
      <Link to="/tables" activeOptions={{ exact: true }} className={TAB_CLASSES}>
        All
      </Link>
      <Link to="/tables" search={{ archived: true }} className={TAB_CLASSES}>
        Archived
      </Link>
    </>
  );
  const none = archived ? (
    <EmptyState icon={Archive} title="Nothing is archived">
      A table that you delete stays here for 30 days.
    </EmptyState>
  ) : (
    <EmptyState icon={Table2} title="There are no tables yet" action={create}>
      A table keeps rows from one run to the next, such as customers or the orders seen so far. Apps read and write it,
      and so can you.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Tables" tabs={tabs}>
        <SearchInput
          label="Search tables"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          className="max-w-56"
        />
        {create}
      </PageHeader>
      <Loaded query={tables}>
        {(all) =>
          all.length === 0 ? (
            none
          ) : (
            <TableList tables={all.filter(({ name }) => foldText(name).includes(foldText(typed.trim())))} />
          )
        }
      </Loaded>
      {isCreating && <NewTableDialog onClose={() => setCreating(false)} />}
    </>
  );
}

function TableList({ tables }: { tables: StoredTableReply[] }): ReactNode {
  if (tables.length === 0) return <EmptyState icon={SearchX} title="No table has that in its name" />;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto p-4 md:p-6">
      <ul aria-label="Tables" className="mx-auto max-w-240 divide-y overflow-hidden rounded-lg border">
        {tables.map((table) => (
          <li key={table.id}>
            <Link
              to="/tables/$tableId"
              params={{ tableId: table.id }}
              className="flex flex-wrap items-center gap-x-3 px-3.5 py-2.5 -outline-offset-2 hover:bg-subtle"
            >
              <span className="flex size-8 items-center justify-center rounded-lg bg-success-soft text-csv">
                <Table2 size={16} />
              </span>
              <span className="min-w-0 flex-1 basis-48">
                <span className="flex items-center gap-2">
                  <span className="truncate font-medium">{table.name}</span>
                  <SharingBadge table={table} />
                </span>
                <span className="block truncate text-muted text-sm">
                  {table.columns.map(({ name }) => name).join(", ")}
                </span>
              </span>
              <span className="text-muted text-sm tabular-nums max-sm:ml-11">
                {joinFacts(
                  formatCount(table.row_count, "row"),
                  !table.can.own && table.owner.name,
                  table.archived_at
                    ? `archived ${describeMoment(table.archived_at)}`
                    : `changed ${describeMoment(table.updated_at)}`,
                )}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
