import { createRequire } from "node:module";
import { z } from "zod";

/** The version of this package. */
export function release(): string {
  return z.object({ version: z.string() }).parse(createRequire(import.meta.url)("#package")).version;
}
