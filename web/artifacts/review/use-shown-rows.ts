import { useCallback, useDeferredValue, useEffect, useMemo, useState } from "react";
import { SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import { tableMark } from "../../../shared/table/cell-value.ts";
import { FLAG } from "../../../shared/table/operations/flag.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { ColumnLook } from "../grid/column-looks.ts";
import type { Filtering } from "../grid/filter-controls.tsx";
import { filterRows, isFiltering, NO_FILTER, rowTest } from "../grid/row-filter.ts";
import type { Sort } from "../grid/sort-rows.ts";
import { useSortedRows } from "../grid/use-sorted-rows.ts";
import { useSteps } from "../grid/use-steps.ts";
import type { Sources } from "./beside-source.tsx";
import { addedRows, cellAt, rowAt, type TableEdits } from "./table-edits.ts";
import type { EditableTable, GridEditing } from "./use-grid-editing.ts";

interface ShownRows {
  /** The table's own rows that pass the filter, in order. It changes with the filter and the sort alone. */
  matches: number[];
  /** Those, and then the added ones. */
  shown: number[];
  filtering: Filtering;
  isSearching: boolean;
  sort: Sort | undefined;
  onSort: (sort: Sort | undefined) => void;
  isSorting: boolean;
}

/**
 * A filter and a sort see the edits as they were when each was chosen, so that a row does not vanish or move while it
 * is being edited. They are worked out apart, so that typing a filter does not sort again.
 */
export function useShownRows(table: Table, looks: ColumnLook[], unsorted: number[], edits: TableEdits): ShownRows {
  const [order, setOrder] = useState<{ sort?: Sort; edits: TableEdits }>({ edits });
  const settled = useDeferredValue(order);
  const job = useMemo(() => {
    const { sort } = settled;
    if (!sort) return undefined;
    const cells = table.rows.map((_, row) => cellAt(table, settled.edits, { row, column: sort.column }));
    return { cells, mark: tableMark(table), direction: sort.direction };
  }, [table, settled]);
  const { rows = unsorted, isSorting } = useSortedRows(job);

  const [chosen, setChosen] = useState({ filter: NO_FILTER, edits });
  const passes = useMemo(() => {
    const test = rowTest(chosen.filter, looks);
    return isFiltering(chosen.filter) ? (row: number) => test(rowAt(table, chosen.edits, row)) : undefined;
  }, [table, looks, chosen]);
  const { outcome: matches = rows, isBusy } = useSteps(useCallback(() => filterRows(rows, passes), [rows, passes]));

  // How many added rows the filter has seen. Later ones always show, also where one takes the place of an undone row.
  const [seen, setSeen] = useState(0);
  if (edits.added < seen) setSeen(edits.added);
  const shown = useMemo(
    () =>
      matches.concat(
        addedRows(table.rows.length, edits.added).filter((row, at) => at >= seen || !passes || passes(row)),
      ),
    [table, matches, edits.added, seen, passes],
  );

  return {
    matches,
    shown,
    filtering: {
      table,
      cellsOf: (column) =>
        Array.from({ length: table.rows.length + edits.added }, (_, row) => cellAt(table, edits, { row, column })),
      filter: chosen.filter,
      onFilter(filter): void {
        setChosen({ filter, edits });
        setSeen(edits.added);
      },
    },
    isSearching: isBusy,
    sort: order.sort,
    onSort: (sort) => setOrder({ sort, edits }),
    isSorting,
  };
}

interface RowSource {
  /** Opens the file of the cursor's row, or closes the one that is open. Undefined when no row has a file. */
  toggle: (() => void) | undefined;
  /** The flag of the cursor's row, while its file is the open one. */
  flag: string | undefined;
  /** That row itself. */
  row: number | undefined;
  rowAdder: (fileName: string) => (() => void) | undefined;
}

/** Once a file is open, it follows the cursor from row to row. */
export function useRowSource(
  { table, shown, edits }: EditableTable,
  editing: GridEditing,
  sources: Sources,
): RowSource {
  const { files, opened, open } = sources;
  const column = table.columns.indexOf(SOURCE_FILE);
  const row = shown[editing.cursor.position] ?? -1;
  const name = sourceFileOf(table, edits, row);
  useEffect(() => {
    if (opened !== undefined && column >= 0) open(name);
  }, [row, name]);

  function rowAdder(fileName: string): (() => void) | undefined {
    const isAdded = addedRows(table.rows.length, edits.added).some(
      (added) => sourceFileOf(table, edits, added) === fileName,
    );
    return column < 0 || isAdded ? undefined : () => editing.addRow({ column, text: fileName });
  }

  return {
    toggle: column >= 0 && files.size > 0 ? () => open(opened === undefined ? name : undefined) : undefined,
    flag: opened === name ? flagOf(table, edits, row) : undefined,
    row: opened === name && row >= 0 ? row : undefined,
    rowAdder,
  };
}

export function flagOf(table: Table, edits: TableEdits, row: number): string {
  return cellAt(table, edits, { row, column: table.columns.indexOf(FLAG) }).trim();
}

/** The rows as they arrived, with the flagged ones brought to the front. */
export function flaggedFirst({ columns, rows }: Table): { order: number[]; flagged: number } {
  const at = columns.indexOf(FLAG);
  const all = Array.from(rows.keys());
  if (at < 0) return { order: all, flagged: 0 };
  const isFlagged = (row: number): boolean => Boolean(rows[row]?.[at]?.trim());
  const first = all.filter(isFlagged);
  return { order: first.concat(all.filter((row) => !isFlagged(row))), flagged: first.length };
}

function sourceFileOf(table: Table, edits: TableEdits, row: number): string {
  return cellAt(table, edits, { row, column: table.columns.indexOf(SOURCE_FILE) });
}
