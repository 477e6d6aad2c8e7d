import { format } from "numfmt";
import type { OfficePackage } from "./office-package.ts";
import { child, childrenOf, descendants, type Element, integer } from "./xml.ts";

/** The text of a drawing's own paragraphs, which are not Word's. */
export function drawnText(element: Element | undefined): string {
  const runs = (paragraph: Element): string =>
    paragraph.children.map((run) => (run.name === "br" ? " " : (child(run, "t")?.text ?? ""))).join("");
  return descendants(element, "p").map(runs).join(" ").replace(/\s+/g, " ").trim();
}

function titleOf(parent: Element | undefined): string {
  const title = child(parent, "title", "tx");
  return drawnText(title) || [...pointsOf(title).values()].join(" ") || (child(title, "txData", "v")?.text ?? "");
}

/** The values that a chart keeps of its workbook, by position, as their number format shows them. */
function pointsOf(source: Element | undefined): Map<number, string> {
  const points = new Map<number, string>();
  const [shared] = descendants(source, "formatCode");
  for (const point of descendants(source, "pt")) {
    const at = integer(point.attributes.idx) ?? 0;
    const text = child(point, "v")?.text ?? "";
    const code = point.attributes.formatCode ?? shared?.text;
    const shown =
      code && text && Number.isFinite(Number(text)) ? format(code, Number(text), { throws: false }).trim() : text;
    // Categories on several levels come from the innermost out.
    points.set(at, points.has(at) ? `${shown} ${points.get(at)}` : shown);
  }
  return points;
}

/** Each was typed into the chart, or is taken from a cell. */
export function chartTitles(root: Element | undefined): { title: string; axes: string[] } {
  const chart = child(root, "chart");
  return { title: titleOf(chart), axes: child(chart, "plotArea")?.children.map(titleOf).filter(Boolean) ?? [] };
}

/** What a chart plots, under a row of its series' names. */
export function chartRows(root: Element, file: OfficePackage): string[][] {
  const columns: { name: string; points: Map<number, string> }[] = [];
  let labels = "";
  // What a person filtered out of the chart is kept under `extLst`.
  const series = child(root, "chart", "plotArea")?.children.flatMap((plot) => childrenOf(plot, "ser")) ?? [];
  series.forEach((each, at) => {
    const categories = pointsOf(child(each, "cat") ?? child(each, "xVal"));
    const key = JSON.stringify([...categories]);
    if (categories.size > 0 && key !== labels)
      columns.push({ name: child(each, "xVal") ? "x" : "", points: categories });
    labels = key;
    const name =
      [...pointsOf(child(each, "tx")).values()].join(" ") || child(each, "tx", "v")?.text || `Series ${at + 1}`;
    columns.push({ name, points: pointsOf(child(each, "val") ?? child(each, "yVal")) });
    if (child(each, "bubbleSize")) columns.push({ name: `${name}, size`, points: pointsOf(child(each, "bubbleSize")) });
  });
  const positions = [...new Set(columns.flatMap(({ points }) => [...points.keys()]))].sort((a, b) => a - b);
  file.spend(positions.length * columns.length * 10);
  return [columns.map(({ name }) => name), ...positions.map((at) => columns.map(({ points }) => points.get(at) ?? ""))];
}
