import fc from "fast-check";
import { expect, test } from "vitest";
import { deriveId, idSchema } from "./ids.ts";

test.each([
  ["Draft emails", "draft_emails"],
  ["2. Résumé (final)", "resume_final"],
  ["Leads", "leads_3"],
  ["Item", "item_2"],
  ["報告", "untitled"],
])("%s becomes %s", (name, id) => {
  expect(deriveId(name, ["leads", "leads_2"])).toBe(id);
});

test("any name gives a legal id that is free", () => {
  const check = (name: string): void => {
    const first = deriveId(name, []);
    expect(idSchema.parse(deriveId(name, [first]))).not.toBe(first);
  };
  fc.assert(fc.property(fc.string({ unit: "grapheme", maxLength: 100, size: "max" }), check), { seed: 1 });
});
