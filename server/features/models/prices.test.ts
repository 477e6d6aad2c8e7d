import { afterAll, afterEach, expect, it } from "vitest";
import { OPENAI_BASE_URL } from "../../../shared/models/provider.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { LOST } from "../../platform/config/secrets.ts";
import { readSettings } from "../../platform/config/settings.ts";
import { imageSkill } from "../../tools/built-in/image.ts";
import { quoteHostedSearch } from "../../tools/built-in/web-search.ts";
import { modelProviders } from "../skills/built-in-settings.ts";
import { createModels } from "./models.ts";

const MINI = "gpt-5.4-mini";

const server = await startTestServer({}, { worker: false });
const admin = await server.addUser("Admin", "admin");
// Nothing is sent to a provider whose key is lost.
await server.db
  .insertInto("model_providers")
  .values([
    { id: "hosted", name: "Hosted", base_url: OPENAI_BASE_URL, protocol: "responses", sealed_key: LOST, model: MINI },
    { id: "local", name: "Local", base_url: `${server.url}/v1`, protocol: "chat", sealed_key: LOST, model: MINI },
  ])
  .execute();
const providers = modelProviders(server.services);
afterEach(() => server.db.deleteFrom("model_prices").execute());
afterAll(() => server.close());

it("takes an admin's price whole, and the list price again once that is removed", async () => {
  const models = createModels({ ...server.services, settings: readSettings({ OPENAI_API_KEY: "never-sent" }) });
  const price = async (): Promise<unknown> => (await models.resolve({ model: "gpt-5.4" }, AbortSignal.abort())).price;
  const own = { model: "gpt-5.4", input_usd: 1, output_usd: 2 };
  await admin.rest("PUT", "/api/models/prices", { ...own, cached_input_usd: 0 });
  expect(await price()).toEqual({ ...own, cached_input_usd: 0 });
  await admin.rest("PUT", "/api/models/prices", own);
  expect(await price()).toEqual(own);
  expect((await admin.rest("GET", "/api/models/prices")).body).toEqual([own]);
  expect((await admin.rest("PUT", "/api/models/prices", { ...own, cached_input_usd: -1 })).status).toBe(422);
  await admin.trpc.models.removePrice.mutate({ model: "gpt-5.4" });
  expect(await price()).toMatchObject({ input_usd: 2.5, tiers: [{ above: 272_000, input_usd: 5 }] });
});

it("lists the models of providers and Apps, each with the price at its own provider", async () => {
  const stage = { id: "write", goal: "Write a short note.", provider: "gone", model: "lost" };
  const stages = [{ ...stage, fallback: { provider: "HOSTED", model: "gpt-4.1" } }];
  await admin.trpc.apps.create.mutate({ definition: { name: "Notes", stages } });
  await admin.trpc.models.setPrice.mutate({ model: "unused", input_usd: 1, output_usd: 2 });
  const rows = await admin.trpc.models.pricesInUse.query();
  expect(
    rows.map(({ provider, model, own, known }) => [provider, model, own?.input_usd, known?.seller]).sort(),
  ).toEqual([
    [null, "unused", 1, undefined],
    ["Hosted", "gpt-4.1", undefined, "OpenAI"],
    ["Hosted", MINI, undefined, "OpenAI"],
    ["Local", MINI, undefined, undefined],
  ]);
});

it("quotes a search at the list fee, unless an admin has entered one", async () => {
  const listed = await quoteHostedSearch(providers, { provider: "hosted" });
  expect(listed).toMatchObject({ unpriced: undefined, fees: { likely: 0.01 }, price: { input_usd: 0.75 } });
  expect((await quoteHostedSearch(providers, { provider: "hosted", fee_usd: 0.02 })).fees.likely).toBe(0.02);
  expect((await quoteHostedSearch(providers, { provider: "local" })).unpriced).toBeDefined();
});

it("never adds a picture's list price to its fee", async () => {
  const quote = async (fee_usd?: number): Promise<unknown> =>
    imageSkill({ providers, image: { provider: "hosted", fee_usd } }).tools[0]?.quote?.({});
  expect(await quote()).toMatchObject({ unpriced: undefined, price: { output_usd: 30 }, fees: { most: 0 } });
  expect(await quote(0.2)).toMatchObject({ price: null, fees: { most: 0.2 } });
});
