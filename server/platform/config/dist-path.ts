import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A path in the built package, which is the same whether the caller runs from there or from its source. */
export function distPath(path: string): string {
  const require = createRequire(import.meta.url);
  return join(dirname(require.resolve("#package")), "dist", path);
}
