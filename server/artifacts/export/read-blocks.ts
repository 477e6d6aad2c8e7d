import type { List, Nodes, PhrasingContent, RootContent, Table } from "mdast";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { MARKDOWN_PLUGINS } from "../../../shared/markdown.ts";
import type { Block, BlockBody, Cell, Marker, Place, TableBlock } from "./blocks.ts";
import { columnShares } from "./column-shares.ts";
import { type Definitions, readPhrases } from "./read-phrases.ts";

/** XML cannot hold these, and no font draws them. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\uFFFE\uFFFF]/gu;

export function readBlocks(markdown: string): Block[] {
  const text = markdown.replace(/\r\n?/g, "\n").replace(UNPRINTABLE, "").normalize();
  const root = unified().use(remarkParse).use(MARKDOWN_PLUGINS).parse(text);
  // The first definition of a label is the one that counts.
  return blocksOf(root.children, { depth: 0, quoted: false }, new Map(definitionsIn(root).reverse()));
}

function definitionsIn(node: Nodes): [label: string, address: string][] {
  if (node.type === "definition") return [[node.identifier, node.url]];
  return "children" in node ? node.children.flatMap(definitionsIn) : [];
}

function blocksOf(nodes: RootContent[], place: Place, definitions: Definitions): Block[] {
  const placed = (...bodies: BlockBody[]): Block[] => bodies.map((body) => ({ ...body, ...place }));
  return nodes.flatMap((node): Block[] => {
    switch (node.type) {
      case "paragraph":
        return placed(...paragraphs(node.children, definitions));
      case "heading": {
        const { spans, pictures } = cellOf(node.children, definitions);
        const below = pictures.map((picture): BlockBody => ({ kind: "picture", picture }));
        return placed({ kind: "heading", level: node.depth, spans }, ...below);
      }
      case "html":
        return placed({ kind: "paragraph", spans: [{ text: node.value }] });
      case "code":
        return placed({ kind: "code", text: node.value.replaceAll("\t", "    ") });
      case "thematicBreak":
        return placed({ kind: "rule" });
      case "table":
        return placed(tableOf(node, definitions));
      case "blockquote":
        return blocksOf(node.children, { ...place, quoted: true }, definitions);
      case "list":
        return itemsOf(node, { ...place, depth: place.depth + 1 }, definitions);
      case "footnoteDefinition": {
        const [first, ...rest] = openingWithParagraph(blocksOf(node.children, place, definitions), place);
        return [{ ...first, spans: [{ text: `[${node.label}] ` }, ...first.spans] }, ...rest];
      }
      default:
        return [];
    }
  });
}

/** A picture stands on its own, so it splits its paragraph. */
function paragraphs(nodes: PhrasingContent[], definitions: Definitions): BlockBody[] {
  const bodies: BlockBody[] = [];
  for (const phrase of readPhrases(nodes, definitions)) {
    const last = bodies.at(-1);
    if ("bytes" in phrase) bodies.push({ kind: "picture", picture: phrase });
    else if (last?.kind === "paragraph") last.spans.push(phrase);
    else if (phrase.text.trim()) bodies.push({ kind: "paragraph", spans: [phrase] });
  }
  return bodies;
}

function cellOf(nodes: PhrasingContent[], definitions: Definitions): Cell {
  const phrases = readPhrases(nodes, definitions);
  return {
    spans: phrases.filter((phrase) => "text" in phrase),
    pictures: phrases.filter((phrase) => "bytes" in phrase),
  };
}

function tableOf({ children, align }: Table, definitions: Definitions): TableBlock {
  const alignments = (align ?? []).map((alignment) => alignment ?? "left");
  const rows = children.map((row) => alignments.map((_, at) => cellOf(row.children[at]?.children ?? [], definitions)));
  const shares = columnShares(rows);
  return { kind: "table", rows, columns: alignments.map((alignment, at) => ({ alignment, share: shares[at] ?? 0 })) };
}

function itemsOf(list: List, place: Place, definitions: Definitions): Block[] {
  return list.children.flatMap((item, index) => {
    const [first, ...rest] = openingWithParagraph(blocksOf(item.children, place, definitions), place);
    return [{ ...first, marker: markerOf(list, index, item.checked) }, ...rest];
  });
}

function markerOf({ ordered, start, position }: List, index: number, done?: boolean | null): Marker {
  if (typeof done === "boolean") return { kind: "task", done };
  if (!ordered) return { kind: "bullet" };
  return { kind: "number", list: position?.start.offset ?? 0, start: start ?? 1, number: (start ?? 1) + index };
}

/** A marker or a label needs a paragraph of its own to stand before. */
function openingWithParagraph(blocks: Block[], place: Place): [Block & { kind: "paragraph" }, ...Block[]] {
  const [first, ...rest] = blocks;
  if (first?.kind === "paragraph" && !first.marker && first.quoted === place.quoted) return [first, ...rest];
  return [{ kind: "paragraph", spans: [], ...place }, ...blocks];
}
