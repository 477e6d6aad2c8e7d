import { child, childrenOf, type Element, integer, switchAt, valueAt } from "../office/xml.ts";
import type { ListPlace } from "./blocks.ts";
import { formatCount } from "./number-formats.ts";
import { inUnicode, paragraphFormat, runFormat, type Styles } from "./styles.ts";

const LEVELS = 9;
/** Bullets that say something, unlike a dot or an arrow. */
const TELLING_BULLET = /[☐-☒✓-✘✅❌❎□❏-❒◻⮽\u{1F5F4}-\u{1F5F9}\u{1F78E}-\u{1F793}+±]|(?!^o$)[\p{L}\p{N}]/u;

interface Level {
  start: number;
  format: string;
  /** Such as `%1.%2`. */
  text: string;
  /** It starts again after a paragraph of any level above this one. */
  restartsAbove: number;
  isLegal: boolean;
  isHidden: boolean;
  styleId?: string;
  indent?: number;
}

interface Instance {
  /** Instances of one abstract numbering count on from each other. */
  list: string;
  levels: (Level | undefined)[];
  /** The levels that start again where this instance is first used. */
  restarts: Set<number>;
}

/** How far each list has come. The body has its own, as have the notes, the headers and the text boxes. */
export class Counts {
  readonly lists = new Map<string, (number | undefined)[]>();
  readonly restarted = new Set<string>();
}

export interface Numbered {
  label: string;
  place: ListPlace;
  indent?: number;
}

export function numberFormatOf(properties: Element | undefined): string | undefined {
  const attributes = child(properties, "numFmt")?.attributes;
  return attributes?.val === "custom" ? attributes.format : attributes?.val;
}

function readLevel(element: Element, at: number): Level {
  const { font, vanish } = runFormat(child(element, "rPr"));
  const format = numberFormatOf(element) ?? "decimal";
  const text = valueAt(element, "lvlText")?.slice(0, 255) ?? "";
  return {
    start: integer(valueAt(element, "start")) ?? 0,
    format,
    text: format === "bullet" ? inUnicode(text, font) : text,
    restartsAbove: Math.min(integer(valueAt(element, "lvlRestart")) ?? at, at),
    isLegal: switchAt(element, "isLgl") ?? false,
    isHidden: vanish ?? false,
    styleId: valueAt(element, "pStyle"),
    indent: paragraphFormat(child(element, "pPr")).indent,
  };
}

function atLevel(elements: Element[], at: number): Element | undefined {
  return elements.find(({ attributes }) => integer(attributes.ilvl) === at);
}

/** A document holds no paragraph's number, only the rules for counting. */
export class Numbering {
  readonly #instances = new Map<string, Instance>();

  constructor(root: Element | undefined, styles: Styles) {
    const nums = new Map(childrenOf(root, "num").map((num) => [num.attributes.numId, num]));
    const abstracts = new Map(
      childrenOf(root, "abstractNum").map((element) => {
        const elements = childrenOf(element, "lvl");
        const levels = Array.from({ length: LEVELS }, (_, at) => {
          const level = atLevel(elements, at);
          return level && readLevel(level, at);
        });
        return [element.attributes.abstractNumId, { levels, listStyle: valueAt(element, "numStyleLink") }];
      }),
    );
    const abstractIds = new Map([...nums].map(([id, num]) => [id, valueAt(num, "abstractNumId")]));
    for (const [id = "", num] of nums) {
      const own = abstractIds.get(id);
      const listStyle = abstracts.get(own)?.listStyle;
      const list = (listStyle && abstractIds.get(styles.named(listStyle).paragraph.numId ?? "")) || own || "";
      const overrides = childrenOf(num, "lvlOverride");
      const restarts = new Set<number>();
      const levels = Array.from({ length: LEVELS }, (_, at) => {
        const override = atLevel(overrides, at);
        const replaced = child(override, "lvl");
        const level = replaced ? readLevel(replaced, at) : abstracts.get(list)?.levels[at];
        const start = integer(valueAt(override, "startOverride"));
        if (start !== undefined) restarts.add(at);
        return level && { ...level, start: start ?? level.start };
      });
      this.#instances.set(id, { list, levels, restarts });
    }
  }

  /** The level that a list gives to a paragraph style. */
  levelOf(numId: string, styleId: string | undefined): number | undefined {
    const at = this.#instances.get(numId)?.levels.findIndex((level) => styleId && level?.styleId === styleId) ?? -1;
    return at < 0 ? undefined : at;
  }

  /** Counts one more paragraph. */
  next(counts: Counts, numId: string, at: number, language?: string): Numbered | undefined {
    const instance = numId === "0" ? undefined : this.#instances.get(numId);
    const level = instance?.levels[at];
    if (!instance || !level) return undefined;
    const { list, levels, restarts } = instance;
    const reached = counts.lists.get(list) ?? [];
    counts.lists.set(list, reached);
    if (restarts.has(at) && !counts.restarted.has(`${numId} ${at}`)) reached[at] = undefined;
    counts.restarted.add(`${numId} ${at}`);
    levels.forEach((each, other) => {
      // A level that was skipped counts as begun: after 1.1.1 under 1 comes 1.2.
      if (other < at) reached[other] ??= each?.start;
      else if (other === at) reached[at] = (reached[at] ?? level.start - 1) + 1;
      else if (at < (each?.restartsAbove ?? other)) reached[other] = undefined;
    });

    const isBullet = level.format === "bullet";
    const label = level.text.replace(/%([1-9])/g, (_, digit: string) => {
      const { format = "decimal", start = 1 } = levels[Number(digit) - 1] ?? {};
      const shown = level.isLegal && format !== "decimalZero" && format !== "none" ? "decimal" : format;
      return formatCount(reached[Number(digit) - 1] ?? start, shown, language);
    });
    return {
      label: level.isHidden || (isBullet && !TELLING_BULLET.test(label)) ? "" : label.trim(),
      place: { list, level: at, isBullet: isBullet && label.trim() !== "" },
      indent: level.indent,
    };
  }
}
