/** Long work that pauses every so often, so that whoever runs it can let other work in. */
export type Steps<Outcome> = Generator<void, Outcome>;

/** A few milliseconds of work. */
export const ROWS_A_STEP = 2000;

export function atOnce<Outcome>(steps: Steps<Outcome>): Outcome {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export function* forEachInSteps<Row>(rows: Iterable<Row>, visit: (row: Row, index: number) => void): Steps<void> {
  let index = 0;
  for (const row of rows) {
    if (index > 0 && index % ROWS_A_STEP === 0) yield;
    visit(row, index++);
  }
}

export function* mapInSteps<Row, Mapped>(
  rows: Iterable<Row>,
  map: (row: Row, index: number) => Mapped,
): Steps<Mapped[]> {
  const mapped: Mapped[] = [];
  yield* forEachInSteps(rows, (row, index) => mapped.push(map(row, index)));
  return mapped;
}

/** Maps each row when it is asked for, on every pass. */
export function mapLazily<Row, Mapped>(
  rows: Iterable<Row>,
  map: (row: Row, index: number) => Mapped,
): Iterable<Mapped> {
  return {
    *[Symbol.iterator](): Generator<Mapped> {
      let index = 0;
      for (const row of rows) yield map(row, index++);
    },
  };
}

/** A stable merge sort, as the built-in one cannot pause. */
export function* sortInSteps<Row>(rows: readonly Row[], order: (a: Row, b: Row) => number): Steps<Row[]> {
  if (rows.length <= ROWS_A_STEP) {
    yield;
    return rows.toSorted(order);
  }
  const middle = rows.length >> 1;
  const left = yield* sortInSteps(rows.slice(0, middle), order);
  const right = yield* sortInSteps(rows.slice(middle), order);
  const merged: Row[] = [];
  let next = 0;
  yield* forEachInSteps(left, (row) => {
    for (let rival = right[next]; rival !== undefined && order(rival, row) < 0; rival = right[++next])
      merged.push(rival);
    merged.push(row);
  });
  return merged.concat(right.slice(next));
}
