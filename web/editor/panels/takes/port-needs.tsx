import type { ReactNode } from "react";
import { portType, sourceType } from "../../../../shared/app/port-types.ts";
import type { Port } from "../../../../shared/app/stage.ts";
import { type DataRename, renamedType } from "../../../../shared/change/data-rename.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { orNothing } from "../controls/or-nothing.ts";
import { ColumnsEditor } from "../data-type/columns-editor.tsx";
import { SchemaEditor } from "../data-type/schema-editor.tsx";

/** The columns or properties that a port's source must promise. */
export function PortNeeds({ port, onChange }: { port: Port; onChange: (changes: Partial<Port>) => void }): ReactNode {
  const definition = useDraft((state) => state.content);
  const format = portType(definition, port)?.format;
  const rename = (change: DataRename): void =>
    onChange(renamedType([change], { columns: port.columns, schema: port.schema }));
  if (format === "json") {
    return (
      <SchemaEditor
        title="Needs this shape"
        schema={port.schema}
        onRename={rename}
        onChange={(schema) => onChange({ schema })}
      />
    );
  }
  if (format !== "csv") return null;
  return (
    <ColumnsEditor
      title="Needs these columns"
      columns={port.columns ?? []}
      onRename={rename}
      suggested={sourceType(definition, port.from)?.columns}
      onChange={(columns) => onChange({ columns: orNothing(columns) })}
    />
  );
}
