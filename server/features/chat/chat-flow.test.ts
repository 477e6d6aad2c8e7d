import { expect, test } from "vitest";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { FLOW_APP } from "../../../shared/app/testing/flow-app.ts";
import type { Chat } from "../../../shared/chat/chat.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, numbers, script, takes } from "../../kernel/testing/stages.ts";

const { runner, model } = await startRig();

const calling = (name: string, args: object) => ({ calls: [{ name, arguments: args }] });

async function say(about: object, replies: Reply[]): Promise<Chat> {
  const { id } = await runner.call("POST", "/api/chats", about);
  model.script(replies);
  return runner.call("POST", `/api/chats/${id}/messages?wait=30`, { text: "Go on." });
}

test("the builder makes an App with every kind of flow, and proposes only what it then changes", async () => {
  const { app_id } = await say({ build: true }, [calling("save_app", { definition: FLOW_APP }), "Here it is."]);
  expect(model.requests[0]?.system).toMatch(/through\?.*repeat\?.*stage_type: "route".*callback\?/s);
  const routes = [
    { id: "content", description: "They accept" },
    { id: "cross", description: "They object" },
  ];
  const chat = await say({ app_id }, [
    calling("update_stage", { id: "mood", changes: { routes } }),
    calling("add_stage", { stage: agent("polish"), follows: "offer", between: true }),
    calling("update_stage", { id: "thanks", changes: { after: ["size.small"] } }),
    "I propose that.",
  ]);
  expect(model.requests[0]?.prompt).not.toMatch(/"uid"|Choose exactly one route/);
  expect(model.requests[3]?.toolResults).toEqual([
    "Done.",
    "Done.",
    expect.stringContaining("Thanks now runs only on size.small."),
  ]);
  expect(chat.proposals[0]).toMatchObject({ summary: expect.stringMatching(/^Added stage Polish; /) });
  const before = await runner.call("GET", `/api/apps/${app_id}`);
  await runner.call("POST", `/api/chats/${chat.id}/proposals/${chat.proposals[0]?.id}`, { action: "approved" });
  const { stages } = await runner.call("GET", `/api/apps/${app_id}`);
  const [content, cross] = before.stages[7].routes;
  expect(stages[8]).toEqual({ ...before.stages[7], routes: [content, { ...cross, description: "They object" }] });
});

test("a failure in one item's round is shown with what led to it, and nothing of the other items", async () => {
  const run = await runner.saveAndRun([
    numbers("load", 2),
    { id: "hold", stage_type: "wait", wait_ms: 0, for_each: { over: "out", through: "judge", concurrency: 1 } },
    script("make", "'try ' + ctx.round + ' of item ' + ctx.item.n", { after: ["hold"], ...takes() }),
    script("judge", "ctx.round * ctx.item.n < 4 ? 1 : ctx.nothing.here", {
      repeat: { from: "make", until: "round == 3" },
    }),
  ]);
  await say({ execution_id: run.id }, ["It threw."]);
  const prompt = model.requests[0]?.prompt;
  expect(prompt).toContain('"failures":[{"path":"hold.each#1/judge.repeat#2/judge"');
  expect(prompt).toMatch(/"kind":"round_ended".*try 1 of item 2.*try 2 of item 2/s);
  expect(prompt).not.toMatch(/of item 1|hold\.each#0\//);
});

test("a run is shown with its routes, rounds and waits, but no callback's address", async () => {
  const run = await runner.saveAndRun(
    [
      { id: "sort", stage_type: "route", routes: [{ id: "only" }] },
      script("make", "'try ' + ctx.round", { after: ["sort.only"], repeat: { from: "make", until: "round == 2" } }),
      { id: "reply", stage_type: "wait", callback: true },
    ],
    { dry_run: true },
  );
  await say({ execution_id: run.id }, ["Nobody called."]);
  const prompt = model.requests[0]?.prompt;
  expect(prompt).toMatch(/"route":"only".*"round":2.*"timed_out":true.*"kind":"wait".*try 1.*try 2/s);
  expect(prompt).not.toContain('"address"');
});

test("the builder gives an agent another App as a tool, and is told of an id that is none", async () => {
  const helper = await runner.save([script("look_up", "1")]);
  const giving = (id: string) => calling("update_stage", { id: "write", changes: { apps: [id] } });
  const chat = await say({ app_id: await runner.save([agent("write")]) }, [giving("app_none"), giving(helper), "So."]);
  expect(model.requests[2]?.toolResults).toEqual([expect.stringContaining("stages[0].apps"), "Done."]);
  expect(chat.proposals).toMatchObject([{ status: "pending" }]);
});
