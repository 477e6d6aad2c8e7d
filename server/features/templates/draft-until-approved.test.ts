import { expect, test } from "vitest";
import { finalOutputs } from "../../../shared/app/port-types.ts";
import { startRig } from "../../kernel/testing/rig.ts";

const { runner, model } = await startRig();
const post = (action: string) => runner.call("POST", `/api/templates/draft-until-approved/${action}`);

test("a request for changes goes back with the last draft, and the result is the approved text", async () => {
  model.script(["We are shut on Friday.", "We are shut on Friday 12 March."]);
  const app = await post("fork");
  const first = await runner.run(app.id, { input: await post("sample") });
  expect(model.requests[0]?.prompt).toContain("Write this for All staff, in a friendly tone:\n\nA notice");
  const second = await runner.answer(first, "changes_requested", { response: "Give the date." });
  expect(model.requests[1]?.prompt).toMatch(/Give the date\..*We are shut on Friday\./s);
  const done = await runner.answer(second, "approved", { artifacts: { text: "We are closed on Friday 12 March." } });
  expect(finalOutputs(app)).toMatchObject([{ stage_id: "review", def_id: "text" }]);
  expect([done.status, await runner.output(done, "review")]).toEqual([
    "completed",
    "We are closed on Friday 12 March.",
  ]);
});

test("a test goes round on the pinned sample, with no model", async () => {
  model.script([]);
  const first = await runner.run((await post("fork")).id, { input: await post("sample"), is_test: true });
  const done = await runner.answer(await runner.answer(first, "changes_requested", { response: "Again." }), "approved");
  expect([await runner.output(done, "review"), model.requests]).toEqual([expect.stringContaining("12 March"), []]);
});

test("its example passes on a good draft", async () => {
  model.script(["We are closed on 12 March.", '{"reason": "It does.", "passed": true}']);
  const checked = await runner.call("POST", `/api/apps/${(await post("fork")).id}/checks/run?wait=50`);
  expect(checked).toMatchObject({ passed: 3, failed: 0 });
});
