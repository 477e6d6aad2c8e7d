import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { woff2 } from "fonteditor-core";
import { Blob, Face, Feature, Font, Variation } from "harfbuzzjs";
import { z } from "zod";

const require = createRequire(import.meta.url);
await woff2.init();

/** The units of an em, in every font. A PDF gives widths in the same. */
export const EM = 1000;

export interface FontStyle {
  bold?: boolean;
  italics?: boolean;
  code?: boolean;
}

/** One file of a family, at one weight. */
export interface Typeface {
  /** Of its slant and weight. Every script shares it, so that a PDF holds a line of mixed text as one run. */
  name: string;
  font: Font;
  features: Feature[];
}

const SCRIPTS = `arabic hebrew thai devanagari bengali gurmukhi gujarati oriya tamil telugu kannada malayalam sinhala
  thaana lao khmer georgian armenian ethiopic`.split(/\s+/);

/** Two packages hold their whole font in one file, which they list as Latin. */
const MATHS = { latin: "U+2000-2BFF,U+1D400-1D7FF,U+1EE00-1EEFF" };
/** For subscripts, fractions and rare accents, which the other packages leave out. */
const LEFTOVERS = { latin: "U+0000-2BFF,U+FB00-FB06" };

/** Code keeps `=>` as two characters, and prose keeps `->`. */
const NO_LIGATURES = [new Feature("calt", 0), new Feature("liga", 0)];

const AS_EMOJI = /\p{Emoji_Presentation}|\uFE0F/u;
const UNSEEN = /\p{Default_Ignorable_Code_Point}/gu;

interface FamilyOptions {
  /** The weights of a family that has a file for each, and not one variable font. */
  weights?: { regular: number; bold: number };
  slant?: "normal" | "italic";
  ranges?: Record<string, string>;
  features?: Feature[];
}

/** A Fontsource package, which splits a font into files of a few hundred characters each. Each is read on first use. */
class Family {
  readonly #slices: { key: string; ranges: [first: number, last: number][] }[];
  readonly #typefaces = new Map<string, Typeface>();
  readonly #name: string;
  readonly #root: string;
  readonly #options: FamilyOptions;

  constructor(name: string, options: FamilyOptions = {}) {
    this.#name = name;
    this.#root = `${options.weights ? "@fontsource" : "@fontsource-variable"}/${name}`;
    this.#options = options;
    const listed = options.ranges ?? z.record(z.string(), z.string()).parse(require(`${this.#root}/unicode.json`));
    // Where slices overlap, the last counts, as in CSS.
    this.#slices = Object.entries(listed)
      .reverse()
      .map(([key, list]) => ({
        key: key.replace(/[[\]]/g, ""),
        ranges: [...list.matchAll(/U\+(\w+)(?:-(\w+))?/g)].map(([, first, last = first]) => [
          Number(`0x${first}`),
          Number(`0x${last}`),
        ]),
      }));
  }

  typefaceFor(codes: number[], isBold: boolean): Typeface | undefined {
    for (const { key, ranges } of this.#slices) {
      if (!codes.some((code) => ranges.some(([first, last]) => first <= code && code <= last))) continue;
      // The ranges are whole blocks of Unicode, and promise more than the file holds.
      const typeface = this.#open(key, isBold);
      if (codes.every((code) => typeface.font.nominalGlyph(code))) return typeface;
    }
    return undefined;
  }

  #open(slice: string, isBold: boolean): Typeface {
    const known = this.#typefaces.get(`${slice} ${isBold}`);
    if (known) return known;
    const { weights, slant = "normal", features = [] } = this.#options;
    const weight = weights?.[isBold ? "bold" : "regular"] ?? "wght";
    const path = require.resolve(`${this.#root}/files/${this.#name}-${slice}-${weight}-${slant}.woff2`);
    const font = new Font(new Face(new Blob(woff2.decode(readFileSync(path)))));
    font.setScale(EM, EM);
    font.setVariations([new Variation("wght", isBold ? 650 : 400)]);
    const name = `${this.#name.endsWith("mono") ? "Mono" : "Sans"}${isBold ? "-Bold" : ""}${slant === "italic" ? "-Italic" : ""}`;
    const typeface = { name, font, features };
    this.#typefaces.set(`${slice} ${isBold}`, typeface);
    return typeface;
  }
}

/** Finds a font for each letter, as a browser's font fallback does. */
export class Fonts {
  readonly #upright = new Family("inter", { features: NO_LIGATURES });
  readonly #italic = new Family("inter", { features: NO_LIGATURES, slant: "italic" });
  readonly #monospace = new Family("jetbrains-mono", { features: NO_LIGATURES });
  readonly #emoji = new Family("noto-emoji");
  readonly #fallbacks: Family[];
  readonly #found = new Map<string, Typeface | undefined>();

  /** Chinese and Japanese draw many of the same characters differently. Much kana marks a text as Japanese. */
  constructor(document: string) {
    const count = (script: RegExp): number => document.match(script)?.length ?? 0;
    const isJapanese = count(/[\u3041-\u30FF]/g) * 4 > count(/\p{Script=Han}/gu);
    const oneWeight = { regular: 400, bold: 400 };
    this.#fallbacks = [
      ...SCRIPTS.map((script) => new Family(`noto-sans-${script}`)),
      new Family("noto-sans-myanmar", { weights: { regular: 400, bold: 600 } }),
      new Family("noto-sans-math", { weights: oneWeight, ranges: MATHS }),
      new Family("noto-sans-symbols"),
      new Family("noto-sans-symbols-2", { weights: oneWeight }),
      ...(isJapanese ? ["jp", "sc", "kr"] : ["sc", "jp", "kr"]).map((region) => new Family(`noto-sans-${region}`)),
      this.#emoji,
      new Family("dejavu-sans", { weights: { regular: 400, bold: 700 }, ranges: LEFTOVERS }),
    ];
  }

  /** The first that has all of `letter`: a character with its marks, or an emoji with its modifiers. */
  typefaceFor(letter: string, { bold = false, italics = false, code = false }: FontStyle): Typeface | undefined {
    const key = `${Number(bold)}${Number(italics)}${Number(code)}${letter}`;
    if (this.#found.has(key)) return this.#found.get(key);
    const codes = Array.from(letter.replace(UNSEEN, "") || " ", (character) => character.codePointAt(0) ?? 0);
    const families = [
      ...(AS_EMOJI.test(letter) ? [this.#emoji] : []),
      ...(code ? [this.#monospace] : []),
      italics ? this.#italic : this.#upright,
      ...this.#fallbacks,
    ];
    let typeface: Typeface | undefined;
    for (const family of families) typeface ??= family.typefaceFor(codes, bold);
    this.#found.set(key, typeface);
    return typeface;
  }
}
