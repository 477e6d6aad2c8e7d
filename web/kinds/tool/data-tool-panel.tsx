import type { ComponentType, ReactNode } from "react";
import { portType } from "../../../shared/app/port-types.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { type ChartArguments, chartData, chartSettings } from "../../../shared/chart/chart-data.ts";
import { drawChart } from "../../../shared/chart/draw-chart.ts";
import { BASELINE, type Measure, type Scene } from "../../../shared/chart/scene.ts";
import { type DataTool, tablePorts, textSettings } from "../../../shared/kinds/tool/data-tools.ts";
import { renderTemplate, TemplateFailure, templateReferences } from "../../../shared/language/template.ts";
import { TableFault } from "../../../shared/table/operations/typed-table.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { useProblemsAt } from "../../editor/panels/subject.ts";
import { Takes } from "../../editor/panels/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Spinner } from "../../ui/spinner.tsx";
import { CONVERSION_EDITORS } from "./conversions/editors.tsx";
import { ConversionPreview } from "./conversions/preview.tsx";
import { ColumnList, ColumnSelect } from "./table/controls.tsx";
import { columnsOf, type EditorProps, useArguments } from "./table/editor-props.ts";
import { KeepNewEditor } from "./table/keep-new-editor.tsx";
import {
  ComputeEditor,
  DedupeEditor,
  FilterEditor,
  FlagEditor,
  JoinEditor,
  PickEditor,
  SortEditor,
} from "./table/operation-editors.tsx";
import { type Preview, type PreviewTable, usePreview } from "./table/preview-tables.ts";
import { AppendEditor, FirstEditor, SplitEditor } from "./table/reshape-editors.tsx";
import { Rows } from "./table/rows.tsx";
import { GroupEditor, PivotEditor } from "./table/summary-editors.tsx";

const EDITORS: Record<DataTool["name"], ComponentType<EditorProps>> = {
  table_filter: FilterEditor,
  table_dedupe: DedupeEditor,
  table_keep_new: KeepNewEditor,
  table_sort: SortEditor,
  table_pick: PickEditor,
  table_compute: ComputeEditor,
  table_join: JoinEditor,
  table_group: GroupEditor,
  table_flag: FlagEditor,
  table_append: AppendEditor,
  table_first: FirstEditor,
  table_pivot: PivotEditor,
  table_split: SplitEditor,
  chart: ChartEditor,
  write_text: TextEditor,
  ...CONVERSION_EDITORS,
};

export function DataToolPanel({ stage, tool }: { stage: StageOf<"tool">; tool: DataTool }): ReactNode {
  const preview = usePreview(stage);
  const [input, ...others] = preview.inputs;
  const Editor = EDITORS[tool.name];
  return (
    <>
      <Block>
        <Spot name="arguments" also={["tool", "skills", "tools", "connects"]} className="gap-3.5">
          <TableChoice stage={stage} tool={tool} />
          <Editor stage={stage} columns={columnsOf(input)} otherColumns={others.flatMap(columnsOf)} table={input} />
        </Spot>
      </Block>
      {tool.operation && <TablePreview preview={preview} tool={tool} />}
      {tool.name === "chart" && <ChartPreview stage={stage} preview={preview} />}
      {tool.conversion && <ConversionPreview stage={stage} />}
      <Takes stage={stage} />
      <Produces
        stage={stage}
        formats={[tool.produces.format]}
        action={stage.artifact_defs.length > 0 ? false : undefined}
      />
      <RunIfRow stage={stage} />
      {(tool.tables.length === 0 || stage.for_each) && <ForEachRow stage={stage} />}
      <RepeatRow stage={stage} />
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}

/** Which port is the table. It is asked only where there is a choice to make, or one that no longer holds. */
function TableChoice({ stage, tool }: { stage: StageOf<"tool">; tool: DataTool }): ReactNode {
  const definition = useDraft((state) => state.content);
  const change = useStageEdit(stage);
  const chosen = tablePorts(stage, (port) => portType(definition, port));
  const tables = stage.artifact_inputs.filter((port) => portType(definition, port)?.format === "csv");
  const isBroken = tool.tables.some((key, index) => Object.hasOwn(stage.arguments, key) && !chosen[index]);
  if (tool.tables.length === 0 || ((tables.length < 2 || tool.takesAll) && !isBroken)) return null;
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

function TextEditor({ stage }: EditorProps): ReactNode {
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

const KINDS = [
  { value: "bar", label: "Bars" },
  { value: "line", label: "Lines" },
  { value: "pie", label: "Pie" },
] as const;

const FORMATS = [
  { value: "png", label: "PNG" },
  { value: "svg", label: "SVG" },
] as const;

function ChartEditor({ stage, columns }: EditorProps): ReactNode {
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

function ChartPreview({ stage, preview }: { stage: StageOf<"tool">; preview: Preview }): ReactNode {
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
  try {
    const title = templateReferences(args.title).ok ? renderTemplate(args.title, scope) : args.title;
    return drawChart(chartData({ ...args, title }, table), measureOnCanvas());
  } catch (error) {
    if (error instanceof TableFault) return error;
    if (error instanceof TemplateFailure) return new TableFault(error.message);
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

/** Until the stage is set up, it shows the table that comes in. */
function TablePreview({ preview, tool }: { preview: Preview; tool: DataTool }): ReactNode {
  const { inputs, result } = preview;
  const [input] = inputs;
  const given = tool.takesAll ? inputs : [input];
  const isFlagging = tool.name === "table_flag";
  const isReported = useProblemsAt(["arguments"]).length > 0;
  const made = result instanceof TableFault ? undefined : result;
  const table = made ?? input;
  const addsColumns = input && made && !tool.operation?.multiplies ? made.columns.length > input.columns.length : false;
  const at = made && isFlagging ? made.columns.indexOf("flag") : -1;
  const flagged = table?.rows.filter((row) => row[at]) ?? [];
  const counts = joinFacts(
    `${formatCount(
      given.reduce((sum, each) => sum + (each?.rows.length ?? 0), 0),
      "row",
    )} in`,
    made &&
      (isFlagging ? `${flagged.length.toLocaleString("en")} flagged` : `${made.rows.length.toLocaleString("en")} out`),
  );
  return (
    <PreviewBlock preview={preview} basis={table?.basis}>
      {result instanceof TableFault && !isReported && <Notice tone="danger">{result.message}</Notice>}
      {table && <Rows showsEnd={addsColumns} table={flagged.length > 0 ? { ...table, rows: flagged } : table} />}
      <Hint>{counts}</Hint>
    </PreviewBlock>
  );
}

const BASES: Record<PreviewTable["basis"], string> = {
  sample: "On made-up rows",
  part: "On the first rows only",
  pin: "On pinned rows",
  run: "On your last run's rows",
};

interface PreviewBlockProps {
  preview: Preview;
  basis: PreviewTable["basis"] | undefined;
  children: ReactNode;
}

/** Shows its children once there is a table to show. */
function PreviewBlock({ preview, basis, children }: PreviewBlockProps): ReactNode {
  const source = basis && !preview.isLoading && !preview.error && (
    <span className="mr-1.25 text-muted text-sm">{BASES[basis]}</span>
  );
  return (
    <Block title="Preview" action={source}>
      {obstacleIn(preview) ?? children}
    </Block>
  );
}

function obstacleIn({ error, isLoading, inputs: [input] }: Preview): ReactNode {
  if (error) return <ErrorNotice error={error} />;
  if (isLoading) return <Spinner />;
  return input ? undefined : (
    <Hint>Rows appear here once it takes a table whose columns are declared, or that a test run has filled.</Hint>
  );
}
