import { z } from "zod";

export const byId = z.object({ id: z.string() });
export const byApp = z.object({ app_id: z.string() });

/** Spread into the input of a procedure that returns a `Page`. */
export const pageInput = {
  limit: z.number().int().min(1).max(1000).default(100),
  cursor: z.string().nullish(),
};

/** For a list whose cursor is a row's number. */
export const numberedPageInput = {
  ...pageInput,
  cursor: z
    .string()
    .regex(/^\d{0,15}$/, "This cursor is not one that this list gave out.")
    .nullish(),
};

/** With `rest.paged`, REST sends the items as an array and the cursor in a `Link` header. */
export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** For the `.output()` of a procedure that returns a `Page`. */
export function pageOf<T extends z.ZodType>(
  item: T,
): z.ZodObject<{ items: z.ZodArray<T>; next_cursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

/** `rows` come from a query for `limit + 1`: the extra one shows that there is a next page. */
export function toPage<T>(rows: T[], limit: number, cursorOf: (last: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}

/** For an `.output()` schema: takes a row's Date, and answers with its ISO 8601 text. */
export const timestampSchema = z
  .date()
  .transform((date) => date.toISOString())
  .pipe(z.iso.datetime());
