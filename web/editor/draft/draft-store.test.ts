import { describe, expect, test } from "vitest";
import { link, unlink } from "../../../shared/change/links.ts";
import {
  addAgent,
  dropStage,
  editGoal,
  goalOf,
  sampleApp,
  setStage,
  stageOf,
} from "../../../shared/change/testing/sample-app.ts";
import { type Gesture, updateStage } from "../../../shared/change/update.ts";
import { browserStorage, DraftWorld, type Tab } from "./testing/draft-world.ts";

const app = sampleApp();

async function twoEditors(): Promise<{ world: DraftWorld; me: Tab; other: Tab }> {
  const world = new DraftWorld(app);
  return { world, me: await world.open(), other: await world.open() };
}

function type({ actions }: Tab, text: string): void {
  for (const character of text)
    actions.edit(
      editGoal("enrich", (goal) => goal + character),
      { coalesce: "goal" },
    );
}

function withField(label: string): Gesture {
  const field = { uid: "city", id: "city", type: "text", label, required: false } as const;
  return (draft) => ({ ...draft, input_schema: [...app.input_schema, field] });
}

function withNote(text: string): Gesture {
  return (draft) => ({ ...draft, notes: [{ uid: "memo", text, position: { x: 0, y: 0 } }] });
}

function withArtifact(settings: { description?: string }): Gesture {
  const artifact = { uid: "extra", id: "extra", format: "markdown", ...settings } as const;
  return setStage("enrich", { artifact_defs: [...stageOf(app, "enrich").artifact_defs, artifact] });
}

function withColumn(settings: { required?: boolean }): Gesture {
  return (draft) =>
    updateStage(draft, "find", (stage) => ({
      ...stage,
      artifact_defs: stageOf(app, "find").artifact_defs.map((artifact) => ({
        ...artifact,
        columns: [...(artifact.columns ?? []), { name: "city", ...settings }],
      })),
    }));
}

describe("undo", () => {
  test("takes back one's own words in one step, and leaves the other editor's", async () => {
    const { world, me, other } = await twoEditors();
    type(me, " 12");
    other.actions.edit(editGoal("enrich", (goal) => `First: ${goal}`));
    await world.settle();
    type(me, "34");
    me.actions.undo();
    await world.settle();
    expect(goalOf(world.definition, "enrich")).toBe(`First: ${goalOf(app, "enrich")}`);
    expect(me.store.getState()).toMatchObject({ canUndo: false, canRedo: true });
    me.actions.redo();
    expect(goalOf(me.actions.current(), "enrich")).toBe(`First: ${goalOf(app, "enrich")} 1234`);
  });

  test("leaves a setting that someone else has changed since, and says so", async () => {
    const { world, me, other } = await twoEditors();
    me.actions.edit(setStage("find", { retries: 1 }));
    await world.settle();
    other.actions.edit(setStage("find", { retries: 2 }));
    await world.settle();
    me.actions.undo();
    expect(stageOf(me.actions.current(), "find").retries).toBe(2);
    expect(me.refusals).toEqual([expect.stringContaining("nothing left to undo")]);
  });

  test.each<[string, Gesture, Gesture, string]>([
    ["a stage", addAgent("score"), editGoal("score", () => "Theirs"), "edited it"],
    ["a stage that feeds another", addAgent("score"), setStage("count", { after: ["find", "score"] }), "connected"],
    ["a paste", (draft) => addAgent("b")(addAgent("a")(draft)), setStage("b", { retries: 2 }), "edited it"],
    ["a field", withField(""), withField("Theirs"), "edited it"],
    ["a note", withNote(""), withNote("Theirs"), "The note stays"],
    ["an artifact", withArtifact({}), withArtifact({ description: "Theirs" }), "edited it"],
    ["a column", withColumn({}), withColumn({ required: true }), "Someone else has changed it"],
  ])("leaves %s that someone else has worked on, and says why", async (_, add, write, reason) => {
    for (const isHeard of [true, false]) {
      const { world, me, other } = await twoEditors();
      me.actions.edit(add);
      await world.settle();
      other.actions.edit(write);
      const written = other.actions.current();
      if (isHeard) await world.settle();
      me.actions.undo();
      await world.settle();
      expect([world.definition, me.actions.current()]).toEqual([written, written]);
      if (isHeard) expect(me.refusals).toEqual([expect.stringContaining(reason)]);
    }
  });

  test("removes a stage that someone else only moved, and redo spares what they wrote once it was back", async () => {
    const { world, me, other } = await twoEditors();
    me.actions.edit(addAgent("score"));
    await world.settle();
    other.actions.edit(setStage("score", { position: { x: 9, y: 9 } }));
    await world.settle();
    me.actions.undo();
    expect(me.actions.current()).toEqual(app);

    me.actions.edit(dropStage("count"));
    me.actions.undo();
    await world.settle();
    other.actions.edit(setStage("count", { retries: 2 }));
    await world.settle();
    me.actions.redo();
    expect(stageOf(me.actions.current(), "count").retries).toBe(2);
    expect(me.refusals).toEqual([expect.stringContaining("Count stays")]);
  });

  test("brings back a removed stage with its edges", async () => {
    const { me } = await twoEditors();
    me.actions.edit((draft) => unlink(dropStage("find")(link(draft))));
    me.actions.undo();
    expect(me.actions.current()).toEqual(app);
  });
});

test("an edit that the server refuses is rolled back with the reason", async () => {
  const { world, me, other } = await twoEditors();
  other.actions.edit(setStage("enrich", { after: ["count"] }));
  me.actions.edit(setStage("count", { after: ["enrich"] }));
  await world.settle();
  expect(stageOf(me.actions.current(), "count").after).toEqual(["find"]);
  expect(me.refusals).toEqual([expect.stringContaining("cycle")]);
});

test("writing in a stage that was removed meanwhile is kept past a reload, and goes in once the stage is back", async () => {
  const [world, storage] = [new DraftWorld(app), browserStorage()];
  const [me, other] = [await world.open(storage), await world.open()];
  other.actions.edit(dropStage("enrich"));
  type(me, " Be brief.");
  await world.settle();
  world.close(me);
  const [next, twin] = [await world.open(storage), await world.open(storage)];
  expect(next.store.getState().refused).toMatchObject([{ refusal: expect.stringContaining("has removed") }]);

  other.actions.undo();
  await world.settle();
  for (const { actions } of [next, twin]) actions.retryRefused();
  await world.settle();
  expect(goalOf(world.definition, "enrich")).toBe(`${goalOf(app, "enrich")} Be brief.`);
  expect([next.store.getState().refused, storage.length]).toEqual([[], 0]);
});

test("typing offline is stored as one edit, which the next tab sends", async () => {
  const [world, storage] = [new DraftWorld(app), browserStorage()];
  const tab = await world.open(storage);
  type(tab, " Be brief.");
  expect(storage.length).toBe(1);
  world.close(tab);
  const next = await world.open(storage);
  expect(goalOf(next.actions.current(), "enrich")).toMatch(/ Be brief\.$/);
  expect(world.definition).toEqual(next.actions.current());
});

test("someone else's keystroke changes one stage's identity, and its confirmation none", async () => {
  const { world, me, other } = await twoEditors();
  const before = me.actions.current();
  type(other, "!");
  const typed = other.actions.current();
  await world.settle();
  expect(me.actions.current().stages.filter((stage) => !before.stages.includes(stage))).toHaveLength(1);
  expect(other.actions.current()).toBe(typed);
});

test("problems keep their identity while they last, and a move leaves the content alone", async () => {
  const { me } = await twoEditors();
  me.actions.edit(editGoal("find", (goal) => `${goal} {{unknown}}`));
  const { problems } = me.store.getState();
  type(me, "!");
  expect(me.store.getState().problems).toBe(problems);
  const { content } = me.store.getState();
  me.actions.edit(setStage("find", { position: { x: 1, y: 2 } }));
  expect(me.store.getState().content).toBe(content);
  me.actions.edit(editGoal("enrich", (goal) => `${goal} {{missing}}`));
  expect(me.store.getState().problems.filter((problem) => !problems.includes(problem))).toHaveLength(1);
});

test("typing leaves the structure alone, and any other edit renews it", async () => {
  const { me } = await twoEditors();
  const { structure } = me.store.getState();
  type(me, "!");
  expect(me.store.getState().structure).toBe(structure);
  me.actions.edit(setStage("find", { retries: 2 }));
  expect(me.store.getState().structure).toBe(me.actions.current());
});

test.each([
  ["waits before it is sent", false, /a$/],
  ["is sent at once to someone who must have it stored", true, /ab$/],
])("what is typed while a request is out %s", async (_, flushes, stored) => {
  const world = new DraftWorld(app);
  const me = await world.open();
  type(me, "a");
  await world.deliver(0);
  type(me, "b");
  if (flushes) void me.actions.flush();
  await world.settleNetwork();
  expect(goalOf(world.definition, "enrich")).toMatch(stored);
  await world.settle();
  expect(goalOf(world.definition, "enrich")).toMatch(/ab$/);
});
