import { loneValueFault } from "../../../shared/kinds/tool/store/stored-condition.ts";
import { referencesIn, rewriteCondition, writeConditionPath } from "../../../shared/language/condition.ts";
import { evaluate } from "../../../shared/language/evaluate.ts";
import { OperandFault } from "../../../shared/language/operators.ts";
import { type Condition, parseCondition } from "../../../shared/language/parse-condition.ts";
import { isTruthy, type Scope } from "../../../shared/language/values.ts";
import type { ColumnReading } from "../../../shared/table/cell-value.ts";
import { quote, quoteAll } from "../../../shared/table/issue-list.ts";
import { tidyKey } from "../../../shared/table/key-text.ts";
import { recordReader } from "../../../shared/table/records.ts";
import type { Db } from "../../platform/db/index.ts";
import { invalidAt, type Refusal } from "../../platform/rpc/index.ts";
import { declaredReading, readStoredColumn } from "./column-readings.ts";
import { isTextKey, type Layout, slotsOf } from "./fit-rows.ts";
import { likenessesEqualTo, lookupOf } from "./keys.ts";
import { cellsOf, type StoredRow } from "./read-rows.ts";

export interface RowFilter {
  /** As in `table_filter`, where the row is `item`. One that never says `item` may name columns bare: `id == "x"`. */
  condition?: string;
  /** What its other names stand for. List a name that has no value too, or it may be taken for a column. */
  scope?: Scope;
}

export interface RowCondition {
  /** Where the condition fixes the key: every row that can meet it has one of these. */
  lookups?: number[];
  /** Those of the rows that meet it. */
  keep(db: Db, rows: StoredRow[]): Promise<StoredRow[]>;
}

/** The answer for this row depends on how a column of text is read, which only its other cells can say. */
class ReadingNeeded extends Error {
  readonly column: string;

  constructor(column: string) {
    super(column);
    this.column = column;
  }
}

/** Only so can a text, or a part of one, read two ways. */
const MAY_READ_TWO_WAYS = /\p{Nd}\P{Nd}{1,2}\p{Nd}/u;

/** Refuses a condition that cannot be read, or that names what is not there. */
export function rowCondition(table: Layout, { condition = "", scope }: RowFilter): RowCondition {
  if (condition.trim() === "") return { keep: async (_db, rows) => rows };
  const names = table.columns.map(({ name }) => name);
  const toRecord = recordReader(names, table.columns);
  const readings = new Map(names.map((name) => [name, declaredReading(table, name)]));
  let item: ReturnType<typeof toRecord> = {};
  const rowScope: Scope = {
    ...scope,
    // Descriptors, so that a port is converted only if it is named.
    values: Object.defineProperties(
      {},
      { ...Object.getOwnPropertyDescriptors(scope?.values ?? {}), item: { get: () => item } },
    ),
    now: scope?.now ?? Date.now(),
    columnOf: ([head, name, ...rest]) =>
      head === "item" && name !== undefined && rest.length === 0
        ? (readings.get(name) ?? unread(name, MAY_READ_TWO_WAYS.test(String(item[name]))))
        : undefined,
  };
  const tree = withTidyKeys(table, readCondition(table, condition, scope), rowScope);

  return {
    lookups: lookupsFor(table, tree, rowScope),
    async keep(db, rows): Promise<StoredRow[]> {
      const kept: StoredRow[] = [];
      for (let at = 0, row = rows[0]; row; row = rows[at]) {
        item = toRecord(cellsOf(table, row));
        try {
          if (isTruthy(evaluate(tree, rowScope))) kept.push(row);
          at++;
        } catch (error) {
          if (error instanceof OperandFault) throw operandRefused(table, row, error);
          if (!(error instanceof ReadingNeeded)) throw error;
          readings.set(error.column, await readStoredColumn(db, table, error.column));
        }
      }
      return kept;
    },
  };
}

/** Reading a column may take all its rows, so it is put off until something asks. Finding by key seldom does. */
function unread(name: string, hasNotation: boolean): ColumnReading {
  const needed = (): never => {
    throw new ReadingNeeded(name);
  };
  return {
    get kind(): never {
      return needed();
    },
    get decimal_mark(): undefined {
      return hasNotation ? needed() : undefined;
    },
    get date_order(): undefined {
      return hasNotation ? needed() : undefined;
    },
  };
}

function parse(source: string): Condition {
  const tree = parseCondition(source);
  if (!tree.ok) throw invalidAt("condition", tree.issues.map(({ message }) => message).join(" "));
  return tree.value;
}

function readCondition(table: Layout, source: string, scope: Scope | undefined): Condition {
  const names = table.columns.map(({ name }) => name);
  const isOutside = (name: string): boolean => scope !== undefined && Object.hasOwn(scope.values, name);
  // A table of stock may well have a column `item`.
  const isRow = (path: string[]): boolean => path[0] === "item" && (path.length > 1 || !names.includes("item"));
  const saysItem = referencesIn(parse(source)).some(({ path }) => isRow(path));
  const tree = parse(
    rewriteCondition(source, (path) => {
      const [head = ""] = path;
      if (isRow(path) || (scope && (saysItem || !names.includes(head)))) return undefined;
      if (!isOutside(head)) return ["item", ...path];
      const column = writeConditionPath(["item", head]);
      throw invalidAt(
        "condition",
        `${quote(head)} is a column, and a field or a port too. Write ${column} for the column.`,
      );
    }),
  );
  for (const [head, name] of referencesIn(tree).map(({ path }) => path))
    if (head === "item" && name !== undefined && !names.includes(name)) throw noSuchColumn(table, name, "condition");
  const fault = loneValueFault(tree);
  if (fault) throw invalidAt("condition", `The condition cannot be used. ${fault}`);
  return tree;
}

function columnNamedBy(node: Condition): string | undefined {
  const [head, name, ...rest] = node.kind === "name" ? node.reference.path : [];
  return head === "item" && rest.length === 0 ? name : undefined;
}

function isAboutRow(node: Condition): boolean {
  return referencesIn(node).some(({ path }) => path[0] === "item");
}

/** A text key is tidied as it is stored. So is what it is compared with, or the text that stored a row would miss it. */
function withTidyKeys(table: Layout, tree: Condition, scope: Scope): Condition {
  const keys = table.columns.filter((column) => isTextKey(table, column)).map(({ name }) => name);
  const tidy = (value: unknown): unknown => (typeof value === "string" ? tidyKey(value) : value);
  function beside(cell: Condition, other: Condition, isList: boolean): Condition {
    const isCompared = keys.includes(columnNamedBy(cell) ?? "") && !isAboutRow(other);
    const values = isCompared ? valuesOf(other, scope, isList) : undefined;
    if (!values?.some((value) => tidy(value) !== value)) return visit(other);
    return { kind: "literal", value: isList ? values.map(tidy) : tidy(values[0]), start: 0, end: 0 };
  }
  function visit(node: Condition): Condition {
    if (node.kind === "unary") return { ...node, operand: visit(node.operand) };
    const [list, member] = node.kind === "call" && node.function.name === "contains" ? node.operands : [];
    if (node.kind === "call" && list && member) return { ...node, operands: [beside(member, list, true), member] };
    if (node.kind !== "binary") return node;
    const { operator, left, right } = node;
    if (operator === "includes") return { ...node, left: beside(right, left, true) };
    if (operator !== "==" && operator !== "!=") return { ...node, left: visit(left), right: visit(right) };
    return { ...node, left: beside(right, left, false), right: beside(left, right, false) };
  }
  return visit(tree);
}

export function noSuchColumn({ columns }: Layout, name: string, path: string): Refusal {
  const known = quoteAll(columns.map((column) => column.name));
  return invalidAt(path, `The table has no column ${quote(name)}. It has: ${known}.`);
}

/** A stored row has no number, so it goes by its key. */
export function cellInWords(table: Layout, { cells }: StoredRow, column: string): string {
  return `Row ${quoteAll(slotsOf(table, table.key).map((slot) => cells[slot] ?? ""))}, column ${quote(column)}`;
}

function operandRefused(table: Layout, row: StoredRow, { path, message }: OperandFault): Refusal {
  const column = path?.[0] === "item" ? path[1] : undefined;
  const name = path ? writeConditionPath(path) : "The condition";
  return invalidAt("condition", `${column === undefined ? name : cellInWords(table, row, column)}: ${message}.`);
}

/** One way for a condition to hold: for each column of the key, the likeness that it needs there, if any. */
type Way = (string | undefined)[];

const MOST_WAYS = 10_000;

function lookupsFor(table: Layout, tree: Condition, scope: Scope): number[] | undefined {
  const anyRow: Way[] = [table.key.map(() => undefined)];
  function waysToEqual(cell: Condition, other: Condition, isList: boolean): Way[] | undefined {
    const place = table.key.indexOf(columnNamedBy(cell) ?? "");
    if (place < 0 || isAboutRow(other)) return undefined;
    const values = valuesOf(other, scope, isList);
    const likenesses = values && values.length <= MOST_WAYS ? values.map(likenessesEqualTo) : [undefined];
    if (likenesses.includes(undefined)) return undefined;
    return [...new Set(likenesses.flat())].map((likeness) =>
      table.key.map((_, at) => (at === place ? likeness : undefined)),
    );
  }
  function waysOf(node: Condition): Way[] {
    const [list, member] = node.kind === "call" && node.function.name === "contains" ? node.operands : [];
    if (list && member) return waysToEqual(member, list, true) ?? anyRow;
    if (node.kind !== "binary") return anyRow;
    const { operator, left, right } = node;
    if (operator === "==") return waysToEqual(left, right, false) ?? waysToEqual(right, left, false) ?? anyRow;
    if (operator === "includes") return waysToEqual(right, left, true) ?? anyRow;
    if (operator !== "&&" && operator !== "||") return anyRow;
    const [first, second] = [waysOf(left), waysOf(right)];
    if (operator === "||") return [...first, ...second];
    if (first.length * second.length > MOST_WAYS) return first;
    return first.flatMap((a) => second.map((b) => a.map((likeness, at) => likeness ?? b[at])));
  }
  const ways = waysOf(tree);
  const isWhole = (way: Way): way is string[] => !way.includes(undefined);
  return ways.every(isWhole) ? [...new Set(ways.map((way) => lookupOf(table.id, way)))] : undefined;
}

/** Undefined for what cannot be worked out. A scan then says so, if it comes to that part. */
function valuesOf(node: Condition, scope: Scope, isList: boolean): unknown[] | undefined {
  try {
    const value = evaluate(node, scope);
    if (!isList) return [value];
    return Array.isArray(value) ? value : undefined;
  } catch (error) {
    if (error instanceof OperandFault) return undefined;
    throw error;
  }
}
