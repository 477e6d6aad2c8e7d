import { z } from "zod";

/** For an `.output()` schema: takes a row's Date, and answers with its ISO 8601 text. */
export const timestampSchema = z
  .date()
  .transform((date) => date.toISOString())
  .pipe(z.iso.datetime());
