import { z } from "zod";

const address = z.url({ protocol: /^https?$/, error: "Enter the full address, starting with https:// or http://." });

const NOT_A_FEE = "Enter an amount like 0.01, or 0 if it is free.";

const fee_usd = z
  .number(NOT_A_FEE)
  .min(0, NOT_A_FEE)
  .max(1000, NOT_A_FEE)
  .optional()
  .describe("US dollars for each search or picture, besides any tokens");

const modelChoiceShape = {
  fee_usd,
  /** The id of a provider in Settings → Models. */
  provider: z.string().min(1, "Choose a provider."),
  model: z.string().trim().min(1).max(200).optional(),
};

export const searchSettingSchema = z.discriminatedUnion("engine", [
  z.strictObject({ engine: z.literal("searxng"), base_url: address }),
  z.strictObject({ engine: z.enum(["brave", "tavily"]), base_url: address.optional(), fee_usd }),
  z.strictObject({ engine: z.literal("openai"), ...modelChoiceShape }),
]);
export type SearchSetting = z.output<typeof searchSettingSchema>;

export const imageSettingSchema = z.strictObject(modelChoiceShape);
export type ImageSetting = z.output<typeof imageSettingSchema>;

export const SEARCH_ENGINE_NAMES: Record<SearchSetting["engine"], string> = {
  searxng: "SearXNG",
  brave: "Brave Search",
  tavily: "Tavily",
  openai: "OpenAI",
};

export const DEFAULT_IMAGE_MODEL = "gpt-image-2";
