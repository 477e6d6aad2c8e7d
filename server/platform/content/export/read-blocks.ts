import type { List, Nodes, PhrasingContent, RootContent, Table } from "mdast";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { MARKDOWN_PLUGINS } from "../../../../shared/markdown.ts";
import { type Direction, directionsIn } from "../../../../shared/text-direction.ts";
import {
  type Block,
  type BlockBody,
  type Cell,
  type Marker,
  type Place,
  startSide,
  type TableBlock,
} from "./blocks.ts";
import { type Definitions, readPhrases } from "./read-phrases.ts";

/** XML cannot hold these, and no font draws them. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\uFFFE\uFFFF]/gu;

/** What is known only from the whole document. */
interface Context {
  definitions: Definitions;
  directions: ReadonlyMap<Nodes, Direction>;
}

export function readBlocks(markdown: string): Block[] {
  const text = markdown.replace(/\r\n?/g, "\n").replace(UNPRINTABLE, "").normalize();
  const root = unified().use(remarkParse).use(MARKDOWN_PLUGINS).parse(text);
  // The first definition of a label is the one that counts.
  const definitions = new Map(definitionsIn(root).reverse());
  return blocksOf(root.children, { depth: 0, quoted: false }, { definitions, directions: directionsIn(root) });
}

function definitionsIn(node: Nodes): [label: string, address: string][] {
  if (node.type === "definition") return [[node.identifier, node.url]];
  return "children" in node ? node.children.flatMap(definitionsIn) : [];
}

function blocksOf(nodes: RootContent[], nesting: Omit<Place, "direction">, context: Context): Block[] {
  const { definitions, directions } = context;
  return nodes.flatMap((node): Block[] => {
    const place: Place = { ...nesting, direction: directions.get(node) ?? "ltr" };
    const placed = (...bodies: BlockBody[]): Block[] => bodies.map((body) => ({ ...body, ...place }));
    switch (node.type) {
      case "paragraph":
        return placed(...paragraphs(node.children, definitions));
      case "heading": {
        const { spans, pictures } = contentOf(node.children, definitions);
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
        return placed(tableOf(node, context));
      case "blockquote":
        return blocksOf(node.children, { ...place, quoted: true }, context);
      case "list":
        return itemsOf(node, { ...place, depth: place.depth + 1 }, context);
      case "footnoteDefinition": {
        const [first, ...rest] = openingWithParagraph(blocksOf(node.children, place, context), place);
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

function contentOf(nodes: PhrasingContent[], definitions: Definitions): Pick<Cell, "spans" | "pictures"> {
  const phrases = readPhrases(nodes, definitions);
  return {
    spans: phrases.filter((phrase) => "text" in phrase),
    pictures: phrases.filter((phrase) => "bytes" in phrase),
  };
}

function tableOf(table: Table, { definitions, directions }: Context): TableBlock {
  const rows = table.children.map((row, index) =>
    (table.align ?? []).map((alignment, at): Cell => {
      const node = row.children[at];
      const { spans, pictures } = contentOf(node?.children ?? [], definitions);
      const direction = (node && directions.get(node)) ?? "ltr";
      return {
        spans: index === 0 ? spans.map((span) => ({ ...span, bold: true })) : spans,
        pictures,
        direction,
        alignment: alignment ?? startSide(directions.get(table) === "rtl" ? "rtl" : direction),
      };
    }),
  );
  return { kind: "table", rows };
}

function itemsOf(list: List, nesting: Place, context: Context): Block[] {
  return list.children.flatMap((item, index) => {
    const place = { ...nesting, direction: context.directions.get(item) ?? nesting.direction };
    const [first, ...rest] = openingWithParagraph(blocksOf(item.children, place, context), place);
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
