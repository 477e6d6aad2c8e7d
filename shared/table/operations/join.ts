import { z } from "zod";
import { LIMITS } from "../../limits.ts";
import { uniqueNames } from "../column-names.ts";
import { forEachInSteps, type Steps } from "../steps.ts";
import type { Columns, Operation, RowStream } from "./operation.ts";
import { columnIndex, keyOf, sizeLimit, sizeOf, TableFault } from "./typed-table.ts";

const pairSchema = z.strictObject({ column: z.string().default(""), equals: z.string().optional() });
const schema = z.strictObject({
  on: z.array(pairSchema).default([]).describe("Columns that must match. `equals` is the second table's name for one."),
  keep: z.enum(["all", "matched", "unmatched"]).default("all").describe("Which rows of the first table to keep."),
});
type Arguments = z.output<typeof schema>;

function otherKeys({ on }: Arguments): string[] {
  return on.map(({ column, equals }) => equals || column);
}

/** The second table's columns that are added: not its keys, which the first table has. */
function addedOf(args: Arguments, names: string[]): string[] {
  return args.keep === "unmatched" ? [] : names.filter((name) => !otherKeys(args).includes(name));
}

export const join: Operation<Arguments> = {
  arguments: schema,
  gap: ({ on }) => (on.length > 0 ? undefined : "a column to match on"),
  needs: (args) => [...args.on, ...otherKeys(args).map((column) => ({ column, side: 1 as const }))],
  renamed: ({ on }, rename) => ({
    on: on.map((pair) => {
      const [column, equals] = [rename(pair.column), rename(pair.equals || pair.column, 1)];
      return pair.equals || equals !== column ? { column, equals } : { column };
    }),
  }),
  summary: ({ on }) => `Matches rows on ${on.map(({ column }) => column).join(", ")}`,
  columns(args, [first, second]): Columns {
    if (args.keep === "unmatched") return first;
    if (!first || !second) return undefined;
    const all = [...first, ...second.filter(({ name }) => addedOf(args, [name]).length > 0)];
    const names = uniqueNames(all.map(({ name }) => name));
    return all.map((column, at) => ({ ...column, name: names[at] ?? column.name }));
  },
  holds: () => 1,
  *stream(args, input, { others: [other] = [] }): Steps<RowStream> {
    if (!other) throw new TableFault("A join needs two tables.");
    const keys = args.on.map(({ column }) => columnIndex(input, column));
    const theirKeys = otherKeys(args).map((name) => columnIndex(other, name));
    const names = addedOf(args, other.columns);
    const added = names.map((name) => columnIndex(other, name));

    const matches = new Map<string, Partners>();
    yield* forEachInSteps(other.rows, (row) => {
      // An empty key is an unknown, and matches nothing.
      if (theirKeys.some((at) => !row[at]?.trim())) return;
      const key = keyOf(row, theirKeys);
      const found = matches.get(key) ?? { rows: [], size: 0 };
      const cells = added.map((at) => row[at] ?? "");
      matches.set(key, found);
      found.rows.push(cells);
      found.size += sizeOf(cells);
    });

    // The result is measured before any of it is made, so one past a limit costs no more than its inputs.
    const blank = { rows: [added.map(() => "")], size: added.length };
    const count = sizeLimit(`${FEWER_MATCHES} Pick columns can leave out long ones.`);
    let rowCount = 0;
    const partnersOf = (row: string[]): Partners => partnersFor(args.keep, matches.get(keyOf(row, keys)), blank);
    yield* forEachInSteps(input.rows, (row) => {
      const { rows, size } = partnersOf(row);
      rowCount += rows.length;
      if (rowCount > LIMITS.tableRows) throw new TableFault(TOO_MANY_MATCHES);
      count(size + rows.length * sizeOf(row), rows.length * (row.length + added.length));
    });

    function* joined(): Generator<string[] | undefined> {
      for (const row of input.rows) {
        const partners = partnersOf(row).rows;
        if (partners.length === 0) yield undefined;
        for (const partner of partners) yield row.concat(partner);
      }
    }
    return { columns: uniqueNames([...input.columns, ...names]), rows: joined() };
  },
};

const FEWER_MATCHES = "Match on a column that tells rows apart, or remove duplicates first.";
const TOO_MANY_MATCHES = `The join would make more than ${LIMITS.tableRows.toLocaleString("en")} rows. ${FEWER_MATCHES}`;

/** The cells that each match adds to a row, and their size in all. */
interface Partners {
  rows: string[][];
  size: number;
}

const NO_PARTNERS: Partners = { rows: [], size: 0 };

/** A row that is kept with no match has one blank partner. */
function partnersFor(keep: Arguments["keep"], found: Partners | undefined, blank: Partners): Partners {
  if (found) return keep === "unmatched" ? NO_PARTNERS : found;
  return keep === "matched" ? NO_PARTNERS : blank;
}
