import { useCallback, useDeferredValue, useMemo, useState } from "react";
import { tableMark } from "../../../shared/table/cell-value.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { ColumnLook } from "../grid/column-looks.ts";
import type { Filtering } from "../grid/filter-controls.tsx";
import { filterRows, isFiltering, NO_FILTER, rowTest } from "../grid/row-filter.ts";
import type { Sort } from "../grid/sort-rows.ts";
import { useSortedRows } from "../grid/use-sorted-rows.ts";
import { useSteps } from "../grid/use-steps.ts";
import { addedRows, cellAt, rowAt, type TableEdits } from "./table-edits.ts";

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
