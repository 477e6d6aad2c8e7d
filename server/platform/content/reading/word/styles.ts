import { codePoint } from "dingbat-to-unicode";
import { child, childrenOf, type Element, integer, isTrue, valueAt } from "../office/xml.ts";
import { type Colour, colourOf, highlightOf, isColoured, shadeOf } from "./colours.ts";

const TOGGLES = ["b", "i", "strike", "dstrike", "caps", "vanish"] as const;
/** These draw letters in more than their own colour. */
const EFFECTS = /^(?:outline|shadow|emboss|imprint|glow|textOutline|textFill)$/;
const MAX_ANCESTORS = 100;

/** Run properties, under the format's own names. What is not set is absent, so that formats can be laid over another. */
export interface RunFormat extends Partial<Record<(typeof TOGGLES)[number], boolean>> {
  vertAlign?: string;
  /** Half points above the line. */
  position?: number;
  font?: string;
  language?: string;
  color?: Colour;
  shd?: Colour;
  highlight?: Colour;
  hasEffect?: boolean;
}

export interface ParagraphFormat {
  numId?: string;
  level?: number;
  /** From 0. Body text is 9. */
  outlineLevel?: number;
  indent?: number;
  shd?: Colour;
}

export interface Style {
  paragraph: ParagraphFormat;
  run: RunFormat;
  /** The style that gave it its numbering, by which a list knows its level. */
  numberedAs?: string;
  /** Of a table's style. */
  isColoured: boolean;
}

export function runFormat(properties: Element | undefined): RunFormat {
  const format: RunFormat = {};
  for (const property of properties?.children ?? []) {
    const { name, attributes } = property;
    const { val, ascii, asciiTheme, themeColor } = attributes;
    const toggle = TOGGLES.find((each) => each === name);
    if (toggle) format[toggle] = isTrue(val ?? "on");
    else if (name === "vertAlign") format.vertAlign = val;
    else if (name === "position") format.position = integer(val);
    else if (name === "rFonts" && (ascii || asciiTheme)) format.font = asciiTheme ?? ascii;
    else if (name === "lang" && val) format.language = val;
    else if (name === "color") format.color = colourOf(val, themeColor);
    else if (name === "shd") format.shd = shadeOf(property);
    else if (name === "highlight") format.highlight = highlightOf(val);
    else if (EFFECTS.test(name) && isTrue(val ?? "on")) format.hasEffect = true;
  }
  return format;
}

export function paragraphFormat(properties: Element | undefined): ParagraphFormat {
  const numId = valueAt(properties, "numPr", "numId");
  const level = integer(valueAt(properties, "numPr", "ilvl"));
  const outlineLevel = integer(valueAt(properties, "outlineLvl"));
  const sides = child(properties, "ind")?.attributes;
  const indent = integer(sides?.left ?? sides?.start);
  const shading = child(properties, "shd");
  return {
    ...(shading && { shd: shadeOf(shading) }),
    // A frame floats over whatever is there.
    ...(child(properties, "framePr") && { shd: "unknown" }),
    ...(numId !== undefined && { numId }),
    ...(level !== undefined && { level }),
    ...(outlineLevel !== undefined && { outlineLevel }),
    ...(indent !== undefined && { indent }),
  };
}

/** A symbol font draws a tick for `ü`, and the same for that code in the private range from U+F000. */
export function inUnicode(text: string, font = ""): string {
  if (!/^(?:symbol|w(?:ing|eb)dings(?: [23])?)$/i.test(font)) return text;
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (each) => codePoint(font, each.charCodeAt(0) & 0xff)?.string ?? each);
}

export class Styles {
  readonly #elements = new Map<string, Element>();
  readonly #resolved = new Map<string, Style>();
  readonly #defaults: RunFormat;
  #defaultId = "";

  constructor(root: Element | undefined) {
    this.#defaults = runFormat(child(root, "docDefaults", "rPrDefault", "rPr"));
    for (const style of childrenOf(root, "style")) {
      const { styleId = "", type, default: isDefault } = style.attributes;
      this.#elements.set(styleId, style);
      if (type === "paragraph" && isTrue(isDefault)) this.#defaultId = styleId;
    }
  }

  /** With all that it inherits. */
  named(id = this.#defaultId, ancestors = 0): Style {
    const known = this.#resolved.get(id);
    if (known) return known;
    const element = this.#elements.get(id);
    const baseId = valueAt(element, "basedOn");
    const base = baseId !== undefined && ancestors < MAX_ANCESTORS ? this.named(baseId, ancestors + 1) : undefined;
    const own = paragraphFormat(child(element, "pPr"));
    const style = {
      paragraph: { ...base?.paragraph, ...own, ...builtInOutline(valueAt(element, "name") ?? id) },
      run: { ...base?.run, ...runFormat(child(element, "rPr")) },
      numberedAs: own.numId === undefined ? base?.numberedAs : id,
      isColoured: base?.isColoured || isColoured(element),
    };
    this.#resolved.set(id, style);
    return style;
  }

  /** A toggle that the paragraph's style and the run's style both set is off. The run's own has the last word. */
  ofRun(paragraph: Style, properties: Element | undefined): RunFormat {
    const id = valueAt(properties, "rStyle");
    const character = id === undefined ? {} : this.named(id).run;
    const format = { ...this.#defaults, ...paragraph.run, ...character };
    for (const toggle of TOGGLES) {
      if (toggle in character && paragraph.run[toggle])
        format[toggle] = toggle === "dstrike" ? character[toggle] : !character[toggle];
    }
    return Object.assign(format, runFormat(properties));
  }
}

/** Built-in styles keep their English names in every language. */
function builtInOutline(name: string): ParagraphFormat {
  const [found, level = "1"] = /^(?:heading ?([1-9])|title)$/i.exec(name) ?? [];
  return found ? { outlineLevel: Number(level) - 1 } : {};
}
