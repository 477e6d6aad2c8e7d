import type { OfficePackage, Part } from "../office/office-package.ts";
import { child, descendants, type Element, isTrue } from "../office/xml.ts";

/**
 * Six hex digits in capitals. `page` is whatever lies under all shading, and `unknown` is a colour that only laying the
 * document out could tell. Text is kept in any doubt, since white headings on a dark shape are common.
 */
export type Colour = string;

const WHITE = "FFFFFF";
/** Two shades that are nearer than this, of 255, look the same. */
const FAINTEST = 8;

/** A theme's colour overrules the digits beside it, and only Word itself keeps those up to date. */
export function colourOf(digits: string | undefined, theme: string | undefined): Colour {
  const colour = digits?.toUpperCase() ?? "";
  const isStale = theme !== undefined && !(/^(?:background|light)1$/.test(theme) && colour === WHITE);
  return /^[\dA-F]{6}$/.test(colour) && !isStale ? colour : "unknown";
}

/** Of a `shd`. Undefined where what is under it shows through. */
export function shadeOf({ attributes }: Element): Colour | undefined {
  const { val = "clear", fill = "auto", themeFill } = attributes;
  if (val !== "clear" && val !== "nil") return "unknown";
  if (fill === "auto" && !themeFill) return undefined;
  return val === "nil" ? "unknown" : colourOf(fill, themeFill);
}

export function highlightOf(name: string | undefined): Colour | undefined {
  return name === "none" ? undefined : name === "white" ? WHITE : name === "black" ? "000000" : "unknown";
}

/** Whether any part of a table, or of a table's style, has a ground or a text colour of its own. */
export function isColoured(properties: Element | undefined): boolean {
  return descendants(properties, "shd").some(shadeOf) || descendants(properties, "color").length > 0;
}

function areAlike(one: Colour, other: Colour): boolean {
  const channel = (colour: Colour, at: number): number => Number(`0x${colour.slice(at, at + 2)}`);
  return [0, 2, 4].every((at) => Math.abs(channel(one, at) - channel(other, at)) <= FAINTEST);
}

/** In a header or a footer, each floating shape is behind the body. A watermark's letters are no ground for text. */
function hasBackdrop(element: Element, isMargin: boolean): boolean {
  const { name, attributes, children } = element;
  if (name === "anchor") return isMargin || isTrue(attributes.behindDoc);
  const floats = isMargin ? /position: ?absolute/ : /z-index: ?-/;
  if (floats.test(attributes.style ?? "")) return !child(element, "textpath");
  return children.some((each) => hasBackdrop(each, isMargin));
}

/** Tells the text that has the colour of its ground, which Word draws and nobody sees. */
export class Paper {
  readonly #file: OfficePackage;
  readonly #main: Part;
  #isPlain?: boolean;

  constructor(file: OfficePackage, main: Part) {
    this.#file = file;
    this.#main = main;
  }

  hides(text: Colour | undefined, ground: Colour): boolean {
    if (text === undefined) return false;
    if (ground !== "page") return areAlike(text, ground);
    if (!areAlike(text, WHITE)) return false;
    this.#isPlain ??= this.#isAllWhite();
    return this.#isPlain;
  }

  #isAllWhite(): boolean {
    const { root, relationships } = this.#main;
    const background = child(root, "background");
    if (background) {
      const { color, themeColor } = background.attributes;
      if (background.children.length > 0 || colourOf(color, themeColor) !== WHITE) return false;
    }
    if (hasBackdrop(root, false)) return false;
    return ![...relationships.values()].some(({ kind, path }) => {
      const margin = kind === "header" || kind === "footer" ? this.#file.part(path) : undefined;
      return margin && hasBackdrop(margin.root, true);
    });
  }
}
