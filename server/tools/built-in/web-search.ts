import { z } from "zod";
import { SEARCH_ENGINE_NAMES, type SearchSetting } from "../../../shared/skills/built-in-settings.ts";
import type { Skill, Tool, ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { LOST } from "../../platform/config/index.ts";
import { hostAndPort } from "../../platform/outbound/index.ts";
import { defineTool } from "../define-tool.ts";
import { httpOutcome, keyRefused, refusesKey } from "../http-outcome.ts";
import { sendRedacted } from "../redaction.ts";
import { responseBody } from "../response-body.ts";
import type { ModelProviders } from "./ask-provider.ts";
import { hostedSearch, quoteHostedSearch } from "./hosted-search.ts";
import { quoteFee, SEARCH_ENGINES, type SearchQuery } from "./search-engines.ts";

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
