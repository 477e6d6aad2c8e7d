import { type Quote, unpricedModel } from "../../../shared/models/price.ts";
import type { ImageSetting as ProviderSetting } from "../../../shared/skills/built-in-settings.ts";
import { FALLBACK_MODEL, readUsage } from "../../agent/index.ts";
import type { ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { askProvider, knownModelOf, type ModelProviders } from "./ask-provider.ts";
import { quoteFee, type SearchHit, type SearchQuery } from "./search-engines.ts";

/** Under a budget, the model may search this often for one query. */
const MOST_SEARCHES = 3;
/** What it finds is billed as input, up to the search's context size. */
const INPUT_TOKENS = { likely: 8000, most: 128_000 };
/** With less than `least`, a model that reasons would not get as far as its answer. */
const OUTPUT_TOKENS = { least: 2048, most: 16_384 };

export async function quoteHostedSearch(providers: ModelProviders, setting: ProviderSetting): Promise<Quote> {
  const { provider, model = FALLBACK_MODEL } = setting;
  const known = await knownModelOf(providers, { provider, model });
  const fee = setting.fee_usd ?? known?.searchFee;
  // Without the fee, the list price of the tokens would pass for the whole cost.
  const price = (await providers.ownPrice(model)) ?? (fee === undefined ? null : known?.price);
  const quote = quoteFee("OpenAI", fee);
  const fees = { ...quote.fees, most: quote.fees.most * MOST_SEARCHES };
  if (!price) return { ...quote, fees, unpriced: unpricedModel(model) };
  return { ...quote, fees, price, input: INPUT_TOKENS, output: OUTPUT_TOKENS };
}

/** OpenAI's search gives no list of hits. A model answers from what it found, and its citations are the results. */
export async function hostedSearch(
  providers: ModelProviders,
  setting: ProviderSetting,
  { query, count, within }: SearchQuery,
  { signal, maxOutputTokens }: Pick<ToolCall, "signal" | "maxOutputTokens">,
): Promise<ToolOutcome> {
  const { provider, model = FALLBACK_MODEL } = setting;
  const quote = await quoteHostedSearch(providers, setting);
  const limits = maxOutputTokens && { max_output_tokens: maxOutputTokens, max_tool_calls: MOST_SEARCHES };
  const period = within ? ` from the last ${within}` : "";
  const instructions = `Search the web for the user's query. Report what up to ${count} pages${period} say, one line for each, and cite the page.`;
  return askProvider(providers, { provider, model }, quote, signal, async (client, ownSignal) => {
    const {
      output = [],
      usage,
      status,
    } = await client.responses.create(
      {
        model,
        instructions,
        input: query,
        tools: [{ type: "web_search" }],
        tool_choice: "required",
        store: false,
        ...(limits || {}),
      },
      { signal: ownSignal },
    );
    const tokens = usage && { ...usage, ...readUsage(usage) };
    const calls = output.filter((item) => item.type === "web_search_call");
    // Opening a page, or looking in one, has no fee.
    const fees = calls.filter(({ action }) => (action?.type ?? "search") === "search").length;
    if (calls.length === 0) return { value: "answered without searching.", tokens, fees };
    if (status === "incomplete") return { value: "was cut off before it had listed what it found.", tokens, fees };
    const parts = output
      .flatMap((item) => (item.type === "message" ? item.content : []))
      .filter((part) => part.type === "output_text");
    const hits = new Map<string, SearchHit>();
    for (const { text, annotations } of parts) {
      for (const note of annotations) {
        if (note.type !== "url_citation" || hits.has(note.url)) continue;
        const snippet = text.slice(0, note.start_index).trimEnd().split("\n").at(-1) ?? "";
        hits.set(note.url, { title: note.title, url: note.url, snippet, published: null });
      }
    }
    const summary = parts.map(({ text }) => text).join("\n");
    return { value: { summary, results: [...hits.values()].slice(0, count) }, tokens, fees };
  });
}
