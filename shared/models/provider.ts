import { z } from "zod";

const contextSchema = z.object({
  tokens: z.number().nullable().describe("How many it takes, prompt and reply together. Null when that was not found"),
  at_least: z.number().optional().describe("With `tokens` null: the size of a prompt that it read whole"),
  cuts: z.boolean().describe("Its server cuts a longer prompt without a word, where others refuse it"),
});
export type ContextSize = z.output<typeof contextSchema>;

/** What trying a model has shown that it can do. */
export const abilitiesSchema = z.object({
  tools: z
    .enum(["native", "prompted", "none"])
    .describe("`prompted`: its server has no tool calls, so tools are described in the prompt and called in JSON"),
  schema: z.boolean().describe("Its server holds a reply to a JSON Schema"),
  images: z.boolean(),
  context: contextSchema,
});
export type Abilities = z.output<typeof abilitiesSchema>;

export const OPENAI_BASE_URL = "https://api.openai.com/v1";

const protocolSchema = z.enum(["chat", "responses"]);
export type Protocol = z.output<typeof protocolSchema>;

const lineSchema = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "This holds a character that cannot be stored. Type it again.");

export const modelNameSchema = lineSchema.min(1, "Name a model.").max(300);

const baseUrlSchema = lineSchema
  .max(2000)
  .pipe(z.url({ protocol: /^https?$/, error: "Enter an address that starts with http:// or https://." }))
  .pipe(z.string().regex(/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/i, "Leave passwords and ?parameters out of the address."))
  .transform((url) => url.replace(/(\/chat\/completions)?\/*$/, ""));

export const connectionSchema = z.object({
  /** The saved provider that is meant, if any. */
  id: z.string().optional(),
  base_url: baseUrlSchema,
  protocol: protocolSchema.default("chat"),
  /** Left out, the saved key stays for as long as the address does. Null removes it. */
  api_key: z
    .string()
    .trim()
    .max(8000)
    .regex(/^[\x21-\x7e]+$/, "A key has no spaces or accented letters. Copy it again.")
    .nullish(),
  /** Null leaves the choice to the server's own list. */
  model: modelNameSchema.nullable().default(null),
});
export type Connection = z.output<typeof connectionSchema>;

export const providerInputSchema = connectionSchema.extend({
  name: lineSchema.min(1, "Give the provider a name.").max(60),
});
export type ProviderInput = z.output<typeof providerInputSchema>;

/** A provider as an admin sees it. */
export const providerSchema = z.object({
  id: z.string(),
  name: z.string(),
  base_url: z.string(),
  protocol: protocolSchema,
  has_key: z.boolean(),
  key_lost: z.boolean().describe("A restore has lost its key, and it is not called until that is entered again"),
  model: z.string().nullable(),
  abilities: abilitiesSchema.partial().nullable().describe("What its model has been found to do, if it has been tried"),
  is_default: z.boolean(),
  from_environment: z.boolean().describe("It is set by environment variables, and cannot change while the server runs"),
});
export type Provider = z.output<typeof providerSchema>;
