import { expect, test } from "vitest";
import { type Field, type FormInput, fieldSchema } from "../app/field.ts";
import { titleOf } from "./run-title.ts";

const FIELDS: Field[] = [
  { id: "count", type: "number", default: 10 },
  { id: "tone", type: "select", options: [{ label: "Very formal", value: "formal" }], default: "formal" },
  { id: "client", type: "text" },
  { id: "notes", type: "textarea" },
  { id: "period", type: "daterange" },
  { id: "urgent", type: "boolean" },
  { id: "terms", type: "boolean", must_be_ticked: true },
  { id: "api_key", type: "text" },
].map((field) => ({ ...fieldSchema.parse(field), uid: field.id }));

const DEFAULTS = { count: 10, tone: "formal", urgent: false };
const period = { from: "2027-03-01", to: "2027-03-07" };

test.each<[string, FormInput, string[], string | null]>([
  ["what was written comes first", { ...DEFAULTS, count: 3, client: "Acme" }, [], "Acme · Count: 3"],
  ["three answers at most", { count: 3, client: "A", notes: "b", period }, [], "A · b · 2027-03-01 to 2027-03-07"],
  ["a long text is one short line", { notes: `\n a\n\u202Eb ${"👩‍🔬".repeat(70)}` }, [], `a b ${"👩‍🔬".repeat(56)}…`],
  ["files say more than a number", { count: 3 }, ["a.pdf", "b.pdf", "c.pdf"], "a.pdf, b.pdf and 1 more"],
  ["a text says more than files", { client: "Acme" }, ["a.pdf"], "Acme"],
  ["defaults are the last resort", DEFAULTS, [], "Very formal · Count: 10"],
  ["a tick is its label", { urgent: true }, [], "Urgent"],
  ["a tick that every run has says nothing", { client: "Acme", terms: true }, [], "Acme"],
  ["a credential is left out", { api_key: "sk-123" }, [], null],
  ["so is a key under any name", { client: `sk-${"aB3".repeat(9)}`, count: 3 }, [], "Count: 3"],
])("%s", (_, input, names, title) => {
  const files = names.map((name) => ({ id: name, name, size: 1 }));
  expect(titleOf(FIELDS, input, files)).toBe(title);
});
