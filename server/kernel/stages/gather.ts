import type { Format } from "../../../shared/app/data-type.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { Content } from "../../platform/content/index.ts";

const JOINTS: Partial<Record<Format, string>> = { markdown: "\n\n" };

/** Joins the items' results, which are in input order. */
export function gather(def: ArtifactDef, results: Content[], areBatches: boolean): Content {
  const { format } = def;
  switch (format) {
    case "csv": {
      const tables = results.flatMap((result) => (result.format === "csv" ? [result.table] : []));
      return { format, table: appendTables(def, tables) };
    }
    case "json": {
      const values = results.flatMap((result) => (result.format === "json" ? [result.value] : []));
      return { format, value: areBatches ? values.flat() : values };
    }
    case "markdown":
    case "html":
    case "code":
      return {
        format,
        text: results.flatMap((result) => ("text" in result ? [result.text] : [])).join(JOINTS[format] ?? "\n"),
      };
    case "image":
    case "file":
      throw new StageFailure(
        "artifact_format_mismatch",
        `The files of ${def.id} cannot be joined into one. Give it another format.`,
      );
  }
}

/** Columns are matched by name, since items may order theirs differently or add their own. */
function appendTables(def: ArtifactDef, tables: Table[]): Table {
  const required = (def.columns ?? []).filter((column) => column.required !== false).map(({ name }) => name);
  const columns = [...new Set([...tables.flatMap((table) => table.columns), ...required])];
  const rows = tables.flatMap((table) => {
    const sources = columns.map((name) => table.columns.indexOf(name));
    return table.rows.map((row) => sources.map((source) => row[source] ?? ""));
  });
  return { columns, rows };
}
