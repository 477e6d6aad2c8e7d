import { type Field, fieldKindOf, fieldName } from "../../../shared/app/field.ts";
import { answerInJsonText } from "../../../shared/fields/json.ts";
import { readNumber } from "../../../shared/json.ts";
import { invalidAt, type Refusal } from "../../platform/rpc/index.ts";

/** An upload that an answer may use. No JSON can pass for one, so a sender cannot name the owner's other files. */
export class StoredFile {
  readonly id: string;
  readonly name: string;

  constructor(id: string, name: string) {
    this.id = id;
    this.name = name;
  }
}

type Value = string | StoredFile;

const TICKED = /^(?:on|true|yes|1)$/i;
const UNTICKED = /^(?:off|false|no|0|)$/i;
const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$/;
/** `tags[]` and `tags[0]` are `tags`. `period[from]` and `period.from` are one end of `period`. */
const NAME = /^([^[.]*)(?:\[\d*\]|\[(from|to)\]|\.(from|to))?$/;

/** A form sends only text. This gives each field the answer that JSON would have, and leaves the checking to the form. */
export function formAnswers(
  entries: [string, Value][],
  fields: readonly Field[],
  isFromPage: boolean,
): Record<string, unknown> {
  const byId = new Map(fields.map((field) => [field.id, field]));
  const answers = new Map<string, unknown>();
  const sent = new Map<string, Value[]>();
  for (const [name, value] of entries) {
    const [, id = "", bracketed, dotted] = NAME.exec(name) ?? [];
    const end = bracketed ?? dotted;
    const field = byId.get(id);
    if (!field || (end && fieldKindOf(field).holds !== "range")) {
      answers.set(name, null);
      continue;
    }
    const key = end ? `${id}.${end}` : id;
    const values = sent.get(key) ?? [];
    values.push(value);
    sent.set(key, values);
  }
  for (const field of fields) {
    // A page says that a box is not ticked by leaving it out. A program that leaves one out has not spoken of it.
    const hasBoxes = field.type === "boolean" || field.type === "multiselect";
    if (hasBoxes && !isFromPage && !sent.has(field.id) && field.default !== undefined) continue;
    const answer = answerTo(field, (suffix = "") => sent.get(field.id + suffix) ?? []);
    if (answer !== undefined) answers.set(field.id, answer);
  }
  return Object.fromEntries(answers);
}

function answerTo(field: Field, sent: (suffix?: string) => Value[]): unknown {
  function texts(suffix?: string): string[] {
    return sent(suffix).map((value) => {
      if (value instanceof StoredFile) throw misfit(field, `takes no file, but “${value.name}” was sent for it`);
      // A browser sends every line break as CR LF.
      return value.replaceAll("\r\n", "\n");
    });
  }
  function one<T>(values: T[]): T | undefined {
    const filled = [...new Set(values)].filter((value) => value !== "");
    if (filled.length > 1) throw misfit(field, `takes one answer, but ${filled.length} were sent`);
    return filled[0] ?? values[0];
  }

  switch (field.type) {
    case "text":
    case "textarea":
    case "select":
    case "radio":
      return one(texts());
    case "date":
      return one(texts())?.trim();
    case "number":
    case "slider":
      return numberIn(one(texts()));
    case "json": {
      const text = one(texts());
      return text && answerInJsonText(text);
    }
    case "multiselect":
      return texts().filter(Boolean);
    case "boolean": {
      // A hidden input often stands beside a check box, to send its "no".
      const words = texts().map((text) => text.trim());
      return (
        words.find((word) => !TICKED.test(word) && !UNTICKED.test(word)) ?? words.some((word) => TICKED.test(word))
      );
    }
    case "daterange": {
      const both = texts();
      const [from = both[0], to = both[1]] = [one(texts(".from")), one(texts(".to"))];
      if (both.length > 2) throw misfit(field, `takes two dates, but ${both.length} were sent`);
      return from === undefined && to === undefined ? undefined : { from: from ?? "", to: to ?? "" };
    }
    case "file":
      return field.multiple ? sent().filter((value) => value !== "") : one(sent());
  }
}

/** Anything but the usual words stays text, so that the form names the field. */
export function yesOrNoIn(text: string): boolean | string {
  return TICKED.test(text.trim()) || (UNTICKED.test(text.trim()) ? false : text);
}

/** As a number input sends it. Anything else stays text, so that the form names the field. */
export function numberIn(text: string | undefined): unknown {
  const match = NUMBER.exec(text?.trim() ?? "");
  if (!match) return text;
  const [, sign, whole = "", fraction, exponent = ""] = match;
  return readNumber(
    `${sign === "-" ? "-" : ""}${whole.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`,
  );
}

function misfit(field: Field, fault: string): Refusal {
  return invalidAt(`input.${field.id}`, `${fieldName(field)} ${fault}.`);
}
