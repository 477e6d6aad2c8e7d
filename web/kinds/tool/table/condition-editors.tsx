import type { ReactNode } from "react";
import { formNames, rowOf } from "../../../../shared/app/stage-scope.ts";
import { filter } from "../../../../shared/table/operations/filter.ts";
import { flag } from "../../../../shared/table/operations/flag.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { ConditionEditor } from "../../../editor/panels/conditions/condition-editor.tsx";
import { ruleSubjects } from "../../../editor/panels/conditions/subjects.ts";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

export function FilterEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ condition }, change] = useArguments(stage, filter);
  return <RowCondition title="Keep a row if" columns={columns} value={condition} onChange={change} />;
}

export function FlagEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ condition, reason }, change] = useArguments(stage, flag);
  return (
    <>
      <RowCondition title="Flag a row if" columns={columns} value={condition} onChange={change} />
      <Labelled label="Reason" hint="It goes in the column flag, after any reason that is there.">
        <TemplateBox
          stage={stage}
          value={reason}
          placeholder="Say what is wrong. Type {{ to use a cell."
          onChange={(text) => change({ reason: text })}
        />
      </Labelled>
    </>
  );
}

interface RowConditionProps extends Pick<EditorProps, "columns"> {
  title: string;
  value: string;
  onChange: (changes: { condition: string | undefined }) => void;
}

function RowCondition({ title, columns, value, onChange }: RowConditionProps): ReactNode {
  const fields = useDraft(({ content }) => content.input_schema);
  const cells = ruleSubjects([{ ...rowOf(columns), name: "item" }], [])
    .slice(1)
    .map((subject) => {
      const options = columns.find(({ name }) => name === subject.path[1])?.options ?? [];
      return { ...subject, options: options.map((option) => ({ label: option, value: option })) };
    });
  const answers = ruleSubjects(
    formNames(fields).filter(({ type }) => type !== "file"),
    fields,
  );
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">{title}</legend>
      <ConditionEditor
        // Which rules it can show depends on the columns, and they may arrive late.
        key={columns.map(({ name, type }) => name + type).join()}
        value={value}
        subjects={cells.length > 0 ? [...cells, ...answers] : []}
        example="item.net + item.tax != item.total"
        onChange={(condition) => onChange({ condition })}
      />
      {cells.length > 0 && cells.every(({ kind }) => kind !== "number") && (
        <Hint>To do sums with a column, give it the type Number where it is declared.</Hint>
      )}
    </fieldset>
  );
}
