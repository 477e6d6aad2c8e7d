import type { ComponentType, ReactNode } from "react";
import { portType } from "../../../shared/app/port-types.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { type DataTool, tablePorts, textSettings } from "../../../shared/kinds/tool/data-tools.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { Labelled } from "../../ui/labelled.tsx";
import { Select } from "../../ui/select.tsx";
import { ChartEditor, ChartPreview } from "./chart.tsx";
import { DedupeEditor, PickEditor, SortEditor } from "./table/arranging-editors.tsx";
import { ComputeEditor } from "./table/compute-editor.tsx";
import { FilterEditor, FlagEditor } from "./table/condition-editors.tsx";
import { columnsOf, type EditorProps, useArguments } from "./table/editor-props.ts";
import { GroupEditor } from "./table/group-editor.tsx";
import { JoinEditor } from "./table/join-editor.tsx";
import { usePreview } from "./table/preview-tables.ts";
import { TablePreview } from "./table/table-preview.tsx";

const EDITORS: Record<DataTool["name"], ComponentType<EditorProps>> = {
  table_filter: FilterEditor,
  table_dedupe: DedupeEditor,
  table_sort: SortEditor,
  table_pick: PickEditor,
  table_compute: ComputeEditor,
  table_join: JoinEditor,
  table_group: GroupEditor,
  table_flag: FlagEditor,
  chart: ChartEditor,
  write_text: TextEditor,
};

export function DataToolPanel({ stage, tool }: { stage: StageOf<"tool">; tool: DataTool }): ReactNode {
  const preview = usePreview(stage);
  const [input, other] = preview.inputs;
  const Editor = EDITORS[tool.name];
  return (
    <>
      <Block>
        <Spot name="arguments" also={["tool", "skills", "tools", "connects"]} className="gap-3.5">
          <TableChoice stage={stage} tool={tool} />
          <Editor stage={stage} columns={columnsOf(input)} otherColumns={columnsOf(other)} />
        </Spot>
      </Block>
      {tool.operation && <TablePreview preview={preview} isFlagging={tool.name === "table_flag"} />}
      {tool.name === "chart" && <ChartPreview stage={stage} preview={preview} />}
      <Takes stage={stage} />
      <Produces
        stage={stage}
        formats={[tool.produces.format]}
        action={stage.artifact_defs.length > 0 ? false : undefined}
      />
      <RunIfRow stage={stage} />
      {(tool.tables.length === 0 || stage.for_each) && <ForEachRow stage={stage} />}
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}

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

export function TextEditor({ stage }: EditorProps): ReactNode {
  const [{ text }, change] = useArguments(stage, textSettings);
  return (
    <Labelled label="Text" hint="Markdown. A table that it takes shows as a table, and a chart as a picture.">
      <TemplateBox
        stage={stage}
        value={text}
        placeholder="Type {{ to use an answer from the form, or anything that this stage takes."
        onChange={(next) => change({ text: next })}
        className="max-h-[50vh] min-h-42"
      />
    </Labelled>
  );
}
