import type { ChartData } from "../../../../shared/chart/chart-data.ts";
import { drawChart } from "../../../../shared/chart/draw-chart.ts";
import { BASELINE, type Label } from "../../../../shared/chart/scene.ts";
import { EM } from "../typeset/fonts.ts";
import { outlineOf, Typesetter } from "../typeset/typesetter.ts";

const ANCHORS = { start: 0, middle: 0.5, end: 1 };

/** Labels become outlines, so the picture is the same wherever it is opened, whatever fonts are there. */
export function chartSvg(data: ChartData): string {
  const typesetter = new Typesetter([data.title, ...data.labels, ...data.series.map(({ name }) => name)].join(""));
  const scene = drawChart(data, (text, bold) => typesetter.line({ text, bold }, "ltr").width);
  const { width, height, description, shapes, labels } = scene;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" stroke-linecap="round" stroke-linejoin="round">`,
    `<title>${description.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</title>`,
    ...shapes.map(
      ({ d, fill, stroke = "none", strokeWidth = 0 }) =>
        `<path fill="${fill}" stroke="${stroke}" stroke-width="${strokeWidth}" d="${d}"/>`,
    ),
    ...labels.map((label) => `<path fill="${label.color}" d="${pathOf(label, typesetter)}"/>`),
    "</svg>",
  ].join("\n");
}

function pathOf({ text, bold, direction, x, y, size, anchor }: Label, typesetter: Typesetter): string {
  const { clusters, width } = typesetter.line({ text, bold }, direction);
  const [scale, baseline] = [size / EM, y + size * BASELINE];
  let pen = x - ANCHORS[anchor] * width * size;
  let path = "";
  for (const { cluster } of clusters) {
    for (const { type, points } of outlineOf(cluster)) {
      const placed = points.flatMap((point) => [pen + point.x * scale, baseline - point.y * scale]);
      path += type + placed.map((number) => number.toFixed(2)).join(" ");
    }
    pen += cluster.advance * scale;
  }
  return path;
}
