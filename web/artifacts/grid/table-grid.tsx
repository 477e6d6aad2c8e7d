import { clsx } from "clsx";
import { Download } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import { tableMark } from "../../../shared/table/cell-value.ts";
import { writeSpreadsheetCsv } from "../../../shared/table/spreadsheet-csv.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import type { Table } from "../../../shared/table/table.ts";
import { Button } from "../../ui/button.tsx";
import { Popover } from "../../ui/popover.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { saveBlob } from "../../ui/save-blob.ts";
import { CopyButton } from "../copy-button.tsx";
import { PlainText } from "../plain-text.tsx";
import { type ColumnLook, columnLooks, mayBeCut } from "./column-looks.ts";
import { FilterButton, FilterChips, TableSearch } from "./filter-controls.tsx";
import { CELL_CLASSES, GridFrame } from "./grid-frame.tsx";
import { CellText, Cents, useMarks, useRevealMatch } from "./matches.tsx";
import { filterRows, isFiltering, NO_FILTER, rowTest } from "./row-filter.ts";
import { ROW_HEIGHT } from "./row-window.ts";
import type { Sort } from "./sort-rows.ts";
import { useSortedRows } from "./use-sorted-rows.ts";
import { useSteps } from "./use-steps.ts";
import { useViewport } from "./use-viewport.ts";

export interface TableGridProps {
  table: Table;
  /** Its file's name. */
  name: string;
  /** It is what its page is about. */
  isMain?: boolean;
  onFiltered?: (isFiltered: boolean) => void;
}

export function TableGrid({ table, name, isMain = false, onFiltered }: TableGridProps): ReactNode {
  const looks = useMemo(() => columnLooks(table), [table]);
  const [sort, setSort] = useState<Sort>();
  const [filter, setFilter] = useState(NO_FILTER);
  const job = useMemo(
    () =>
      sort && {
        cells: table.rows.map((row) => row[sort.column] ?? ""),
        mark: tableMark(table),
        direction: sort.direction,
      },
    [table, sort],
  );
  const unsorted = useMemo(() => Array.from(table.rows.keys()), [table]);
  const { rows: order = unsorted, isSorting } = useSortedRows(job);
  const isFiltered = isFiltering(filter);
  const { outcome: shown = order, isBusy: isSearching } = useSteps(
    useCallback(() => {
      const passes = rowTest(filter, looks);
      return filterRows(order, isFiltered ? (row) => passes(table.rows[row] ?? []) : undefined);
    }, [table, looks, order, filter, isFiltered]),
  );
  const view = useViewport(shown.length);
  const marks = useMarks(filter, looks);
  useRevealMatch(view.scroller, shown);
  useEffect(() => {
    onFiltered?.(isFiltered);
    return () => onFiltered?.(false);
  }, [isFiltered, onFiltered]);

  const filtering = { table, filter, onFilter: setFilter };
  const isBusy = isSorting || isSearching;
  return (
    <>
      {table.rows.length > 0 && (
        <div className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b px-2 py-1.5">
          <div className="flex min-w-0 max-w-64 flex-1 basis-40 gap-1">
            <TableSearch label="Search rows" isMain={isMain} {...filtering} />
            <FilterButton {...filtering} />
          </div>
          <FilterChips {...filtering} />
          <p role="status" className="text-muted text-sm tabular-nums">
            {isFiltered &&
              (isSearching
                ? "Searching…"
                : `${shown.length.toLocaleString("en")} of ${formatCount(table.rows.length, "row")}`)}
          </p>
          {isFiltered && (
            <Button size="sm" variant="ghost" onClick={() => setFilter(NO_FILTER)}>
              Show all
            </Button>
          )}
          {isFiltered && shown.length > 0 && <TakeRows {...{ table, name, shown, isBusy }} />}
        </div>
      )}
      <GridFrame
        scroller={view.scroller}
        viewport={view.viewport}
        aria-label={name}
        aria-busy={isBusy}
        looks={looks}
        sort={sort}
        onSort={setSort}
        empty={table.rows.length > 0 ? "No row matches." : "This table has no rows."}
      >
        {(position) => (
          <tr key={position} aria-rowindex={position + 2} style={{ height: ROW_HEIGHT }} className="hover:bg-subtle">
            {looks.map((look, at) => (
              <Cell key={look.name} look={look} mark={marks[at]} text={table.rows[shown[position] ?? 0]?.[at] ?? ""} />
            ))}
          </tr>
        )}
      </GridFrame>
    </>
  );
}

/** The rows that pass the filter, in the order in which they are shown. */
function TakeRows({ table, name, shown, isBusy }: TableGridProps & { shown: number[]; isBusy: boolean }): ReactNode {
  const rows = formatCount(shown.length, "matching row");
  const taken = (): Table => ({ columns: table.columns, rows: shown.map((row) => table.rows[row] ?? []) });
  const download = (): void =>
    saveBlob(
      new Blob([writeSpreadsheetCsv(taken())], { type: "text/csv" }),
      name.replace(/(\.csv)?$/i, "-filtered.csv"),
    );
  return (
    <fieldset disabled={isBusy} className="ml-auto flex items-center gap-2">
      <CopyButton label={`Copy ${rows}`} name={rows} read={async () => writeCsv(taken())} />
      <Button size="sm" icon={Download} onClick={download}>
        Download {rows}
      </Button>
    </fieldset>
  );
}

function Cell({ look, text, mark }: { look: ColumnLook; text: string; mark: RegExp | undefined }): ReactNode {
  const line = <CellText text={text} look={look} mark={mark} />;
  if (!mayBeCut(text, look)) {
    return (
      <td className={clsx(CELL_CLASSES, look.isNumeric && "text-right tabular-nums")}>
        {line}
        <Cents look={look} text={text} />
      </td>
    );
  }
  const trigger = (
    <button
      type="button"
      className={clsx("block w-full truncate", look.isNumeric ? "text-right tabular-nums" : "text-left")}
    >
      {line}
    </button>
  );
  return (
    <td className={CELL_CLASSES}>
      <Popover trigger={trigger} label={look.name} align="start" className="w-110 max-w-[92vw] p-3">
        <PlainText text={text} />
      </Popover>
    </td>
  );
}
