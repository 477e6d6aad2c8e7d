import { typedRows } from "../../../shared/table/records.ts";
import { ROWS_A_STEP } from "../../../shared/table/steps.ts";
import type { PortValue } from "../../kernel/stage-context.ts";
import { contentToValue } from "../../platform/content/index.ts";
import type { Piece } from "../../platform/sandbox/runners/pieces.ts";
import type { ScriptRequest } from "../../platform/sandbox/sandbox.ts";

/** A stage's ports as `ctx.artifacts`. A table's rows are converted only as they are sent. */
export function scriptPorts(ports: Record<string, PortValue>): Pick<ScriptRequest, "artifacts" | "pieces"> {
  const values = Object.entries(ports).map(([id, { content, type, readFiles }]) => [
    id,
    readFiles?.map((file) => contentToValue(file.content, file.type)) ??
      (type.format === "csv" ? [] : contentToValue(content, type, id)),
  ]);
  return { artifacts: Object.fromEntries(values), pieces: tablePieces(ports) };
}

function* tablePieces(ports: Record<string, PortValue>): Generator<Piece> {
  for (const [key, { content, type }] of Object.entries(ports)) {
    if (type.format !== "csv" || content.format !== "csv") continue;
    const { columns, rows } = content.table;
    for (let at = 0; at < rows.length; at += ROWS_A_STEP) {
      yield { key, columns, rows: typedRows({ columns, rows: rows.slice(at, at + ROWS_A_STEP) }, type.columns) };
    }
  }
}
