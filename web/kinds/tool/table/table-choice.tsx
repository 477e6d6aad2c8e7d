import type { ReactNode } from "react";
import { portType } from "../../../../shared/app/port-types.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import type { DataTool } from "../../../../shared/kinds/tool/data-tools.ts";
import { tablePorts } from "../../../../shared/kinds/tool/data-tools.ts";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { useStageEdit } from "../../../editor/panels/use-edit.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";

/** Which port is the table. It is asked only where there is a choice to make, or one that no longer holds. */
export function TableChoice({ stage, tool }: { stage: StageOf<"tool">; tool: DataTool }): ReactNode {
  const definition = useDraft((state) => state.content);
  const change = useStageEdit(stage);
  const chosen = tablePorts(stage, (port) => portType(definition, port));
  const tables = stage.artifact_inputs.filter((port) => portType(definition, port)?.format === "csv");
  const isBroken = tool.tables.some((key, index) => Object.hasOwn(stage.arguments, key) && !chosen[index]);
  if (tool.tables.length === 0 || (tables.length < 2 && !isBroken)) return null;
  const labels = tool.tables.length > 1 ? ["First table", "Second table"] : ["Table"];
  return (
    <div className="flex gap-2 *:flex-1">
      {tool.tables.map((key, index) => (
        <Labelled key={key} label={labels[index]}>
          <Select
            value={chosen[index]?.id}
            options={tables.map(({ id }) => ({ value: id, label: id }))}
            onChange={(id) => change({ arguments: { ...stage.arguments, [key]: `{{${id}}}` } })}
          />
        </Labelled>
      ))}
    </div>
  );
}
