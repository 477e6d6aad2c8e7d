import type { Column, DataType } from "../../app/data-type.ts";
import { findDataTool } from "./data-tools.ts";
import { findStoreTool } from "./store/store-tools.ts";

const NAMES = ["id", "feed", "title", "link", "published", "summary", "author", "categories", "text"] as const;
export type FeedRow = Record<Exclude<(typeof NAMES)[number], "published">, string> & { published: string | null };

const columns = NAMES.map((name): Column => ({ name, type: name === "published" ? "date" : "string" }));

/** It reads outside, so it is no data tool. But its table is always the same, so a stage starts with that declared. */
export const FEED_READ = {
  name: "feed_read",
  label: "Read feeds",
  purpose: "Lists the items of RSS, Atom or JSON feeds",
  produces: { id: "items", format: "csv", columns },
} as const;

/** What a stage of this tool is called and produces, where the tool decides that. */
export function findToolPreset(
  name: string | undefined,
): { name: string; label: string; produces: { id: string } & DataType } | undefined {
  return name === FEED_READ.name ? FEED_READ : (findDataTool(name) ?? findStoreTool(name));
}
