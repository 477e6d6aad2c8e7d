import { type Script, scriptedRun, scriptOf } from "../../../../../shared/scripted.ts";
import { type Attributes, isTrue } from "../office/xml.ts";

/** What XML cannot hold is written as `_x000D_`. */
export function unescapeText(text: string): string {
  if (!text.includes("_x") && !text.includes("\r")) return text;
  return text
    .replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "");
}

export function struckOut(text: string): string {
  return text.trim() ? `(struck out: ${text})` : text;
}

/** Gathers the runs of a shared string, an inline string or a comment. Phonetic guides are no part of the text. */
export class RichText {
  readonly #marksStrikes: boolean;
  #text = "";
  #run: string | undefined;
  #isPhonetic = false;
  #script: Script | undefined;
  #isStruck = false;

  constructor({ marksStrikes = false } = {}) {
    this.#marksStrikes = marksStrikes;
  }

  open(name: string, { val }: Attributes): void {
    if (name === "t" && !this.#isPhonetic) this.#run = "";
    else if (name === "rPh") this.#isPhonetic = true;
    else if (name === "vertAlign") this.#script = scriptOf(val);
    else if (name === "strike") this.#isStruck = this.#marksStrikes && isTrue(val ?? "1");
  }

  text(text: string): void {
    if (this.#run !== undefined) this.#run += text;
  }

  close(name: string): void {
    if (name === "rPh") this.#isPhonetic = false;
    if (name !== "t" || this.#run === undefined) return;
    const run = scriptedRun(unescapeText(this.#run), this.#script);
    this.#text += this.#isStruck ? struckOut(run) : run;
    this.#run = undefined;
    this.#script = undefined;
    this.#isStruck = false;
  }

  /** What was gathered since the last call. */
  take(): string {
    const text = this.#text;
    this.#text = "";
    this.#script = undefined;
    this.#isStruck = false;
    return text;
  }
}
