import { z } from "zod";
import type { Column } from "../../app/data-type.ts";
import { LIMITS } from "../../limits.ts";
import { foldName } from "../column-names.ts";
import { quote } from "../issue-list.ts";
import { amountKeeper, unitOf } from "../number-cell.ts";
import { MOST_COLUMNS } from "../size-guard.ts";
import { spellCell } from "../spell-cell.ts";
import { forEachInSteps, type Steps } from "../steps.ts";
import type { Columns, Conflict, Operation, RowStream } from "./operation.ts";
import {
  cellFault,
  readNamedColumn,
  sizeLimit,
  sizeOf,
  TableFault,
  type TypedRows,
  tooManyRows,
} from "./typed-table.ts";

const aliasSchema = z.strictObject({ column: z.string().default(""), as: z.string().default("") });
const schema = z.strictObject({
  same: z.array(aliasSchema).default([]).describe("Columns that go under another name, `as`, in whichever table."),
  source_column: z.string().optional().describe("A column to add, which says what table each row came from."),
});
type Arguments = z.output<typeof schema>;

export const append: Operation<Arguments> = {
  arguments: schema,
  gap: ({ same }) => (same.every(({ column, as }) => column && as) ? undefined : "both names of a pair of columns"),
  conflicts: (args, tables) => conflictsIn(args, tables),
  renamed: (args, rename, { inputs }) => ({ same: aliasesAfter(args, inputs, rename) }),
  summary: ({ source_column }) =>
    `Puts its tables under one another${source_column ? `, named in ${source_column}` : ""}`,
  columns(args, inputs): Columns {
    if (inputs.length === 0 || inputs.includes(undefined)) return undefined;
    const source = args.source_column ? [{ name: args.source_column }] : [];
    return [...mergedColumns(membersOf(matcher(args), inputs), inputs.length), ...source];
  },
  multiplies: true,
  *stream(args, input, { others = [] }): Steps<RowStream> {
    const tables = [input, ...others].map((table, side) => ({ ...table, name: table.name ?? `table ${side + 1}` }));
    const [conflict] = conflictsIn(
      args,
      tables.map(({ name, declared }) => ({ name, columns: declared })),
    );
    if (conflict) throw new TableFault(`The stage ${conflict.message}`);
    // The declared names are matched first, so that the result spells them as the canvas has said.
    const match = matcher(args);
    const members = membersOf(
      match,
      tables.map(({ declared }) => declared),
    );
    const types = new Map(mergedColumns(members, tables.length).map((column) => [column.name, column]));
    const headers = tables.map(({ columns }) => match(columns));
    const columns = [...new Set(headers.flat())];
    const { source_column } = args;
    if (source_column && columns.includes(source_column)) throw new TableFault(`The stage ${sourceTaken(args)}`);
    if (source_column) columns.push(source_column);
    if (columns.length > MOST_COLUMNS) throw new TableFault(TOO_WIDE);

    // The result is measured before any of it is made.
    const count = sizeLimit("Append fewer tables, or pick fewer columns first.");
    let rowCount = 0;
    for (const { rows } of tables) {
      yield* forEachInSteps(rows, (row) => {
        if (++rowCount > LIMITS.tableRows) throw tooManyRows("Filter the tables first.");
        count(sizeOf(row) + columns.length - row.length, columns.length);
      });
    }

    const places = new Map(columns.map((name, at) => [name, at]));
    const parts: { table: TypedRows; blank: string[]; moves: Move[] }[] = [];
    for (const [side, table] of tables.entries()) {
      const moves: Move[] = [];
      for (const [from, name] of (headers[side] ?? []).entries())
        moves.push({ from, to: places.get(name) ?? 0, spell: yield* speller(table, from, types.get(name)) });
      parts.push({ table, moves, blank: columns.map((name) => (name === source_column ? table.name : "")) });
    }
    function* appended(): Generator<string[]> {
      for (const { table, blank, moves } of parts) {
        let index = 0;
        for (const row of table.rows) {
          const cells = [...blank];
          for (const { from, to, spell } of moves) cells[to] = spell?.(row[from] ?? "", index) ?? row[from] ?? "";
          index++;
          yield cells;
        }
      }
    }
    return { columns, rows: appended() };
  },
};

const TOO_WIDE = `The tables have more than ${MOST_COLUMNS.toLocaleString("en")} columns between them, which is the limit.`;

function sourceTaken({ source_column }: Arguments): string {
  return `needs another name for the column that names the table, since \`${source_column}\` is taken.`;
}

interface Move {
  from: number;
  to: number;
  spell: ((cell: string, index: number) => string) | undefined;
}

/** A column that only another table declares must be read as that type too, or `1,5` would stand among numbers. */
function* speller(table: TypedRows, at: number, type: Column | undefined): Steps<Move["spell"]> {
  const name = table.columns[at] ?? "";
  const isPlain = (type?.type ?? "string") === "string" && !type?.options;
  if (!type || isPlain || table.declared?.some((column) => column.name === name)) return undefined;
  const notation = yield* readNamedColumn(table, name);
  const keep = amountKeeper("Give the currency a column of its own");
  return (cell, index) => {
    const spelled = spellCell(cell, type, notation);
    const isAmount = type.type === "number" && typeof spelled === "string";
    const clash = isAmount ? keep({ digits: spelled, unit: unitOf(cell) }) : undefined;
    if (typeof spelled === "string" && !clash) return spelled;
    const { message } = cellFault(index, name, typeof spelled === "string" ? `${clash}` : spelled.fault);
    throw new TableFault(`In ${quote(table.name ?? "")}: ${message}`);
  };
}

type Matcher = (header: readonly string[]) => string[];

/**
 * Takes each table's header in turn, and gives the result's name for each of its columns. `Order No` goes under an
 * earlier `order_no`. Two columns of one table never share a name, so no cell is lost.
 */
function matcher({ same }: Arguments): Matcher {
  const aliases = new Map(same.map(({ column, as }) => [column, as]));
  const known = new Set<string>();
  const byFold = new Map<string, string>();
  return (header) => {
    const taken = new Set(header);
    const targets = header.map((name) => {
      const wanted = aliases.get(name) || name;
      const target = known.has(wanted) ? wanted : (byFold.get(foldName(wanted)) ?? wanted);
      if (taken.has(target)) return name;
      taken.add(target);
      return target;
    });
    for (const target of targets) {
      known.add(target);
      if (!byFold.has(foldName(target))) byFold.set(foldName(target), target);
    }
    return targets;
  };
}

/** By the result's name, the declared columns that go under it. */
type Members = Map<string, { side: number; column: Column }[]>;

function membersOf(match: Matcher, inputs: Columns[]): Members {
  const members: Members = new Map();
  for (const [side, columns = []] of inputs.entries()) {
    const targets = match(columns.map(({ name }) => name));
    for (const [at, column] of columns.entries()) {
      const target = targets[at] ?? column.name;
      const found = members.get(target) ?? [];
      found.push({ side, column });
      members.set(target, found);
    }
  }
  return members;
}

/** The result promises of a column only what holds in every table. */
function mergedColumns(members: Members, tableCount: number): Column[] {
  return [...members].map(([name, found]) => {
    const columns = found.map(({ column }) => column);
    const type = columns.find((column) => column.type)?.type;
    const hasOptions = columns.length === tableCount && columns.every(({ options }) => options?.length);
    return {
      name,
      ...(type && { type }),
      ...(columns.every(({ required }) => required === false) && { required: false }),
      ...(hasOptions && { options: [...new Set(columns.flatMap(({ options = [] }) => options))] }),
      ...(columns.every(({ drop_time }) => drop_time) && { drop_time: true }),
    };
  });
}

const TYPE_WORDS = { string: "text", number: "a number", boolean: "yes or no", date: "a date" };

function conflictsIn(args: Arguments, tables: { name: string; columns: Columns }[]): Conflict[] {
  const inputs = tables.map(({ columns }) => columns);
  const members = membersOf(matcher(args), inputs);
  const conflicts = [...members].flatMap(([name, found]): Conflict[] => {
    const typed = found.find(({ column }) => (column.type ?? "string") !== "string");
    const type = typed?.column.type ?? "string";
    const rival = found.find(({ column }) => (column.type ?? "string") !== type);
    if (!typed || !rival) return [];
    const [here, there] = [typed, rival].map(
      ({ side, column }) => `${TYPE_WORDS[column.type ?? "string"]} in \`${tables[side]?.name}\``,
    );
    const message = `cannot put the column \`${name}\` together: it is ${here}, and ${there}.`;
    return [{ code: "column_type", message, retype: { side: rival.side, column: rival.column.name, type } }];
  });
  const isTaken = args.source_column !== undefined && members.has(args.source_column);
  return isTaken ? [...conflicts, { code: "bad_argument", message: sourceTaken(args) }] : conflicts;
}

/** Columns that were put together stay together when only one of them is renamed, and the result takes its new name. */
function aliasesAfter(
  args: Arguments,
  inputs: Columns[],
  rename: (column: string, side: number) => string,
): Arguments["same"] {
  const aliases = new Map(args.same.map(({ column, as }) => [column, as]));
  for (const [target, found] of membersOf(matcher(args), inputs)) {
    const names = found.map(({ side, column }) => ({ old: column.name, now: rename(column.name, side) }));
    if (names.every(({ old, now }) => old === now)) continue;
    const heading = names.find(({ old, now }) => old === target && now !== old)?.now ?? target;
    for (const [column, as] of aliases) if (as === target) aliases.set(column, heading);
    // A table that declares nothing may hold the old name too.
    if (inputs.includes(undefined)) aliases.set(target, heading);
    else for (const { old } of names) aliases.delete(old);
    for (const { now } of names) aliases.set(now, heading);
  }
  return [...aliases].flatMap(([column, as]) => (column === as ? [] : { column, as }));
}
