import { type ScaleLinear, scaleBand, scaleLinear } from "d3-scale";
import { line, pie } from "d3-shape";
import { directionOf } from "../text-direction.ts";
import type { ChartData } from "./chart-data.ts";
import {
  type Area,
  box,
  colorOf,
  formatValue,
  INK,
  type Label,
  label,
  type Marks,
  type Measure,
  Ruler,
  type Scene,
} from "./scene.ts";

const WIDTH = 720;
const PLOT_HEIGHT = 340;
const MARGIN = 24;
const TITLE = { size: 19, bold: true };
const LINE = 24;

export function drawChart(data: ChartData, measure: Measure): Scene {
  const { kind, title, labels } = data;
  const ruler = new Ruler(measure);
  const direction = directionOf(title);
  const [x, anchor] = direction === "rtl" ? ([WIDTH - MARGIN, "end"] as const) : ([MARGIN, "start"] as const);
  const heading = ruler.cutTo(title, WIDTH - 2 * MARGIN, TITLE);
  const headingLabels = title ? [label(heading, x, MARGIN + 8, anchor, { ...TITLE, direction })] : [];
  const key = drawKey(data, title ? MARGIN + 36 : MARGIN, ruler);
  const area = { left: MARGIN, top: key.bottom, right: WIDTH - MARGIN, bottom: key.bottom + PLOT_HEIGHT };
  const isEmpty = labels.length === 0 || (kind === "pie" && !data.series[0]?.values.some(Boolean));
  const plot = (isEmpty ? drawNothing : { bar: drawBars, line: drawLines, pie: drawPie }[kind])(data, area, ruler);
  const height = Math.ceil(plot.bottom + MARGIN);
  return {
    width: WIDTH,
    height,
    description: describe(data),
    shapes: [box({ left: 0, top: 0, right: WIDTH, bottom: height }, INK.paper), ...key.shapes, ...plot.shapes],
    labels: [...headingLabels, ...key.labels, ...plot.labels],
  };
}

function drawNothing(_: ChartData, { left, top, right, bottom }: Area): Marks & { bottom: number } {
  const note = label("No data", (left + right) / 2, (top + bottom) / 2, "middle", { color: INK.muted });
  return { shapes: [], labels: [note], bottom };
}

/** Names the series, unless there is one and a title says what it is. */
function drawKey({ series, title, kind }: ChartData, top: number, ruler: Ruler): Marks & { bottom: number } {
  const marks: Marks = { shapes: [], labels: [] };
  if (kind === "pie" || (series.length === 1 && title)) return { ...marks, bottom: top };
  let [x, y] = [MARGIN, top + 6];
  for (const [index, { name }] of series.entries()) {
    const text = ruler.cutTo(name.slice(0, 100), 240);
    if (x + ruler.widthOf(text) + 18 > WIDTH - MARGIN) [x, y] = [MARGIN, y + LINE];
    marks.shapes.push(box({ left: x, top: y - 6, right: x + 12, bottom: y + 6 }, colorOf(index)));
    marks.labels.push(label(text, x + 18, y, "start"));
    x += ruler.widthOf(text) + 36;
  }
  return { ...marks, bottom: y + LINE };
}

function describe({ kind, title, labels, series }: ChartData): string {
  const figures = labels.slice(0, 12).map((name, row) => {
    const values = series.map(({ values: { [row]: value } }) => (value === undefined ? "none" : formatValue(value)));
    return `${name}: ${values.join(" and ")}`;
  });
  const rest = labels.length > figures.length ? [`${labels.length - figures.length} more`] : [];
  return `${title ? `${title}. ` : ""}A ${kind} chart. ${[...figures, ...rest].join("; ") || "No data"}.`;
}

type Plot = Marks & { bottom: number };
type Scale = ScaleLinear<number, number>;

const TICKS = 5;
const GAP = 8;
const FIGURE = { size: 13, color: INK.muted };

/** Upright where every label fits under its bars, and otherwise lying down, with a line for each label. */
function drawBars(data: ChartData, area: Area, ruler: Ruler): Plot {
  const { scale, plot, grid } = uprightAxis(data, area, ruler);
  const room = (plot.right - plot.left) / data.labels.length - GAP;
  if (data.labels.some((text) => ruler.widthOf(text) > room)) return drawLyingBars(data, area, ruler);
  const bars = barsOf(data, plot.left, plot.right);
  const figures = bars.map(({ value, start, end }) =>
    label(formatValue(value), (start + end) / 2, scale(value) + (value < 0 ? 11 : -11), "middle", FIGURE),
  );
  const haveRoom = bars.every(({ value, start, end }) => ruler.widthOf(formatValue(value), FIGURE) <= end - start + 4);
  return {
    bottom: area.bottom,
    shapes: [
      ...grid.shapes,
      ...bars.map(({ value, start, end, color }) =>
        box({ left: start, right: end, top: scale(value), bottom: scale(0) }, color),
      ),
    ],
    labels: [...grid.labels, ...labelsUnder(data, plot, area, ruler), ...(haveRoom ? figures : [])],
  };
}

function drawLyingBars(data: ChartData, area: Area, ruler: Ruler): Plot {
  const names = data.labels.map((text) => ruler.cutTo(text, 230));
  const step = Math.max(data.labels.length > 12 ? 22 : 40, data.series.length * 20);
  const bottom = area.top + step * names.length;
  const left = area.left + Math.max(...names.map((text) => ruler.widthOf(text))) + GAP;
  const bars = barsOf(data, area.top, bottom);
  const room = Math.max(0, ...bars.map(({ value }) => ruler.widthOf(formatValue(value), FIGURE))) + GAP;
  const scale = scaleLinear(extentOf(data), [left, area.right - room]);
  const zero = scale(0);
  return {
    bottom,
    shapes: [
      ...bars.map(({ value, start, end, color }) =>
        box({ left: zero, right: scale(value), top: start, bottom: end }, color),
      ),
      box({ left: zero - 0.5, right: zero + 0.5, top: area.top, bottom }, INK.axis),
    ],
    labels: [
      ...names.map((text, row) => label(text, left - GAP, area.top + step * (row + 0.5), "end")),
      ...bars.map(({ value, start, end }) =>
        label(formatValue(value), Math.max(scale(value), zero) + 6, (start + end) / 2, "start", FIGURE),
      ),
    ],
  };
}

function drawLines(data: ChartData, area: Area, ruler: Ruler): Plot {
  const { scale, plot, grid } = uprightAxis(data, area, ruler);
  const step = (plot.right - plot.left) / data.labels.length;
  const xOf = (row: number): number => plot.left + step * (row + 0.5);
  const trace = line<number | undefined>(
    (_, row) => xOf(row),
    (value) => scale(value ?? 0),
  )
    .defined((value) => value !== undefined)
    .digits(1);
  const lines = data.series.flatMap(({ values }, index) => {
    // A line of no length with round ends is a dot.
    const dots =
      step < 12 ? [] : values.map((value, row) => (value === undefined ? "" : `M${xOf(row)},${scale(value)}h0`));
    const looks = { fill: "none", stroke: colorOf(index) };
    return [
      { ...looks, d: trace(values) ?? "", strokeWidth: 2.5 },
      { ...looks, d: dots.join(""), strokeWidth: 7 },
    ];
  });
  return {
    bottom: area.bottom,
    shapes: [...grid.shapes, ...lines.filter(({ d }) => d !== "")],
    labels: [...grid.labels, ...labelsUnder(data, plot, area, ruler)],
  };
}

/** Zero is always in it, so that lengths can be compared. */
function extentOf({ series }: ChartData): [number, number] {
  const values = series.flatMap(({ values }) => values.map((value) => value ?? 0));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  return [least, most === least ? 1 : most];
}

function uprightAxis(data: ChartData, area: Area, ruler: Ruler): { scale: Scale; plot: Area; grid: Marks } {
  const [least, most] = extentOf(data);
  const [top, bottom] = [area.top + 16, area.bottom - (least < 0 ? 40 : 22)];
  const scale = scaleLinear([least, most], [bottom, top]).nice(TICKS);
  const areWhole = data.series.every(({ values }) => values.every((value) => Number.isInteger(value ?? 0)));
  const ticks = scale.ticks(TICKS).filter((tick) => !areWhole || Number.isInteger(tick));
  const left = area.left + Math.max(...ticks.map((tick) => ruler.widthOf(formatValue(tick), FIGURE))) + GAP;
  const plot = { left, top, right: area.right, bottom };
  const grid = {
    shapes: ticks.map((tick) =>
      box({ ...plot, top: scale(tick) - 0.5, bottom: scale(tick) + 0.5 }, tick ? INK.grid : INK.axis),
    ),
    labels: ticks.map((tick) => label(formatValue(tick), left - GAP, scale(tick), "end", FIGURE)),
  };
  return { scale, plot, grid };
}

/** As many as fit, evenly spread. */
function labelsUnder({ labels }: ChartData, plot: Area, area: Area, ruler: Ruler): Label[] {
  const step = (plot.right - plot.left) / labels.length;
  const widest = Math.min(Math.max(140, step - GAP), Math.max(...labels.map((text) => ruler.widthOf(text))));
  const every = Math.ceil((widest + GAP) / step);
  return labels.flatMap((text, row) => {
    const x = plot.left + step * (row + 0.5);
    const isInside = x - widest / 2 >= 0 && x + widest / 2 <= area.right + area.left;
    return row % every === 0 && isInside ? label(ruler.cutTo(text, widest), x, area.bottom - 6, "middle") : [];
  });
}

interface Bar {
  value: number;
  start: number;
  end: number;
  color: string;
}

/** Where each bar lies along the axis of labels. */
function barsOf({ labels, series }: ChartData, from: number, to: number): Bar[] {
  const band = scaleBand(labels.keys(), [from, to]).paddingInner(0.3).paddingOuter(0.15);
  const thickness = Math.min(band.bandwidth() / series.length, 96);
  const inset = (band.bandwidth() - thickness * series.length) / 2;
  return series.flatMap(({ values }, index) =>
    values.flatMap((value, row) => {
      const start = (band(row) ?? 0) + inset + index * thickness;
      return value === undefined ? [] : { value, start, end: start + thickness, color: colorOf(index) };
    }),
  );
}

const KEY_LINE = 27;

/** The key gives each slice's name, value and share, so that no colour has to be judged by eye. */
function drawPie(
  { labels, series }: ChartData,
  { left, top, right, bottom }: Area,
  ruler: Ruler,
): Marks & { bottom: number } {
  const values = series[0]?.values.map((value) => value ?? 0) ?? [];
  const total = values.reduce((sum, value) => sum + value, 0);
  const radius = (bottom - top) / 2 - 10;
  const [x, y] = [left + radius, (top + bottom) / 2];
  const point = (angle: number): string =>
    `${(x + radius * Math.sin(angle)).toFixed(1)},${(y - radius * Math.cos(angle)).toFixed(1)}`;
  const keyLeft = x + radius + 32;
  const marks: Marks = { shapes: [], labels: [] };

  for (const [row, { startAngle, endAngle, value }] of pie().sortValues(null)(values).entries()) {
    // In two halves, as one arc cannot make a whole circle.
    const rim = [(startAngle + endAngle) / 2, endAngle].map((angle) => `A${radius},${radius} 0 0 1 ${point(angle)}`);
    const d = `M${value === total ? "" : `${x},${y}L`}${point(startAngle)}${rim.join("")}Z`;
    if (value > 0) marks.shapes.push({ d, fill: colorOf(row), stroke: INK.paper, strokeWidth: 1.5 });

    const line = y + (row - (values.length - 1) / 2) * KEY_LINE;
    const figure = `${formatValue(value)} · ${((100 * value) / total).toFixed(1)}%`;
    const name = ruler.cutTo(labels[row] ?? "", right - keyLeft - 32 - ruler.widthOf(figure));
    marks.shapes.push(box({ left: keyLeft, top: line - 6, right: keyLeft + 12, bottom: line + 6 }, colorOf(row)));
    marks.labels.push(
      label(name, keyLeft + 20, line, "start"),
      label(figure, right, line, "end", { color: INK.muted }),
    );
  }
  return { ...marks, bottom };
}
