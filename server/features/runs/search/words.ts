// Postgres's own parser and case folding depend on the database's locale, know no language without spaces, and take
// INV-2041 for "inv" and -2041. So texts and queries are split here, and Postgres only indexes the pieces.

const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u064b-\u0652\p{Cf}\p{Variation_Selector}]/gu;
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  "’": "'",
  "‐": "-",
  "–": "-",
};
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const PIECE = new RegExp(String.raw`(${UNSPACED}+)|(\p{N}+)|((?:(?!${UNSPACED})[\p{L}\p{M}])+)|\S`, "gu");
const LONGEST_WORD = 32;
const MOST_TERMS = 12;

/** Without case, accents, widths and runs of spaces. */
export function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .replace(UNPLAIN, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC")
    .replace(/\p{Surrogate}/gu, "\uFFFD")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/**
 * The words and numbers of a folded text, and its other characters. Where a script has no spaces, a word may begin
 * anywhere, so each character counts as one together with the next.
 */
function split(folded: string): { words: Set<string>; signs: Set<string> } {
  const [words, signs] = [new Set<string>(), new Set<string>()];
  for (const [piece, unspaced, digits, letters] of folded.matchAll(PIECE)) {
    if (unspaced) {
      const characters = [...unspaced];
      for (const [at, character] of characters.entries()) words.add(character + (characters[at + 1] ?? ""));
    } else if (digits) {
      // So that 2041 finds INV-002041.
      words.add(startOf(digits)).add(startOf(digits.replace(/^0+(?=.)/, "")));
    } else if (letters) words.add(startOf(letters));
    else signs.add(piece);
  }
  return { words, signs };
}

function startOf(word: string): string {
  return word.length > LONGEST_WORD ? [...word].slice(0, LONGEST_WORD).join("") : word;
}

function quote(lexeme: string): string {
  return `'${lexeme.replace(/['\\]/g, "$&$&")}'`;
}

/** A `tsvector` of a folded text, and of the run's reference. */
export function vectorOf(folded: string, reference: string): string {
  const { words, signs } = split(folded);
  return [...words, ...signs, reference].map(quote).join(" ");
}

export interface Search {
  /** A `tsquery`, which narrows the texts down to those that may match. */
  query: string;
  /** Each must be in the text as it stands. */
  terms: string[];
  /** When what was typed could also be a run's id or reference. */
  reference?: string;
}

/** Undefined when there is nothing to look for. Quotes keep words together. */
export function parseSearch(typed: string): Search | undefined {
  const folded = fold(typed);
  const terms = Array.from(folded.matchAll(/["“]([^"“”]+)["”]|\S+/g), ([term, phrase]) => phrase?.trim() || term);
  if (terms.length === 0) return undefined;
  const { words, signs } = split(terms.join(" "));
  const lexemes = words.size > 0 ? [...words].map((word) => `${quote(word)}:*`) : [...signs].map(quote);
  const query = lexemes.slice(0, MOST_TERMS).join(" & ");
  const end = /^(?:run_[a-z\d]{16}|(?:run )?#)?([a-z\d]{6})$/.exec(folded)?.[1];
  return end ? { query: `${query} | ${quote(`#${end}`)}`, terms, reference: `#${end}` } : { query, terms };
}
