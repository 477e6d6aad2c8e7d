import type { ReactNode } from "react";
import type { TableDescription } from "../../../../shared/app/capabilities.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import { namesInScope, rowOf, withVariables } from "../../../../shared/app/stage-scope.ts";
import { setArgument } from "../../../../shared/change/gestures/stored-tables.ts";
import { type StoreTool, storeArguments } from "../../../../shared/kinds/tool/store/store-tools.ts";
import { STORED_ROW } from "../../../../shared/kinds/tool/store/stored-condition.ts";
import { useUsableTables } from "../../../api/use-usable-tables.ts";
import { useVariables } from "../../../api/use-variables.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { ConditionEditor } from "../../../editor/panels/conditions/condition-editor.tsx";
import { ruleSubjects } from "../../../editor/panels/conditions/subjects.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../../editor/panels/layout/block.tsx";
import { Spot } from "../../../editor/panels/layout/spot.tsx";
import { Produces } from "../../../editor/panels/produces.tsx";
import { RepeatRow } from "../../../editor/panels/repeat.tsx";
import { ApprovalSwitch } from "../../../editor/panels/stage-skills.tsx";
import { Takes } from "../../../editor/panels/takes.tsx";
import { orNothing, useEdit } from "../../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../../ui/error-notice.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { SortLines } from "../table/operation-editors.tsx";
import { LostColumns } from "./lost-columns.tsx";
import { RowsEditor } from "./rows-editor.tsx";
import { TableChoice } from "./table-choice.tsx";

export interface StoreProps {
  stage: StageOf<"tool">;
  table: TableDescription;
}

export function StorePanel({ stage, tool }: { stage: StageOf<"tool">; tool: StoreTool }): ReactNode {
  const { data: tables, error } = useUsableTables();
  const table = tables?.find(({ id }) => id === stage.arguments.table);
  return (
    <>
      <Block>
        <Spot name="arguments" also={["tool", "skills", "tools", "connects"]} className="gap-3.5">
          <ErrorNotice error={error} />
          {tables && <TableChoice stage={stage} tool={tool} tables={tables} />}
          {table && tool.name === "store_upsert" && <RowsEditor stage={stage} table={table} />}
          {table && tool.name === "store_delete" && <Condition title="Delete a row if" stage={stage} table={table} />}
          {table && tool.name === "store_find" && <FindEditor stage={stage} table={table} />}
          {table && <LostColumns stage={stage} table={table} />}
        </Spot>
        {tool.writes && (
          <Hint>Test runs and checks try the write and take it back, so later stages do not see it.</Hint>
        )}
        {tool.writes && <ApprovalSwitch stage={stage} />}
      </Block>
      <Takes stage={stage} />
      <Produces
        stage={stage}
        formats={tool.writes ? ["json"] : ["csv", "json"]}
        action={stage.artifact_defs.length > 0 ? false : undefined}
      />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}

function FindEditor({ stage, table }: StoreProps): ReactNode {
  const edit = useEdit();
  const { sort, limit = "" } = storeArguments(stage);
  return (
    <>
      <Condition title="Find a row if" stage={stage} table={table} />
      <SortLines
        by={sort}
        columns={table.columns}
        onChange={(by) => edit(setArgument(stage.uid, "sort", orNothing(by)))}
      />
      <Labelled label="At most">
        <TemplateBox
          stage={stage}
          value={String(limit)}
          placeholder="Every row that is found"
          onChange={(text) =>
            edit(setArgument(stage.uid, "limit", /^[1-9]\d{0,8}$/.test(text) ? Number(text) : orNothing(text)))
          }
        />
      </Labelled>
    </>
  );
}

function Condition({ title, stage, table }: StoreProps & { title: string }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const cells = ruleSubjects([{ ...rowOf(table.columns), name: STORED_ROW }], [])
    .slice(1)
    .map((subject) => {
      const options = table.columns.find(({ name }) => name === subject.path[1])?.options ?? [];
      const words = `${subject.path[1]} (column)`;
      return { ...subject, words, options: options.map((value) => ({ label: value, value })), takesNames: true };
    });
  const names = withVariables(namesInScope(definition, stage, "arguments"), useVariables()).filter(
    ({ name }) => name !== STORED_ROW,
  );
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">{title}</legend>
      <ConditionEditor
        key={table.id}
        value={storeArguments(stage).condition}
        subjects={[...cells, ...ruleSubjects(names, definition.input_schema)]}
        example="row.email == email"
        onChange={(condition) => edit(setArgument(stage.uid, "condition", condition))}
      />
    </fieldset>
  );
}
