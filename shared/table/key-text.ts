import type { Column } from "../app/data-type.ts";

const PLAIN = /^[ -~]*$/;
const NO_WIDTH = /[\u200B\u2060\uFEFF]/g;
const ANY_SPACE = /\p{Zs}/gu;

/** Texts that look the same are one key, however a program has saved their spaces and accents. */
export function tidyKey(text: string): string {
  return (PLAIN.test(text) ? text : text.replace(NO_WIDTH, "").replace(ANY_SPACE, " ").normalize()).trim();
}

/** Any other column has one spelling for each value already. */
export function isFreeText({ type = "string", options }: Column): boolean {
  return type === "string" && !options?.length;
}
