import { afterAll, expect, test } from "vitest";
import { FLOW_APP } from "../../../shared/app/testing/flow-app.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { Runner } from "../../kernel/testing/runner.ts";

const server = await startTestServer({}, { worker: false });
afterAll(() => server.close());
const owner = new Runner(await server.addUser("Owner", "member"));
const forker = new Runner(await server.addUser("Forker", "member"));

/** Saves the App with each text replaced wherever it stands in its JSON. */
async function edit(by: Runner, id: string, ...replacements: [string | RegExp, string][]): Promise<void> {
  const text = JSON.stringify(await by.call("GET", `/api/apps/${id}`));
  const edited = replacements.reduce((json, [old, next]) => json.replaceAll(old, next), text);
  await by.call("PUT", `/api/apps/${id}`, JSON.parse(edited));
}

test("a pull and a proposal merge edits to different routes, and to different settings of a loop", async () => {
  const { id } = await owner.call("POST", "/api/apps", FLOW_APP);
  await owner.call("POST", `/api/apps/${id}/publish`);
  const fork = await forker.call("POST", `/api/templates/${id}/fork`);
  const addedAlike: [RegExp, string] = [/"description":"They do not"[^}]*}/g, '$&,{"id":"unsure","description":"?"}'];
  await edit(owner, id, ["amount > 500", "amount > 900"], ['"max_rounds":3', '"max_rounds":8'], addedAlike);
  await edit(owner, id, [/(?<=[".])(offer|medium)(?=[".])/g, "$1_2"]);
  await edit(
    forker,
    fork.id,
    ['amount > 50"', 'amount > 70"'],
    ['"max_rounds":3', '"max_rounds":3,"on_limit":"continue"'],
    addedAlike,
  );
  const proposal = await forker.call("POST", `/api/apps/${fork.id}/proposals`, {});
  await forker.call("POST", `/api/apps/${fork.id}/pull`);
  await owner.call("POST", `/api/proposals/${proposal.id}/accept`);

  for (const app of [await owner.call("GET", `/api/apps/${id}`), await forker.call("GET", `/api/apps/${fork.id}`)]) {
    const [, size, , check, thanks, , , mood] = app.stages;
    expect(size.routes).toMatchObject([{ when: "amount > 900" }, { id: "medium_2", when: "amount > 70" }, {}]);
    expect(check.repeat).toEqual({ from: "offer_2", max_rounds: 8, on_limit: "continue" });
    expect(thanks.after).toEqual(["size.medium_2", "size.small"]);
    expect(mood.routes).toMatchObject([{ id: "content" }, { id: "cross" }, { id: "unsure" }]);
  }
});
