import { expect, it } from "vitest";
import type { Runner } from "../../server/kernel/testing/runner.ts";
import { WatchedRun } from "../../server/kinds/agent/testing/watched-run.ts";
import { startLoopbackServer } from "../../server/tools/testing/loopback-server.ts";
import { readStoredCsv } from "../../shared/table/stored-csv.ts";
import { describeEntry } from "./describe-entry.ts";
import { startLiveProduct } from "./live-product.ts";

/** Approves every gate on the way, and prints the trace, which is what explains a failure. */
async function runToEnd(runner: Runner, appId: string, input: object): Promise<WatchedRun> {
  const watched = new WatchedRun(runner, await runner.start(appId, { input }));
  await watched.settle();
  while (watched.run.waiting) await watched.answer("Use your own judgement.");
  console.log(`\n${watched.run.app_name}\n${(await watched.trace()).map(describeEntry).join("\n")}`);
  expect(watched.run.error).toBeNull();
  expect(watched.run.usage.output_tokens).toBeGreaterThan(0);
  return watched;
}

/** Model-written, like the templates' samples. */
const SEARCH_RESULTS = ["Northgate Provisions", "Saltmarsh Produce"].map((title, index) => ({
  title,
  url: `https://wholesaler-${index + 1}.example`,
  content: `${title}, a regional food wholesaler with its own vans, has opened a second depot.`,
}));

async function runTemplate(id: string): Promise<WatchedRun> {
  const runner = await startLiveProduct();
  const search = await startLoopbackServer((_, response) => response.end(JSON.stringify({ results: SEARCH_RESULTS })));
  await runner.call("PUT", "/api/skill-settings/search", { setting: { engine: "searxng", base_url: search.url } });
  const app = await runner.call("POST", `/api/templates/${id}/fork`, {});
  return runToEnd(runner, app.id, await runner.call("POST", `/api/templates/${id}/sample`, {}));
}

it("Plain English Explainer explains its term", async () => {
  const explanation = await (await runTemplate("plain-english-explainer")).artifact("explanation");
  expect(explanation).toMatch(/index/i);
  expect(explanation.split(/\s+/).length).toBeGreaterThan(40);
});

it("Outreach Pipeline runs to its end, and writes to the first company by name", async () => {
  const watched = await runTemplate("outreach-pipeline");
  const company = readStoredCsv(await watched.artifact("enriched")).rows[0]?.[0];
  expect(await watched.artifact("leads")).toContain(company);
  expect(await watched.artifact("drafts")).toContain(company);
});
