import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { z } from "zod";

/** The version of this package. */
export function release(): string {
  return z.object({ version: z.string() }).parse(createRequire(import.meta.url)("#package")).version;
}

/** A path in the built package, which is the same whether the caller runs from there or from its source. */
export function distPath(path: string): string {
  const require = createRequire(import.meta.url);
  return join(dirname(require.resolve("#package")), "dist", path);
}

/** The calendar date in the workspace's time zone, which is the server's (`TZ`). */
export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
