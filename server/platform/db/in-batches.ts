// A statement takes at most 65,535 parameters.
const BATCH_ROWS = 1000;

/** For inserting any number of rows, none included. */
export async function inBatches<Row, Out>(rows: Row[], insert: (batch: Row[]) => Promise<Out[]>): Promise<Out[]> {
  const results: Out[] = [];
  for (let start = 0; start < rows.length; start += BATCH_ROWS) {
    results.push(...(await insert(rows.slice(start, start + BATCH_ROWS))));
  }
  return results;
}
