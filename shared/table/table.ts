/**
 * A `csv` in memory. Cells stay text, in their column type's one spelling (`3.5`, `true`, `2027-03-15 14:00`),
 * so `00742` and long numbers survive. Every row has one cell for each column, and column names are unique.
 */
export interface Table {
  columns: string[];
  rows: string[][];
}

/** A table that need not be in memory. Its rows can be gone through any number of times. */
export interface RowSource {
  columns: string[];
  rows: Iterable<string[]>;
}
