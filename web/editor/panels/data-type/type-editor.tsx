import type { ReactNode } from "react";
import { toast } from "sonner";
import { type DataType, FORMATS, type Format } from "../../../../shared/app/data-type.ts";
import { stageName } from "../../../../shared/app/stage.ts";
import type { DataRename } from "../../../../shared/change/data-rename.ts";
import { renameData, scriptLeftBehind } from "../../../../shared/change/gestures/rename-data.ts";
import type { Artifact } from "../../../../shared/run/run.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { useDraftActions } from "../../draft/draft-context.ts";
import { orNothing } from "../use-edit.ts";
import { ColumnsEditor } from "./columns-editor.tsx";
import { SchemaEditor } from "./schema-editor.tsx";

interface TypeEditorProps {
  /** The artifact or file field that declares it, as a port would name it. */
  from: string;
  type: DataType;
  formats?: readonly Format[];
  /** Goes under the format. */
  hint?: string;
  /** What the last test run made, to take columns or a shape from. */
  lastOutput?: Artifact;
  /** Gives all three keys, so that spreading it over the old type leaves nothing behind. */
  onChange: (type: DataType) => void;
}

/** A format, with a table's columns or the shape of structured data. */
export function TypeEditor({ from, type, formats = FORMATS, hint, lastOutput, onChange }: TypeEditorProps): ReactNode {
  const { format, columns = [], schema } = type;
  const change = (changes: Partial<DataType>): void =>
    onChange({ format, columns: undefined, schema: undefined, ...changes });
  const { edit, current } = useDraftActions();
  function rename(change: DataRename): void {
    const script = scriptLeftBehind(current(), from, change);
    if (script)
      toast(
        `The code of ${stageName(script)} uses “${change.value ?? change.path.at(-1)}”. Change it to “${change.to}” there first.`,
      );
    else edit(renameData(from, change));
  }
  const sample = lastOutput?.format === format ? lastOutput : undefined;
  return (
    <>
      <Labelled label="Format" hint={hint}>
        <Select
          value={format}
          options={formats.map((value) => ({ value, label: `${FORMAT_NAMES[value]} (${value})` }))}
          onChange={(chosen) => change({ format: chosen })}
        />
      </Labelled>
      {(format === "csv" || columns.length > 0) && (
        <ColumnsEditor
          title="Columns"
          columns={columns}
          onRename={rename}
          lastOutput={sample}
          onChange={(next) => change({ columns: orNothing(next) })}
        />
      )}
      {(format === "json" || schema) && (
        <SchemaEditor
          title="Shape"
          schema={schema}
          onRename={rename}
          lastOutput={sample}
          onChange={(next) => change({ schema: next })}
        />
      )}
    </>
  );
}

export const FORMAT_NAMES: Record<Format, string> = {
  markdown: "Text",
  csv: "Table",
  json: "Structured data",
  html: "Web page",
  code: "Code",
  image: "Image",
  file: "Any file",
};
