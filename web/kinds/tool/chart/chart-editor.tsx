import type { ReactNode } from "react";
import { chartSettings } from "../../../../shared/chart/chart-data.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { ColumnList, ColumnSelect } from "../table/column-choice.tsx";
import { type EditorProps, useArguments } from "../table/editor-props.ts";

const KINDS = [
  { value: "bar", label: "Bars" },
  { value: "line", label: "Lines" },
  { value: "pie", label: "Pie" },
] as const;

const FORMATS = [
  { value: "png", label: "PNG" },
  { value: "svg", label: "SVG" },
] as const;

export function ChartEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ kind, labels, values, title, format }, change] = useArguments(stage, chartSettings);
  const numbers = columns.filter(({ type }) => type !== "date" && type !== "boolean");
  return (
    <>
      <div className="grid grid-cols-2 gap-2">
        <Labelled label="Kind">
          <Select
            value={kind}
            options={KINDS}
            onChange={(next) => change({ kind: next, values: next === "pie" ? values.slice(0, 1) : values })}
          />
        </Labelled>
        <Labelled label="File" hint={format === "svg" && "Markdown shows only PNG."}>
          <Select value={format} options={FORMATS} onChange={(next) => change({ format: next })} />
        </Labelled>
      </div>
      <Labelled label="Labels">
        <ColumnSelect value={labels} columns={columns} onChange={(name) => change({ labels: name })} />
      </Labelled>
      <Labelled label="Values">
        {kind === "pie" ? (
          <ColumnSelect value={values[0] ?? ""} columns={numbers} onChange={(name) => change({ values: [name] })} />
        ) : (
          <ColumnList
            addLabel="Add a column of numbers"
            names={values}
            columns={numbers}
            onChange={(names) => change({ values: names })}
          />
        )}
      </Labelled>
      <Labelled label="Title">
        <TemplateBox stage={stage} value={title} placeholder="None" onChange={(text) => change({ title: text })} />
      </Labelled>
    </>
  );
}
