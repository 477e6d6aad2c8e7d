import { z } from "zod";
import { type Field, type FormInput, fieldKindOf, fieldName } from "../app/field.ts";
import { mustBeTicked } from "../fields/boolean.ts";
import { optionsOf, selectField } from "../fields/choice.ts";
import { dateRangeSchema } from "../fields/date.ts";
import { jsonTextOf } from "../fields/json.ts";
import { isRecord, type Json, sameJson } from "../json.ts";

/** A file of a run's form, as it was uploaded. `id` is what the field's answer holds. */
export const runFileSchema = z.object({ id: z.string(), name: z.string(), size: z.number() });
export type RunFile = z.output<typeof runFileSchema>;

/** What tells one run from another. It comes of the run's data, so only the runner is given it. */
export const runLabelShape = {
  title: z.string().nullable().describe("Made from its answers. Null when it has none, or you may not see them"),
  file_names: z.array(z.string()).describe("The names of its first 10 files"),
  file_count: z.int(),
};
export type RunLabel = z.output<z.ZodObject<typeof runLabelShape>>;

const NAMES_LISTED = 10;
const MOST_PARTS = 3;
const LONGEST_PART = 60;
const SEPARATOR = " · ";

const CREDENTIAL =
  /\b(pass ?(word|phrase|code)|secret|credential|(api|access|private) ?key|token|pin|cvv|cvc|card number)s?\b/i;
/** One word with a digit, letters in both cases, and twenty of them in a row. */
const API_KEY = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?=.*[a-zA-Z\d]{20})[\w-]+$/;

export function describeAnswer(field: Field, value: Json): string {
  if (field.type === "json") return jsonTextOf(value);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  const range = dateRangeSchema.safeParse(value).data;
  if (range) return `${range.from} to ${range.to}`;
  const options = optionsOf(field);
  return [value]
    .flat()
    .map((each) => options.find((option) => option.value === each)?.label ?? String(each))
    .join(", ");
}

export interface TellingAnswer {
  field: Exclude<Field, { type: "file" }>;
  words: string;
}

/** The answers in words. A title goes into the browser's history and into email, so a credential is left out. */
export function tellingAnswers(fields: readonly Field[], input: FormInput): TellingAnswer[] {
  return fields.flatMap((field): TellingAnswer[] => {
    const value = Object.hasOwn(input, field.id) ? input[field.id] : undefined;
    if (field.type === "file" || value === undefined || value === false) return [];
    // Every run has that tick.
    if (mustBeTicked(field)) return [];
    const { isTyped } = fieldKindOf(field);
    const name = `${fieldName(field)} ${field.id.replaceAll("_", " ")}`;
    if (isTyped && CREDENTIAL.test(name)) return [];
    if (field.type === "json") return [{ field, words: jsonInWords(value) }];
    if (isTyped && API_KEY.test(String(value))) return [];
    return [{ field, words: value === true ? fieldName(field) : describeAnswer(field, value) }];
  });
}

const LONGEST_JSON_WORDS = 10_000;
/** What a request's headers and a service's settings call their secrets. */
const SECRET_KEY = /\b(auth(orization)?|cookies?|signature|session|jwt|bearer|passwd|pwd)\b/i;

/** Its first plain values, each after its key, but for those that are or lie under a credential. */
function jsonInWords(whole: Json): string {
  let words = "";
  function add(value: Json, key: string): void {
    if (words.length >= LONGEST_JSON_WORDS || value === null || value === "") return;
    if (Array.isArray(value)) for (const element of value) add(element, key);
    else if (isRecord(value)) {
      for (const [name, part] of Object.entries(value)) {
        const spaced = name.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " ");
        if (!CREDENTIAL.test(spaced) && !SECRET_KEY.test(spaced)) add(part, name);
      }
    } else {
      const text = String(value).slice(0, LONGEST_JSON_WORDS);
      if (!API_KEY.test(text)) words += `${words && ", "}${key && `${key}: `}${text}`;
    }
  }
  add(whole, "");
  return words;
}

/** What someone wrote or chose names a run. Failing that its files do, and failing those, the defaults that it took. */
export function titleOf(fields: readonly Field[], input: FormInput, files: readonly RunFile[]): string | null {
  const answers = tellingAnswers(fields, input).filter(({ words }) => words.trim() !== "");
  const chosen = answers.filter(({ field }) => !sameJson(input[field.id], field.default));
  const rank = ({ field }: TellingAnswer): number => fieldKindOf(field).titleRank;
  const namesIt = chosen.some((answer) => rank(answer) <= selectField.titleRank);
  if (files.length > 0 && !namesIt) return describeFiles(labelOf({ title: null, files }));
  const ranked = (chosen.length > 0 ? chosen : answers).toSorted((a, b) => rank(a) - rank(b));
  const parts = ranked.slice(0, MOST_PARTS).map(({ field, words }) => {
    const isFigure = fieldKindOf(field).holds === "number";
    return isFigure ? `${inOneLine(fieldName(field), 30)}: ${words}` : inOneLine(words, LONGEST_PART);
  });
  return parts.join(SEPARATOR) || null;
}

const GRAPHEMES = new Intl.Segmenter();

/** Without line breaks and direction overrides, and cut between characters as a reader sees them. */
export function inOneLine(text: string, longest: number): string {
  const line = text
    .trimStart()
    .slice(0, longest * 8)
    .replace(/[\s\p{Cc}\u202A-\u202E\u2066-\u2069]+/gu, " ")
    .trim();
  if (line.length <= longest) return line;
  const characters = Array.from(GRAPHEMES.segment(line), ({ segment }) => segment);
  return characters.length <= longest ? line : `${characters.slice(0, longest).join("").trimEnd()}…`;
}

export function labelOf(run: { title: string | null; files: readonly Pick<RunFile, "name">[] | null }): RunLabel {
  const files = run.files ?? [];
  return {
    title: run.title,
    file_names: files.slice(0, NAMES_LISTED).map(({ name }) => name),
    file_count: files.length,
  };
}

/** "a.pdf", "a.pdf, b.pdf", "a.pdf, b.pdf and 10 more". */
export function describeFiles({ file_names, file_count }: Omit<RunLabel, "title">): string {
  const named = file_names.slice(0, 2).map((name) => inOneLine(name, LONGEST_PART));
  const more = file_count - named.length;
  return named.join(", ") + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

/** The end of a run's id. It tells nothing of its data, so a runner and a reviewer can both call the run by it. */
export function runReference(id: string): string {
  return `#${id.slice(-6)}`;
}

export function runName({ id, title }: { id: string; title: string | null }): string {
  return title ?? `Run ${runReference(id)}`;
}
