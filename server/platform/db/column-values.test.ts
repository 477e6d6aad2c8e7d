import fc from "fast-check";
import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { storableJson, storableText } from "./column-values.ts";
import { createTestDatabase } from "./testing/test-database.ts";

const { db, close } = await createTestDatabase();
afterAll(close);

const awkwardText = fc.string({ unit: fc.constantFrom("a", "\0", "\ud83d", "\ude42", "\\", "u0000", '"') });

test("only NUL and half pairs are replaced", () => {
  expect(storableText("a\0b \ud83d 🙂 \\u0000")).toBe("a\uFFFDb \uFFFD 🙂 \\u0000");
});

test("Postgres takes any text, as a value or a key, and gives it back", async () => {
  const property = fc.asyncProperty(awkwardText, async (text) => {
    const clean = storableText(text);
    const { rows } =
      await sql`select ${clean}::text as text, ${storableJson({ [text]: [text] })}::jsonb as json`.execute(db);
    expect(rows).toEqual([{ text: clean, json: { [clean]: [clean] } }]);
  });
  await fc.assert(property, { seed: 1 });
});
