import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, numbers, script, takes } from "../../kernel/testing/stages.ts";

const { runner, server, user, model } = await startRig();

const FORM = {
  input_schema: [
    { id: "city", type: "text", uid: "city0001" },
    { id: "tone", type: "text" },
  ],
};

async function uidOf(app_id: string, id: string): Promise<string> {
  const { definition } = await user.trpc.drafts.get.query({ app_id });
  return definition.stages.find((stage) => stage.id === id)?.uid ?? "";
}

const goalOf = async (app_id: string, id: string) =>
  user.trpc.trials.goal.query({ app_id, stage_uid: await uidOf(app_id, id) });

test("a goal is previewed as the kernel renders it for the first item, also after a field is renamed", async () => {
  model.script(["Done."]);
  const stages = (city: string) => [
    numbers("load", 3),
    agent("write", {
      ...takes({ rows: "load.out" }),
      for_each: { over: "rows" },
      goal: `Tell {{${city}}} about number {{item.n}}.{{#if tone}} Be {{tone}}.{{/if}}`,
    }),
  ];
  const app = await runner.save(stages("city"), FORM);
  expect(await goalOf(app, "write")).toEqual({ kind: "untried" });

  await runner.run(app, { is_test: true, input: { city: "Lyon" }, max_items: 1 });
  const text = "Tell Lyon about number 1.";
  expect(model.requests[0]?.prompt).toContain(text);
  await runner.update(app, stages("town"), {
    input_schema: FORM.input_schema.with(0, { id: "town", type: "text", uid: "city0001" }),
  });
  expect(await goalOf(app, "write")).toEqual({ kind: "rendered", text, missing: [] });
});

test("a preview names the ports that have no value, and prefers a pin to a later result", async () => {
  const echo = script("echo", "ctx.input.city");
  const write = agent("write", {
    ...takes({ said: "echo.out", rows: "load.out" }),
    goal: "Write about {{said}}{{rows}} now.",
  });
  const app = await runner.save([echo, numbers("load", 1), write], FORM);
  const testEcho = (city: string) => runner.run(app, { is_test: true, only_stage: "echo", input: { city } });
  await user.trpc.pins.set.mutate({ id: (await testEcho("Lyon")).id, stage_id: "echo" });
  await testEcho("Ghent");
  expect(await goalOf(app, "write")).toEqual({ kind: "rendered", text: "Write about Lyon now.", missing: ["rows"] });
});

test("the last results and pins are their runner's own, and what a pin gave is not a result", async () => {
  const app = await runner.save([script("echo", "ctx.input.city")], FORM);
  const first = await runner.run(app, { is_test: true, input: { city: "Lyon" } });
  await user.trpc.pins.set.mutate({ id: first.id, stage_id: "echo" });
  await runner.run(app, { is_test: true, input: { city: "Ghent" } });
  expect(await user.trpc.trials.last.query({ app_id: app })).toMatchObject({
    answers: [{ uid: "city0001", value: "Ghent" }],
    outputs: [{ run_id: first.id, artifact: { id: first.artifacts[0]?.id } }],
  });
  const [pin] = await user.trpc.pins.list.query({ app_id: app });
  const download = `/api/apps/${app}/pins/${pin?.stage_uid}/${pin?.def_uid}/download`;
  expect((await user.rest("GET", download)).body).toBe("Lyon");

  const editor = await server.addUser("Editor");
  await user.trpc.apps.setAccess.mutate({ id: app, visibility: "team", editors: [editor.actor.email] });
  expect(await editor.trpc.trials.last.query({ app_id: app })).toEqual({ answers: [], outputs: [] });
  expect((await editor.rest("GET", download)).status).toBe(404);
});
