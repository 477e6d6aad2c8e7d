import type { ComponentType, ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import type { DataTool } from "../../../shared/kinds/tool/data-tools.ts";
import { FailureRow } from "../../editor/panels/flow/failure-row.tsx";
import { ForEachRow } from "../../editor/panels/flow/for-each-row.tsx";
import { LimitsRow } from "../../editor/panels/flow/limits-row.tsx";
import { RunIfRow } from "../../editor/panels/flow/run-if-row.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces/produces.tsx";
import { Takes } from "../../editor/panels/takes/takes.tsx";
import { ChartEditor } from "./chart/chart-editor.tsx";
import { ChartPreview } from "./chart/chart-preview.tsx";
import { DedupeEditor, PickEditor, SortEditor } from "./table/arranging-editors.tsx";
import { ComputeEditor } from "./table/compute-editor.tsx";
import { FilterEditor, FlagEditor } from "./table/condition-editors.tsx";
import { columnsOf, type EditorProps } from "./table/editor-props.ts";
import { GroupEditor } from "./table/group-editor.tsx";
import { JoinEditor } from "./table/join-editor.tsx";
import { TableChoice } from "./table/table-choice.tsx";
import { TablePreview } from "./table/table-preview.tsx";
import { TextEditor } from "./table/text-editor.tsx";
import { usePreview } from "./table/use-preview.ts";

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
