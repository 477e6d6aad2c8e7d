import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";

const { runner, model } = await startRig();

async function importApp(name: string): Promise<string> {
  const definition = await readFile(new URL(`../../../e2e/fixtures/apps/${name}.json`, import.meta.url), "utf8");
  return (await runner.call("POST", "/api/apps", JSON.parse(definition))).id;
}

async function upload(text: string): Promise<string> {
  const form = new FormData();
  form.set("file", new File([text], "orders.csv"));
  return (await runner.call("POST", "/api/files", form)).id;
}

test("Plain English Explainer runs, and the model never sees a false block", async () => {
  model.script(["A cache keeps things near."]);
  const app = await importApp("explainer");
  const run = await runner.run(app, { input: { term: "cache" } });
  expect(await runner.output(run, "explain")).toBe("A cache keeps things near.");
  expect(model.requests[0]?.prompt).toContain("set in a kitchen");
  expect((await runner.run(app, { input: { term: "cache", with_example: false } })).input).toEqual({
    term: "cache",
    with_example: false,
  });
  expect(model.requests[1]?.prompt).not.toContain("example");
});

test("Large Orders runs from an upload through Node, a review and Python, and leaves awkward cells alone", async () => {
  const orders = await upload(
    'customer;total;ref\r\n00742;150,5;7300000000000000123\r\nNA;20;x\r\n"Two\nlines";300;y\r\nRefunded;999;z\r\n',
  );
  const waiting = await runner.run(await importApp("large-orders"), { input: { orders } });
  const large: string = await runner.output(waiting, "filter");
  const kept = 'customer,total,ref\r\n00742,150.5,7300000000000000123\r\n"Two\nlines",300,y\r\n';
  expect(large).toBe(`${kept}Refunded,999,z\r\n`);

  const run = await runner.answer(waiting, "approved", { artifacts: { large: kept } });
  expect([await runner.output(run, "review"), await runner.output(run, "add_up")]).toEqual([
    kept,
    { count: 2, total: 450.5 },
  ]);
});

test("Large Orders refuses a file that lacks a column before a run exists", async () => {
  const app = await importApp("large-orders");
  const refused = await runner.client.rest("POST", `/api/apps/${app}/run`, {
    input: { orders: await upload("customer,sum\na,1\n") },
  });
  expect([refused.status, refused.body.issues]).toEqual([
    422,
    [{ path: "input.orders", message: expect.stringMatching(/orders\.csv.*total/) }],
  ]);
  expect(await runner.call("GET", `/api/app-executions?app_id=${app}`)).toEqual([]);
});

test("Outreach Pipeline runs, and a company removed in the review never comes back", async () => {
  const header = "company,news,fit\n";
  model.script([
    "company,website\nAcme,acme.example\nCobalt,cobalt.example",
    `${header}Acme,A depot,9\nCobalt,None,3`,
    "Dear Acme",
  ]);
  const waiting = await runner.run(await importApp("outreach"), { input: { icp: "Freight firms" } });
  const run = await runner.answer(waiting, "approved", { artifacts: { enriched: `${header}Acme,A depot,9` } });
  expect([run.status, await runner.output(run, "draft")]).toEqual(["completed", "Dear Acme"]);
  expect(model.requests[2]?.prompt).toContain("Acme,A depot,9");
  expect(model.requests[2]?.prompt).not.toContain("Cobalt");
});
