import { z } from "zod";
import { uniqueNames } from "../column-names.ts";
import { quote } from "../issue-list.ts";
import { forEachInSteps, mapLazily, type Steps } from "../steps.ts";
import {
  figureFor,
  measureColumn,
  measureName,
  measureNeeds,
  measureSchema,
  newTally,
  renamedMeasure,
  type Tally,
} from "./measure.ts";
import { type Columns, type Conflict, columnAs, nameClash, type Operation, type RowStream } from "./operation.ts";
import { cellFault, columnIndex, keyOf, sizeLimit, sizeOf, TableFault } from "./typed-table.ts";

export const MOST_PIVOT_COLUMNS = 500;
/** What an empty cell is called as a heading. */
const EMPTY = "(empty)";

const schema = z.strictObject({
  by: z.array(z.string()).default([]).describe("One row comes out for each set of values. With none, one in all."),
  column: z.string().default("").describe("Each of its values becomes a column."),
  measure: measureSchema.default({ kind: "count" }).describe("What each cell holds."),
  values: z
    .array(z.string())
    .max(MOST_PIVOT_COLUMNS)
    .default([])
    .describe("The values that get a column, in order. Left out, they are the column's options, or those found."),
  other: z.string().optional().describe("A column for the values that are not listed, which otherwise fail."),
});
type Arguments = z.output<typeof schema>;

/** The values that get a column whatever the data holds. Undefined if it is the data that says. */
function fixedValues({ column, values }: Arguments, input: Columns): string[] | undefined {
  const declared = input?.find(({ name }) => name === column);
  const options = declared?.options?.length ? declared.options : declared?.type === "boolean" ? ["true", "false"] : [];
  const fixed = [...new Set((values.length > 0 ? values : options).map(headingOf))];
  return fixed.length > 0 ? fixed : undefined;
}

function headingOf(cell: string): string {
  return cell.trim() || EMPTY;
}

function otherOf({ values, other }: Arguments): string[] {
  return values.length > 0 && other?.trim() ? [other.trim()] : [];
}

export const pivot: Operation<Arguments> = {
  arguments: schema,
  gap(args): string | undefined {
    if (!args.column) return "a column whose values become columns";
    return nameClash([...args.values.map(headingOf), ...otherOf(args)]) ?? nameClash([...args.by, args.column]);
  },
  needs: ({ by, column, measure }) => [
    ...[...by, column].filter(Boolean).map((name) => ({ column: name })),
    ...measureNeeds(measure),
  ],
  conflicts({ column, values }, [table]): Conflict[] {
    const options = table?.columns?.find(({ name }) => name === column)?.options?.map(headingOf) ?? [];
    if (values.length === 0 && options.length > MOST_PIVOT_COLUMNS)
      return [{ code: "bad_argument", message: `would make too many columns. ${tooMany(column)}` }];
    const stray = options.length > 0 && values.map(headingOf).find((each) => ![...options, EMPTY].includes(each));
    const message = `lists ${quote(stray || "")}, which is not one of the options of \`${column}\`.`;
    return stray ? [{ code: "unknown_option", message }] : [];
  },
  renamed: ({ by, column, measure, values }, rename, { renameValue }) => ({
    by: by.map((name) => rename(name)),
    column: rename(column),
    measure: renamedMeasure(measure, rename),
    values: values.map((value) => renameValue(column, value)),
  }),
  summary: ({ by, column, measure }) =>
    `${measureName(measure)} ${by.length > 0 ? `for each ${by.join(", ")}, ` : ""}with a column for each ${column}`,
  columns(args, [input]): Columns {
    const fixed = fixedValues(args, input);
    if (!fixed) return undefined;
    const names = uniqueNames([...args.by, ...fixed, ...otherOf(args)]);
    return names.map((name, at) =>
      at < args.by.length ? columnAs(input, name, name) : measureColumn(args.measure, input, name),
    );
  },
  holds: () => 0,
  multiplies: true,
  *stream(args, input): Steps<RowStream> {
    const keys = args.by.map((name) => columnIndex(input, name));
    const across = columnIndex(input, args.column);
    const figure = yield* figureFor(args.measure, input);
    const [other] = otherOf(args);
    const places = new Map([...(fixedValues(args, input.declared) ?? []), ...otherOf(args)].map((v, at) => [v, at]));

    function placeOf(row: string[], index: number): number {
      const heading = headingOf(row[across] ?? "");
      const place = places.get(heading) ?? places.get(other ?? "");
      if (place !== undefined) return place;
      if (args.values.length > 0) throw cellFault(index, args.column, `${quote(heading)} is not listed. ${UNLISTED}`);
      if (places.size >= MOST_PIVOT_COLUMNS) throw new TableFault(tooMany(args.column));
      return places.set(heading, places.size).size - 1;
    }

    const groups = new Map<string, { cells: string[]; id: number }>();
    // Only the cells that have rows are held, so memory follows the input and not the result.
    const tallies = new Map<number, Tally>();
    const slotOf = (id: number, place: number): number => id * 2 ** 20 + place;
    if (keys.length === 0) groups.set(keyOf([], keys), { cells: [], id: 0 });
    yield* forEachInSteps(input.rows, (row, index) => {
      const key = keyOf(row, keys);
      const found = groups.get(key) ?? { cells: keys.map((at) => row[at] ?? ""), id: groups.size };
      groups.set(key, found);
      const slot = slotOf(found.id, placeOf(row, index));
      const tally = tallies.get(slot) ?? newTally();
      tallies.set(slot, tally);
      figure.add(tally, row, index);
    });

    const count = sizeLimit("List the values that you need, or make fewer rows.");
    count(0, groups.size * (keys.length + places.size));
    const blank = figure.cellOf(newTally());
    const rows = mapLazily(groups.values(), ({ cells, id }) => {
      const row = [...cells];
      for (let place = 0; place < places.size; place++) {
        const tally = tallies.get(slotOf(id, place));
        row.push(tally ? figure.cellOf(tally) : blank);
      }
      count(sizeOf(row), 0);
      return row;
    });
    const columns = uniqueNames([...args.by, ...places.keys()]);
    return { columns, rows: columns.length > 0 ? rows : [] };
  },
};

const UNLISTED = "List it, name a column for the other values, or filter it out first";

function tooMany(column: string): string {
  return `The column ${quote(column)} has more than ${MOST_PIVOT_COLUMNS} different values, which is the limit. List the ones that you need, or group by it instead.`;
}
