import { type ContentValue, contentToValue } from "../platform/content/content-to-value.ts";
import type { PortValue } from "./stage-context.ts";

/** What `ctx.item` holds. One row comes as a table of one, and is given as that row. */
export function itemValue({ content, type, isBatch, fileName }: PortValue): ContentValue {
  const value = contentToValue(content, type);
  const isRow = content.format === "csv" && !isBatch && fileName === undefined;
  return isRow && Array.isArray(value) ? (value[0] ?? null) : value;
}
