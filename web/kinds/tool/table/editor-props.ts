import type { z } from "zod";
import type { Column } from "../../../../shared/app/data-type.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import { renamingColumns } from "../../../../shared/change/gestures/rename-data.ts";
import { type Gesture, updateStage } from "../../../../shared/change/update.ts";
import { parseJsonText, stringifyJson } from "../../../../shared/json.ts";
import { ownArguments } from "../../../../shared/kinds/tool/data-tools.ts";
import { kindOf } from "../../../../shared/table/cell-value.ts";
import { areCodes } from "../../../../shared/table/number-cell.ts";
import type { Settings } from "../../../../shared/table/operations/operation.ts";
import { useEdit } from "../../../editor/panels/use-edit.ts";
import type { PreviewTable } from "./preview-tables.ts";

export interface EditorProps {
  stage: StageOf<"tool">;
  /** To choose from. Empty when nothing is known of the table yet. */
  columns: Column[];
  /** Those of the tables after the first. */
  otherColumns: Column[];
  /** The first table, as the preview has it. */
  table: PreviewTable | undefined;
}

/** The declared columns, or else those that the data has. One with no type counts as the amounts or dates that it holds. */
export function columnsOf(table: PreviewTable | undefined): Column[] {
  if (!table) return [];
  return (table.declared ?? table.columns.map((name): Column => ({ name }))).map((column) => {
    const at = table.columns.indexOf(column.name);
    const cells = table.rows.slice(0, 200).flatMap((row) => row[at] || []);
    const kind = column.type ? undefined : kindOf(new Set(cells));
    if (kind === "amount" && !areCodes(cells)) return { ...column, type: "number" };
    return kind === "date" ? { ...column, type: "date" } : column;
  });
}

type Change<A> = (changes: Partial<A>) => void;

/**
 * Arguments that the tool does not take show as a problem, and are dropped by the first edit. `rename` is for a change
 * to what a column is called, which later stages then follow.
 */
export function useArguments<A>(
  stage: StageOf<"tool">,
  settings: Settings<A>,
): [args: A, change: Change<A>, rename: Change<A>] {
  const edit = useEdit();
  const own = ownArguments(stage);
  const read: z.ZodSafeParseResult<A> = settings.arguments.safeParse(own);
  const kept = Object.entries(stage.arguments).filter(([key]) => read.success || !Object.hasOwn(own, key));
  function changing(changes: Partial<A>): Gesture {
    // The round trip drops what is undefined.
    const written = Object(parseJsonText(stringifyJson({ ...Object.fromEntries(kept), ...changes })));
    return (definition) => updateStage(definition, stage.uid, (current) => ({ ...current, arguments: written }));
  }
  return [
    read.data ?? settings.arguments.parse({}),
    (changes) => edit(changing(changes)),
    (changes) => edit(renamingColumns(stage.uid, changing(changes))),
  ];
}
