import { z } from "zod";
import { type JsonObject, jsonValue } from "../json.ts";
import { pollingShape } from "./polling.ts";

export const LIST_ORDERS = ["newest_first", "oldest_first", "any"] as const;
export type ListOrder = (typeof LIST_ORDERS)[number];

export const LIST_ORDER_NAMES: Record<ListOrder, string> = {
  newest_first: "Newest first",
  oldest_first: "Oldest first",
  any: "Any order: read every page",
};

export const pollConfigSchema = z.strictObject({
  tool: z.string().min(1).max(200).describe("A tool that only reads"),
  skill: z.string().max(200).optional().describe("The skill that has it, where several have a tool of that name"),
  arguments: z.record(z.string(), jsonValue).default({}),
  items: z.string().max(1000).optional().describe("The path to the list in the tool's result"),
  key: z.string().max(1000).optional().describe("A template, or a path in the item, that identifies it"),
  order: z.enum(LIST_ORDERS).optional().describe("Where new items appear, so that a look need not read every page"),
  next: z
    .string()
    .max(1000)
    .optional()
    .describe("The path to the next page's address or token, where it is not found by itself. `none` reads one page"),
  page_argument: z
    .string()
    .max(200)
    .optional()
    .describe("The argument, or for http_request the query parameter, that takes a page's token or number"),
  ...pollingShape,
});
export type PollConfig = z.output<typeof pollConfigSchema>;

export const foundListSchema = z.object({
  path: z.string().describe("What `items` takes"),
  count: z.int(),
  fields: z.array(z.object({ path: z.string(), example: z.string() })).describe("Of its first item"),
});
export type FoundList = z.output<typeof foundListSchema>;

/** The settings that suit one of the built-in tools. Each holds where a poll leaves it out. */
export function usualListing(tool: string, args: JsonObject): Pick<PollConfig, "items" | "key" | "order"> {
  switch (tool) {
    case "github_list_issues":
      // An old issue joins the list when it is labelled or closed.
      return { items: "issues", key: "number", order: args.labels || args.state === "closed" ? "any" : "newest_first" };
    case "github_list_pull_requests":
      return { items: "pull_requests", key: "number", order: args.state === "closed" ? "any" : "newest_first" };
    case "github_read_issue":
      return { items: "comments", key: "id", order: "oldest_first" };
    case "github_read_pull_request":
      return { items: "files", key: "filename", order: "any" };
    case "slack_read_messages":
      return { items: "messages", key: "ts", order: args.thread ? "any" : "newest_first" };
    case "slack_list_channels":
      return { items: "channels", key: "id", order: "any" };
    case "gmail_list_messages":
      return { items: "messages", key: "id", order: "newest_first" };
    case "calendar_list_events":
      return { items: "events", key: "id", order: "any" };
    case "sheets_read_rows":
      return { items: "body" };
    case "store_find":
      return { items: "rows" };
    case "feed_read":
      return { items: "body", key: "id" };
    default:
      return {};
  }
}
