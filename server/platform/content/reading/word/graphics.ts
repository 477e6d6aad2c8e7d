import { chartRows, chartTitles, drawnText } from "../office/drawing.ts";
import type { OfficePackage } from "../office/office-package.ts";
import { child, childrenOf, type Element } from "../office/xml.ts";
import { type Block, type Cell, mark, plainParagraph } from "./blocks.ts";

/** SmartArt as a nested list, which is how Word's own text pane shows it. */
export function readDiagram(root: Element): Block[] {
  const points = new Map(childrenOf(child(root, "ptLst"), "pt").map((point) => [point.attributes.modelId, point]));
  const below = new Map<string | undefined, Element[]>();
  const links = childrenOf(child(root, "cxnLst"), "cxn").filter(
    ({ attributes }) => (attributes.type ?? "parOf") === "parOf",
  );
  for (const link of links.sort((a, b) => Number(b.attributes.srcOrd) - Number(a.attributes.srcOrd))) {
    const siblings = below.get(link.attributes.srcId) ?? [];
    below.set(link.attributes.srcId, siblings);
    siblings.push(link);
  }
  const isLinked = new Set(links.map(({ attributes }) => attributes.destId));
  const textOf = (id: string | undefined): string => drawnText(child(points.get(id), "t"));
  const blocks: Block[] = [];
  const tops = [...points].filter(
    ([id, { attributes }]) => !isLinked.has(id) && /^(?:doc|node)$/.test(attributes.type ?? "node"),
  );
  const waiting = tops.reverse().map(([id]) => ({ ids: [id], level: 0 }));
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { ids, level } = next;
    const text = ids.map(textOf).filter(Boolean).join(" – ");
    if (text) blocks.push({ ...plainParagraph(text), item: { list: "", level, isBullet: true } });
    for (const { attributes } of below.get(ids[0]) ?? []) {
      waiting.push({ ids: [attributes.destId, attributes.parTransId, attributes.sibTransId], level: level + 1 });
    }
    below.delete(ids[0]);
    for (const id of ids) points.delete(id);
  }
  return blocks;
}

/** A chart as its title and a table of what it plots. */
export function readChart(root: Element, file: OfficePackage): Block[] {
  const { title, axes } = chartTitles(root);
  const row = (texts: string[]): Cell[] =>
    texts.map((text, start) => ({ start, end: start + 1, blocks: [plainParagraph(text)] }));
  return [
    plainParagraph([mark("Chart", title), ...axes.map((axis) => mark("Axis", axis))].join(" ")),
    { kind: "table", rows: chartRows(root, file).map(row) },
  ];
}
