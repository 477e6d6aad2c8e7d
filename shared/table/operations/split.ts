import { z } from "zod";
import { LIMITS } from "../../limits.ts";
import { forEachInSteps, mapLazily, type Steps } from "../steps.ts";
import { type Columns, type Conflict, nameClash, type Operation, type RowStream, withColumn } from "./operation.ts";
import { columnIndex, sizeLimit, sizeOf, TableFault, type TypedRows, tooManyRows } from "./typed-table.ts";

const MOST_PARTS = 100;

const schema = z.strictObject({
  column: z.string().default(""),
  separator: z.string().max(100).default(",").describe("Plain text. \\n is any line break."),
  into: z.enum(["columns", "rows"]).default("columns"),
  names: z
    .array(z.string())
    .max(MOST_PARTS)
    .default([])
    .describe("The new columns. The last takes the rest of the cell. The column itself stays, unless it is named."),
  trim: z.boolean().default(true).describe("Takes the spaces off each part, and makes no row of an empty one."),
});
type Arguments = z.output<typeof schema>;

export const split: Operation<Arguments> = {
  arguments: schema,
  gap({ separator, into, names }): string | undefined {
    if (separator === "") return "a separator";
    if (into === "rows") return undefined;
    return names.length < 2 || names.some((name) => !name.trim()) ? "names for two or more columns" : nameClash(names);
  },
  needs: ({ column }) => [{ column }],
  conflicts(args, [table]): Conflict[] {
    const message = takenName(args, table?.columns?.map(({ name }) => name) ?? []);
    return message ? [{ code: "bad_argument", message }] : [];
  },
  renamed: ({ column, names }, rename) => ({
    column: rename(column),
    names: names.map((name) => (name === column ? rename(name) : name)),
  }),
  summary: ({ column, into, names }) => `Splits ${column} into ${into === "rows" ? into : names.join(", ")}`,
  columns({ column, into, names }, [input]): Columns {
    const at = input?.findIndex(({ name }) => name === column) ?? -1;
    if (at < 0) return input;
    if (into === "rows") return withColumn(input, { name: column });
    return (
      input &&
      withParts(
        input,
        at,
        names.includes(column),
        names.map((name) => ({ name })),
      )
    );
  },
  multiplies: true,
  *stream(args, input): Steps<RowStream> {
    const at = columnIndex(input, args.column);
    if (args.into === "rows") return yield* intoRows(args, input, at);
    const taken = takenName(args, input.columns);
    if (taken) throw new TableFault(`The stage ${taken}`);
    const { names, column } = args;
    const replaces = names.includes(column);
    const partsOf = splitter(args);
    const count = sizeLimit("Split into fewer columns, or filter the rows first.");
    const rows = mapLazily(input.rows, (row) => {
      const parts = [...partsOf(row[at] ?? "", names.length)];
      const cells = withParts(
        row,
        at,
        replaces,
        names.map((_, place) => parts[place] ?? ""),
      );
      count(sizeOf(cells), cells.length);
      return cells;
    });
    return { columns: withParts(input.columns, at, replaces, names), rows };
  },
};

function withParts<Cell>(row: Cell[], at: number, replaces: boolean, parts: Cell[]): Cell[] {
  return replaces ? row.toSpliced(at, 1, ...parts) : row.toSpliced(at + 1, 0, ...parts);
}

/** Writing over another column would lose its text. */
function takenName({ column, into, names }: Arguments, header: string[]): string | undefined {
  const taken = into === "columns" ? names.find((name) => name !== column && header.includes(name)) : undefined;
  return taken && `needs another name for its new column \`${taken}\`, since the table has one already.`;
}

function* intoRows(args: Arguments, input: TypedRows, at: number): Steps<RowStream> {
  const partsOf = splitter(args);
  /** A row with nothing in that cell is still a row. */
  function* cellsFor(row: string[]): Generator<string> {
    let isEmpty = true;
    for (const part of partsOf(row[at] ?? "", Infinity)) {
      if (args.trim && part === "") continue;
      isEmpty = false;
      yield part;
    }
    if (isEmpty) yield "";
  }

  // The result is measured before any of it is made.
  const advice = "Filter the rows first, or pick fewer columns.";
  const count = sizeLimit(advice);
  let rowCount = 0;
  yield* forEachInSteps(input.rows, (row) => {
    const rest = sizeOf(row) - (row[at]?.length ?? 0);
    for (const cell of cellsFor(row)) {
      if (++rowCount > LIMITS.tableRows) throw tooManyRows(advice);
      count(rest + cell.length, row.length);
    }
  });

  function* rows(): Generator<string[]> {
    for (const row of input.rows) for (const cell of cellsFor(row)) yield row.with(at, cell);
  }
  return { columns: input.columns, rows: rows() };
}

/** Gives at most `most` parts of a cell, of which the last is all that is left. */
function splitter({ separator, trim }: Arguments): (cell: string, most: number) => Generator<string> {
  const pattern = new RegExp(patternOf(separator, trim), "g");
  const tidy = (part: string): string => (trim ? part.trim() : part);
  return function* (cell, most) {
    const text = separator === " " ? tidy(cell) : cell;
    let start = 0;
    for (let made = 1; made < most; made++) {
      pattern.lastIndex = start;
      const found = pattern.exec(text);
      if (!found) break;
      yield tidy(text.slice(start, found.index));
      start = found.index + found[0].length;
    }
    yield tidy(text.slice(start));
  };
}

function patternOf(separator: string, trim: boolean): string {
  if (separator === "\n") return String.raw`\r\n?|\n`;
  // "Ada  Lovelace" has two words.
  if (separator === " " && trim) return String.raw`\s+`;
  return separator.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
