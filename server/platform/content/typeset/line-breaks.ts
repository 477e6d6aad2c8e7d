import { LineBreaker } from "linebreak";

/** Scripts with no spaces between words, which take a dictionary. The segmenter is slow on a longer stretch. */
const UNSPACED = /[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]{2,1000}/gu;
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/** What reads as one figure: `1 250 000`, `12 %`, `15-Mar-2027`, `15 March 2027`, `March 15, 2027`, `10–12`. */
const FIGURES = [
  /\d{1,2}\.?[ -]\p{L}[\p{L}\p{M}]{2,9}[.,]?[ -]\d{2,4}/gu,
  /\p{Lu}\p{Ll}{2,8}\.? \d{1,2}, \d{4}/gu,
  /\p{Nd}(?:\p{Nd}|[ ,.:/–-](?=\p{Nd})| (?=[%€])){1,30}/gu,
];

/** The offsets in `text` at which a new line may begin. */
export function lineBreaks(text: string): Set<number> {
  const breaks = new Set<number>();
  for (const { position } of new LineBreaker(text)) {
    // No hyphen is drawn for a soft one.
    if (text[position - 1] !== "\u00AD") breaks.add(position);
  }
  for (const { 0: stretch, index: start } of text.matchAll(UNSPACED)) {
    for (const { index, isWordLike } of WORDS.segment(stretch)) if (index > 0 && isWordLike) breaks.add(start + index);
  }
  for (const { 0: figure, index } of FIGURES.flatMap((pattern) => [...text.matchAll(pattern)])) {
    for (let at = 1; at < figure.length; at++) breaks.delete(index + at);
  }
  return breaks;
}
