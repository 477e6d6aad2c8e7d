import { z } from "zod";
import { type Quote, unpricedModel } from "../../../shared/models/price.ts";
import {
  type ImageSetting as ProviderSetting,
  SEARCH_ENGINE_NAMES,
  type SearchSetting,
} from "../../../shared/skills/built-in-settings.ts";
import { FALLBACK_MODEL, readUsage } from "../../agent/index.ts";
import type { Skill, Tool, ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { LOST } from "../../platform/config/index.ts";
import { hostAndPort } from "../../platform/outbound/index.ts";
import { defineTool } from "../define-tool.ts";
import { httpOutcome, keyRefused, refusesKey } from "../http-outcome.ts";
import { sendRedacted } from "../redaction.ts";
import { responseBody } from "../response-body.ts";
import { askProvider, knownModelOf, type ModelProviders } from "./ask-provider.ts";
import { quoteFee, SEARCH_ENGINES, type SearchHit, type SearchQuery } from "./search-engines.ts";

export interface KeyedSearch {
  setting: SearchSetting;
  key: string | null;
}

const NOT_SET_UP = "Web search is not set up. An admin can choose a search service in Settings → Skills.";

export function webSearchSkill({ providers, search }: { providers: ModelProviders; search?: KeyedSearch }): Skill {
  const chosen = search?.key === LOST ? undefined : search;
  const tools = [searchTool(providers, chosen)];
  return { id: "web-search", description: "Search the web.", notReady: chosen ? undefined : NOT_SET_UP, tools };
}

export function searchTool(providers: ModelProviders, chosen: KeyedSearch | undefined): Tool {
  return defineTool({
    name: "web_search",
    description: "Searches the web. Returns { results }, each with a title, url, snippet and date of publication.",
    effect: "read",
    parameters: z.strictObject({
      query: z.string().min(1).max(400).describe("A few keywords."),
      count: z.int().min(1).max(20).default(5).describe("How many results. 5 when left out."),
      within: z.enum(["day", "week", "month", "year"]).optional().describe("Only pages from this last period."),
    }),
    quote: chosen && quoteFor(providers, chosen.setting),
    call: async (query, call) =>
      chosen ? searchWeb(providers, chosen, query, call) : { status: "failed", message: NOT_SET_UP },
  });
}

function quoteFor(providers: ModelProviders, setting: SearchSetting): Tool["quote"] {
  if (setting.engine === "searxng") return undefined;
  if (setting.engine === "openai") return () => quoteHostedSearch(providers, setting);
  return async () => quoteFee(SEARCH_ENGINE_NAMES[setting.engine], setting.fee_usd);
}

async function searchWeb(
  providers: ModelProviders,
  { setting, key }: KeyedSearch,
  query: SearchQuery,
  call: ToolCall,
): Promise<ToolOutcome> {
  if (setting.engine === "openai") return hostedSearch(providers, setting, query, call);
  const { signal } = call;
  const engine = SEARCH_ENGINES[setting.engine];
  const name = SEARCH_ENGINE_NAMES[setting.engine];
  const asked = engine.request(query, (setting.base_url ?? engine.baseUrl ?? "").replace(/\/+$/, ""), key ?? "");
  const request = { ...asked, headers: { ...asked.headers, accept: "application/json" }, signal };
  // An admin chose this address, as for a model's server, and a caller shapes only the query.
  const rules = { allowHosts: [hostAndPort(request.url)], maxBodyMb: 5, timeoutMs: 30_000 };

  const result = await sendRedacted(request, rules, key === null ? [] : [key]);
  const outcome = await httpOutcome(request, result);
  if (outcome.status !== "ok") {
    if (key !== null && refusesKey(request, result))
      return keyRefused({ ...outcome, value: undefined }, { kind: "search", name });
    const advice = "head" in result ? engine.advice[result.head.status] : undefined;
    const message = [`${name} failed.`, advice, outcome.message].filter(Boolean).join(" ");
    return { ...outcome, message, value: undefined };
  }
  const hits = engine.hits.safeParse(
    "body" in result && (await responseBody(result.body, "application/json")).body,
  ).data;
  const fee = setting.engine === "searxng" ? undefined : setting.fee_usd;
  const usage = fee ? { input_tokens: 0, output_tokens: 0, cost_usd: fee } : undefined;
  return hits
    ? { status: "ok", value: { results: hits.slice(0, query.count) }, usage }
    : { status: "failed", message: `${request.url.host} does not answer as ${name} does. Check its address.`, usage };
}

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
async function hostedSearch(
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
