import { z } from "zod";
import type { Quote } from "../../../shared/models/price.ts";
import { DEFAULT_IMAGE_MODEL, type ImageSetting } from "../../../shared/skills/built-in-settings.ts";
import type { Skill, ToolOutcome } from "../../kernel/index.ts";
import { imageMime } from "../../platform/content/index.ts";
import { defineTool } from "../define-tool.ts";
import { askProvider, knownModelOf, type ModelProviders } from "./ask-provider.ts";

const NOT_SET_UP = "Making images is not set up. An admin can choose a provider for it in Settings → Skills.";

/** A picture of the highest quality has fewer tokens than one for this many pixels. */
const PIXELS_PER_TOKEN = 128;
/** Of the largest size that a model picks by itself. */
const USUAL_PIXELS = 1536 * 1024;

/** A provider charges by the picture or by the token, so either price will do. */
async function quotePicture(
  providers: ModelProviders,
  setting: ImageSetting,
  prompt: string,
  size: string,
): Promise<Quote> {
  const { provider, model = DEFAULT_IMAGE_MODEL, fee_usd } = setting;
  // An admin's fee stands in place of the list price, so that a picture is not counted twice.
  const known = fee_usd === undefined ? await knownModelOf(providers, { provider, model }) : undefined;
  const price = (await providers.ownPrice(model)) ?? known?.price ?? null;
  const [width = 0, height = 0] = size.split("x").map(Number);
  const tokens = price ? Math.ceil((width * height || USUAL_PIXELS) / PIXELS_PER_TOKEN) : 0;
  const remedy = "An admin can enter the fee for a picture in Settings → Skills.";
  return {
    unpriced: price || fee_usd !== undefined ? undefined : { name: `a picture by ${model}`, remedy },
    price,
    input: price
      ? { likely: Math.ceil(prompt.length / 4), most: Buffer.byteLength(prompt) + 100 }
      : { likely: 0, most: 0 },
    fees: { likely: fee_usd ?? 0, most: fee_usd ?? 0 },
    output: { least: tokens, most: tokens },
  };
}

export function imageSkill({ providers, image: setting }: { providers: ModelProviders; image?: ImageSetting }): Skill {
  const tool = defineTool({
    name: "generate_image",
    description: "Makes one picture from a description, and returns it as { image }.",
    effect: "read",
    parameters: z.strictObject({
      prompt: z.string().min(1).max(32_000).describe("What the picture shows, and in which style."),
      size: z
        .string()
        .regex(/^\d{3,4}x\d{3,4}$/)
        .optional()
        .describe("1024x1024, 1536x1024 (wide) or 1024x1536 (tall)."),
    }),
    quote: setting && (({ prompt = "", size = "" }) => quotePicture(providers, setting, String(prompt), String(size))),
    async call({ prompt, size }, { signal }): Promise<ToolOutcome> {
      if (!setting) return { status: "failed", message: NOT_SET_UP };
      const { provider, model = DEFAULT_IMAGE_MODEL } = setting;
      // GPT image models refuse this parameter, and the others answer with a link without it.
      const response_format = /gpt-image/.test(model) ? undefined : "b64_json";
      const quote = await quotePicture(providers, setting, prompt, size ?? "");
      return askProvider(providers, { provider, model }, quote, signal, async (client, ownSignal) => {
        const request = { model, prompt, size, response_format } as const;
        const { data, usage } = await client.images.generate(request, { signal: ownSignal });
        const base64 = data?.[0]?.b64_json ?? "";
        const mime = imageMime(Buffer.from(base64.slice(0, 2048), "base64"));
        if (!mime) return { value: "answered without a picture.", tokens: usage, fees: data?.length ?? 0 };
        return {
          value: { image: { name: `image.${/\/(\w+)/.exec(mime)?.[1]}`, mime, base64 } },
          tokens: usage,
          fees: 1,
        };
      });
    },
  });
  const notReady = setting ? undefined : NOT_SET_UP;
  return { id: "image", description: "Make pictures from a description.", notReady, tools: [tool] };
}
