import { useNavigate, useSearch } from "@tanstack/react-router";
import { KeyRound, Plus, Redo2, Trash2, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { messageOf } from "../api/refusal.ts";
import { useFindKey } from "../artifacts/grid/filter-controls.tsx";
import type { Sort } from "../artifacts/grid/sort-rows.ts";
import { KeysHelp } from "../artifacts/review/grid-keys.tsx";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";
import { SearchInput } from "../ui/search-input.tsx";
import { useSettled } from "../ui/use-settled.ts";
import { RowsGrid, SHEET_KEYS } from "./rows-grid.tsx";
import { useRowEdits } from "./use-row-edits.ts";
import { useRowPages } from "./use-row-pages.ts";
import { type Sheet, useSheet } from "./use-sheet.ts";
import { useRefreshTables } from "./use-table.ts";

const LONGEST_SEARCH = 200;

/** The grid with its tools. Its search and its sort are in the address. */
export function TableRows({ table }: { table: StoredTableReply }): ReactNode {
  const { q = "", sort: sortedBy, descending } = useSearch({ from: "/workspace/tables/$tableId" });
  const navigate = useNavigate({ from: "/tables/$tableId" });
  const refresh = useRefreshTables();
  const grid = useRef<HTMLTableElement>(null);
  const searchBox = useFindKey(true);
  const focusGrid = (): void => grid.current?.focus({ preventScroll: true });
  const [typed, setTyped] = useState(q);
  const search = useSettled(typed).trim().slice(0, LONGEST_SEARCH);
  const column = table.columns.findIndex(({ name }) => name === sortedBy);
  const sort: Sort | undefined =
    column < 0 ? undefined : { column, direction: descending ? "descending" : "ascending" };
  const query = { search: search || undefined, ...(sort && { sort: sortedBy, descending }) };
  const pages = useRowPages(table, query, Number(table.can.write));
  const edits = useRowEdits(table);
  const sheet = useSheet(table, pages, edits, focusGrid);

  const showSearch = useEffectEvent((text: string) => {
    if (text === q) return;
    sheet.restart();
    void navigate({ search: (was) => ({ ...was, q: text || undefined }), replace: true });
  });
  useEffect(() => showSearch(search), [search]);

  function onSort(next: Sort | undefined): void {
    const by = next && table.columns[next.column]?.name;
    sheet.restart();
    void navigate({
      search: (was) => ({ ...was, sort: by, descending: next?.direction === "descending" || undefined }),
      replace: true,
    });
  }

  function addRow(): void {
    if (sheet.cursor.position === pages.total) sheet.saveDraft();
    sheet.go({ position: pages.total, column: 0 });
    focusGrid();
  }

  const count = search
    ? `${pages.total.toLocaleString("en")} of ${formatCount(table.row_count, "row")}`
    : formatCount(pages.total, "row");
  return (
    <section aria-label="Rows" className="flex min-h-0 flex-1 flex-col">
      <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1.5 border-b px-4 py-2">
        <SearchInput
          ref={searchBox}
          label="Search rows"
          maxLength={LONGEST_SEARCH}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          className="max-w-64 flex-1 basis-40"
        />
        <p role="status" className="text-muted text-sm tabular-nums">
          {search && pages.isLoading && !pages.error ? "Searching…" : count}
        </p>
        <div className="ml-auto flex items-center gap-1">
          {table.can.write && (
            <>
              <IconButton icon={Undo2} label="Undo" disabled={!edits.canUndo} onClick={edits.undo} />
              <IconButton icon={Redo2} label="Redo" disabled={!edits.canRedo} onClick={edits.redo} />
              <KeysHelp keys={SHEET_KEYS} />
              <Button icon={Trash2} variant="ghost" disabled={sheet.selectedRows < 1} onClick={sheet.deleteRows}>
                {sheet.selectedRows > 1 ? `Delete ${formatCount(sheet.selectedRows, "row")}` : "Delete row"}
              </Button>
              <Button icon={Plus} onClick={addRow}>
                Add row
              </Button>
            </>
          )}
        </div>
      </div>
      {Boolean(pages.error) && (
        <Notice
          tone="danger"
          className="m-2"
          action={
            <Button size="sm" onClick={refresh}>
              Try again
            </Button>
          }
        >
          {messageOf(pages.error)}
        </Notice>
      )}
      <RowsGrid {...{ table, grid, pages, edits, sheet, search, sort, onSort }} onAddRow={addRow} />
      <div className="flex min-h-9 shrink-0 flex-wrap items-center gap-x-3 border-t px-4 py-1 text-muted text-sm">
        <Guidance table={table} sheet={sheet} search={search} />
        <span className="ml-auto flex min-w-0 items-center gap-1.5">
          {edits.isSaving && <span className="mr-2">Saving…</span>}
          <KeyRound size={12} />
          <span className="truncate">Key: {table.key.join(", ")}</span>
        </span>
      </div>
    </section>
  );
}

function Guidance({ table, sheet, search }: { table: StoredTableReply; sheet: Sheet; search: string }): ReactNode {
  const isDrafting = sheet.draft.some(Boolean);
  const missing = table.columns.find(({ name }, at) => table.key.includes(name) && !sheet.draft[at]?.trim());
  const drafting = missing
    ? `The new row is not saved yet. It needs its ${missing.name}.`
    : "The new row is not saved yet.";
  const writing = search
    ? "A row that you add or change is saved, but shows only if it matches the search."
    : "Type in a cell, or paste from a spreadsheet. Each edit is saved at once.";
  const resting = table.can.write
    ? writing
    : `You can read this table. Ask ${table.owner.name} if you need to change it.`;
  return (
    <>
      <p aria-live="polite" className={isDrafting ? "text-warning" : "max-md:hidden"}>
        {isDrafting ? drafting : resting}
      </p>
      {isDrafting && (
        <span className="flex gap-1 text-ink">
          <Button size="sm" disabled={missing !== undefined} onClick={sheet.saveDraft}>
            Save row
          </Button>
          <Button size="sm" variant="ghost" onClick={sheet.dropDraft}>
            Discard
          </Button>
        </span>
      )}
    </>
  );
}
