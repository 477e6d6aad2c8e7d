import { z } from "zod";
import { forEachInSteps, mapLazily, type Steps } from "../steps.ts";
import {
  type Figure,
  figureFor,
  measureColumn,
  measureName,
  measureNeeds,
  measureSchema,
  newTally,
  renamedMeasure,
  type Tally,
} from "./measure.ts";
import { columnAs, nameClash, type Operation, type RowStream } from "./operation.ts";
import { columnIndex, keyOf } from "./typed-table.ts";

const namedMeasureSchema = measureSchema.extend({
  as: z.string().optional().describe("The result's column: count, sum_COLUMN and so on when left out."),
});

const schema = z.strictObject({
  by: z.array(z.string()).default([]).describe("One row comes out for each set of values. With none, one in all."),
  measures: z.array(namedMeasureSchema).default([{ kind: "count" }]),
});
type Arguments = z.output<typeof schema>;

function namesOf({ by, measures }: Arguments): string[] {
  return [...by, ...measures.map(measureName)];
}

interface Group {
  cells: string[];
  /** One for each figure. */
  tallies: Tally[];
}

export const group: Operation<Arguments> = {
  arguments: schema,
  gap: (args) => (namesOf(args).length > 0 ? nameClash(namesOf(args)) : "a column to group by, or a figure"),
  needs: ({ by, measures }) => [...by.map((column) => ({ column })), ...measures.flatMap(measureNeeds)],
  renamed: ({ by, measures }, rename) => ({
    by: by.map((column) => rename(column)),
    measures: measures.map((measure) => renamedMeasure(measure, rename)),
  }),
  summary: ({ by, measures }) =>
    `${measures.map(measureName).join(", ") || "One row"} for ${by.length > 0 ? `each ${by.join(", ")}` : "the whole table"}`,
  columns: ({ by, measures }, [input]) => [
    ...by.map((name) => columnAs(input, name, name)),
    ...measures.map((measure) => measureColumn(measure, input, measureName(measure))),
  ],
  holds: () => 0,
  *stream(args, input): Steps<RowStream> {
    const keys = args.by.map((name) => columnIndex(input, name));
    const figures: Figure[] = [];
    for (const measure of args.measures) figures.push(yield* figureFor(measure, input));
    const groups = new Map<string, Group>();
    const groupOf = (row: string[]): Group => {
      const key = keyOf(row, keys);
      const found = groups.get(key) ?? {
        cells: keys.map((at) => row[at] ?? ""),
        tallies: figures.map(newTally),
      };
      groups.set(key, found);
      return found;
    };
    // A table with no rows still has a count.
    if (keys.length === 0) groupOf([]);
    yield* forEachInSteps(input.rows, (row, index) => {
      for (const [at, tally] of groupOf(row).tallies.entries()) figures[at]?.add(tally, row, index);
    });
    const rows = mapLazily(groups.values(), ({ cells, tallies }) => [
      ...cells,
      ...tallies.map((tally, at) => figures[at]?.cellOf(tally) ?? ""),
    ]);
    return { columns: namesOf(args), rows };
  },
};
