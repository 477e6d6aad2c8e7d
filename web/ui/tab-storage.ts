import type { z } from "zod";
import { parseJsonText, stringifyJson } from "../../shared/json.ts";

/** Keeps unsaved input for as long as this browser tab lives, or until sign-out. `undefined` forgets it. */
export function writeToTab(key: string, value: unknown): void {
  try {
    if (value === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, stringifyJson(value));
  } catch {
    // It is larger than the browser will keep. An older one must not come back in its place.
    sessionStorage.removeItem(key);
  }
}

export function readFromTab<T>(key: string, schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(parseJsonText(sessionStorage.getItem(key) ?? "null")).data;
}
