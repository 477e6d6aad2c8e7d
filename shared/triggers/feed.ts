import { z } from "zod";
import { pollingShape } from "./polling.ts";

export const feedConfigSchema = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "Enter an address that starts with https:// or http://." }).max(2000),
  ...pollingShape,
});
export type FeedConfig = z.output<typeof feedConfigSchema>;

// biome-ignore format: a list of names
export const FEED_EVENT_KEYS = [
  "id", "title", "summary", "author", "categories", "link", "enclosure", "published", "content", "text", "feed",
];
