import type { ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { type ChartArguments, chartData, chartSettings } from "../../../shared/chart/chart-data.ts";
import { drawChart } from "../../../shared/chart/draw-chart.ts";
import { BASELINE, type Measure, type Scene } from "../../../shared/chart/scene.ts";
import { renderTemplate, templateReferences } from "../../../shared/language/template.ts";
import { TableFault } from "../../../shared/table/operations/typed-table.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { Hint } from "../../editor/panels/layout/block.tsx";
import { useProblemsAt } from "../../editor/panels/subject.ts";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Select } from "../../ui/select.tsx";
import { ColumnList, ColumnSelect } from "./table/controls.tsx";
import { type EditorProps, useArguments } from "./table/editor-props.ts";
import type { Preview } from "./table/preview-tables.ts";
import { PreviewBlock } from "./table/table-preview.tsx";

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

const BOLD = 650;
/** SVG's own `direction` would also swap the ends that a label is anchored by. */
const ISOLATE = { rtl: "\u2067", end: "\u2069" };

export function ChartPreview({ stage, preview }: { stage: StageOf<"tool">; preview: Preview }): ReactNode {
  const [args] = useArguments(stage, chartSettings);
  const isReported = useProblemsAt(["arguments"]).length > 0;
  const drawn = draw(args, preview);
  const waiting = <Hint>The chart appears here once it has labels and values.</Hint>;
  const fault = drawn instanceof TableFault && !isReported && <Notice tone="danger">{drawn.message}</Notice>;
  return (
    <PreviewBlock preview={preview} basis={preview.inputs[0]?.basis}>
      {!drawn || drawn instanceof TableFault ? fault || waiting : <Picture scene={drawn} />}
    </PreviewBlock>
  );
}

function draw(args: ChartArguments, { inputs: [table], scope }: Preview): Scene | TableFault | undefined {
  if (!table || chartSettings.gap(args)) return undefined;
  const title = templateReferences(args.title).ok ? renderTemplate(args.title, scope) : args.title;
  try {
    return drawChart(chartData({ ...args, title }, table), measureOnCanvas());
  } catch (error) {
    if (error instanceof TableFault) return error;
    throw error;
  }
}

function measureOnCanvas(): Measure {
  const context = document.createElement("canvas").getContext("2d");
  const { fontFamily } = getComputedStyle(document.body);
  return (text, isBold) => {
    if (!context) return text.length;
    context.font = `${isBold ? BOLD : 400} 100px ${fontFamily}`;
    return context.measureText(text).width / 100;
  };
}

function Picture({ scene: { width, height, description, shapes, labels } }: { scene: Scene }): ReactNode {
  return (
    <svg
      role="img"
      aria-label={description}
      viewBox={`0 0 ${width} ${height}`}
      strokeLinecap="round"
      strokeLinejoin="round"
      className="w-full rounded-md border"
    >
      {shapes.map((shape, index) => (
        <path key={index} {...shape} />
      ))}
      {labels.map(({ text, x, y, direction, anchor, size, color, bold }, index) => (
        <text
          key={index}
          x={x}
          y={y + size * BASELINE}
          textAnchor={anchor}
          fontSize={size}
          fontWeight={bold ? BOLD : 400}
          fill={color}
        >
          {direction === "rtl" ? ISOLATE.rtl + text + ISOLATE.end : text}
        </text>
      ))}
    </svg>
  );
}
