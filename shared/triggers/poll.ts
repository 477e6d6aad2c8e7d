import { z } from "zod";
import { jsonValue } from "../json.ts";
import { pollingShape } from "./polling.ts";

export const pollConfigSchema = z.strictObject({
  tool: z.string().min(1).max(200).describe("A tool that only reads"),
  arguments: z.record(z.string(), jsonValue).default({}),
  items: z.string().max(1000).optional().describe("The path to the list in the tool's result"),
  key: z.string().max(1000).optional().describe("A template, or a path in the item, that identifies it"),
  ...pollingShape,
});
export type PollConfig = z.output<typeof pollConfigSchema>;
