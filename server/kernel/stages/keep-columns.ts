import type { ForEach, Stage } from "../../../shared/app/stage.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { foldName } from "../../../shared/table/column-names.ts";
import { quote, quoteAll } from "../../../shared/table/issue-list.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { PortValue, StageOutputs } from "./context.ts";
import type { Item } from "./items.ts";

/** Before any item is paid for. A column that is declared, and may be left out, is kept as empty cells. */
export function requireKeptColumns({ over, keep_columns = [] }: ForEach, port: PortValue | undefined): void {
  if (port?.content.format !== "csv") return;
  const { table } = port.content;
  const isDeclared = (name: string): boolean => port.type.columns?.some((column) => column.name === name) ?? false;
  const missing = keep_columns.find((name) => placeOf(table, name) < 0 && !isDeclared(name));
  if (missing === undefined) return;
  throw new StageFailure(
    "artifact_format_mismatch",
    `This stage keeps the column ${quote(missing)}, which ${over} does not have. It has: ${quoteAll(table.columns)}.`,
  );
}

/** An item's results, with the kept columns at the front of each table that the stage declares. */
export function withColumnsKept(stage: Stage, item: Item, outputs: StageOutputs): StageOutputs {
  const kept = [...new Set(stage.for_each?.keep_columns)];
  if (kept.length === 0) return outputs;
  const source = item.rows();
  const tables = stage.artifact_defs.flatMap(({ id }): [string, StageOutputs[string]][] => {
    const content = outputs[id];
    if (content?.format !== "csv") return [];
    // A model's rows have been matched to the batch's. Code may filter or sort, if it carries the columns along itself.
    const carriesThem =
      !modelCallOf(stage) && source.rows.length > 1 && kept.every((name) => content.table.columns.includes(name));
    return carriesThem ? [] : [[id, { format: "csv", table: copyInto(id, content.table, source, kept) }]];
  });
  return { ...outputs, ...Object.fromEntries(tables) };
}

function copyInto(id: string, result: Table, source: Table, kept: string[]): Table {
  const [given, made] = [source.rows.length, result.rows.length];
  if (given > 1 && made > 0 && made !== given) {
    throw new StageFailure(
      "artifact_format_mismatch",
      `${id} has ${made} rows for a batch of ${given}, so the kept columns cannot be matched to them. Give one row for each, in order, or include ${quoteAll(kept)}.`,
    );
  }
  const places = kept.map((name) => placeOf(source, name));
  const isOwn = result.columns.map((name) => !kept.includes(name));
  return {
    columns: [...kept, ...result.columns.filter((_, at) => isOwn[at])],
    rows: result.rows.map((row, index) => [
      ...places.map((place) => source.rows[given > 1 ? index : 0]?.[place] ?? ""),
      ...row.filter((_, at) => isOwn[at]),
    ]),
  };
}

function placeOf({ columns }: Table, name: string): number {
  return columns.includes(name)
    ? columns.indexOf(name)
    : columns.findIndex((other) => foldName(other) === foldName(name));
}
