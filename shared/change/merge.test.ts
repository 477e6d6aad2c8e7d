import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isError, validate } from "../app/validate.ts";
import { structuralDamage } from "../app/validation/identity.ts";
import type { Resolutions } from "./clash.ts";
import { type Merge, mergeDefinitions } from "./merge.ts";
import { renameField, renameStage } from "./rename.ts";
import { perform, randomGestures } from "./testing/random-gesture.ts";
import { addAgent, addPort, dropStage, editGoal, goalOf, sampleApp, setStage, stageOf } from "./testing/sample-app.ts";
import type { Gesture } from "./update.ts";

const app = sampleApp();

function merge(mine: Gesture, theirs: Gesture, resolutions?: Resolutions): Merge {
  return mergeDefinitions(app, mine(app), theirs(app), resolutions);
}

test("edits to different things always merge, and none is dropped", () => {
  const edits: Gesture[] = [
    editGoal("find", (goal) => goal.replace("Skip", "Include")),
    editGoal("find", (goal) => goal.replace("Find", "Seek")),
    editGoal("find", (goal) => `${goal}\nSort them.`),
    setStage("find", { retries: 3 }),
    setStage("find", { position: { x: 9, y: 9 } }),
    setStage("enrich", { timeout_ms: 1000 }),
    addAgent("score"),
    addPort("count", { uid: "p", id: "notes", from: "enrich.notes" }),
    (draft) => ({ ...draft, tags: [...draft.tags, "sales"] }),
    (draft) => ({ ...draft, input_schema: draft.input_schema.toReversed() }),
    (draft) => renameField(draft, "region", "area"),
    (draft) => renameStage(draft, "enrich", "research"),
  ];
  const split = fc.array(fc.constantFrom("mine", "theirs", "neither"), {
    minLength: edits.length,
    maxLength: edits.length,
  });
  fc.assert(
    fc.property(split, (sides) => {
      const by =
        (...wanted: string[]): Gesture =>
        (draft) =>
          perform(
            draft,
            edits.filter((_, index) => wanted.includes(sides[index] ?? "")),
          );
      expect(merge(by("mine"), by("theirs"))).toEqual({ definition: by("mine", "theirs")(app), clashes: [] });
    }),
    { seed: 1 },
  );
});

test("a side that changed nothing yields the other", () => {
  fc.assert(
    fc.property(randomGestures, (gestures) => {
      const definition = perform(app, gestures);
      expect(mergeDefinitions(app, app, definition)).toEqual({ definition, clashes: [] });
      expect(mergeDefinitions(app, definition, app)).toEqual({ definition, clashes: [] });
      expect(mergeDefinitions(app, definition, definition)).toEqual({ definition, clashes: [] });
    }),
    { seed: 1 },
  );
});

test("any two sides merge to a sound graph, clash by clash, whoever wins", () => {
  fc.assert(
    fc.property(randomGestures, randomGestures, (some, others) => {
      const sides = [app, perform(app, some), perform(app, others)] as const;
      const { definition, clashes } = mergeDefinitions(...sides);
      const settled = mergeDefinitions(...sides, Object.fromEntries(clashes.map(({ path }) => [path, "theirs"])));
      expect([...structuralDamage(definition), ...structuralDamage(settled.definition)]).toEqual([]);
      expect(clashes.map(({ path }) => path)).not.toContain("");
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("one side's rename reaches the references that the other side wrote", () => {
  const { definition, clashes } = merge(
    (draft) => renameField(draft, "region", "area"),
    addAgent("new", "new", "In {{region}}"),
  );
  expect([goalOf(definition, "new"), clashes]).toEqual(["In {{area}}", []]);
});

test("positions never clash, even with a removal", () => {
  const move = (x: number): Gesture => setStage("enrich", { position: { x, y: 0 } });
  expect(merge(move(1), move(2)).clashes).toEqual([]);
  expect(merge(move(1), dropStage("enrich"))).toEqual({ definition: dropStage("enrich")(app), clashes: [] });
});

test("a stage that both sides added alike is added once", () => {
  const { definition, clashes } = merge(addAgent("a", "score"), addAgent("b", "score"));
  expect([definition.stages.length, clashes]).toEqual([5, []]);
});

test("an edge to a stage that the other side removed is kept, for validation to report", () => {
  const { definition } = merge(addPort("count", { uid: "p", id: "notes", from: "enrich.notes" }), dropStage("enrich"));
  expect(validate(definition).filter(isError)).toMatchObject([{ place: { stage: "count", port: "p" } }]);
});

test("an argument may have any name", () => {
  const tool = (args: object): Gesture =>
    setStage("enrich", { stage_type: "tool", goal: undefined, tool: "t", arguments: args });
  const [base, mine, theirs] = [{ position: 1 }, { position: 2, constructor: {} }, { position: 3 }].map((args) =>
    tool(args)(app),
  );
  const { clashes } = mergeDefinitions(base ?? app, mine ?? app, theirs ?? app);
  expect(clashes.map(({ path }) => path)).toEqual(["stages.enrich.arguments.position"]);
});

test("any text of several lines merges by line", () => {
  const [base = app, mine = app, theirs = app, both] = ["a\nb\nc", "A\nb\nc", "a\nb\nC", "A\nb\nC"].map((body) =>
    setStage("enrich", { stage_type: "tool", goal: undefined, tool: "t", arguments: { body } })(app),
  );
  expect(mergeDefinitions(base, mine, theirs)).toEqual({ definition: both, clashes: [] });
});

describe("a clash", () => {
  const retype = setStage("find", { stage_type: "tool", goal: undefined, tool: "t", arguments: {} });

  test.each<[string, Gesture, Gesture]>([
    ["stages.find.timeout_ms", setStage("find", { timeout_ms: 1000 }), setStage("find", { timeout_ms: 2000 })],
    [
      "stages.find.goal",
      editGoal("find", (goal) => goal.replace("ten", "five")),
      editGoal("find", (goal) => goal.replace("List", "Rank")),
    ],
    ["stages.enrich", dropStage("enrich"), setStage("enrich", { retries: 1 })],
    ["stages.enrich", (draft) => renameStage(draft, "enrich", "research"), dropStage("enrich")],
    ["stages.find", retype, setStage("find", { model: "m" })],
    [
      "input_schema.region.id",
      (draft) => renameField(draft, "region", "area"),
      (draft) => renameField(draft, "region", "zone"),
    ],
  ])("at %s holds mine until it is settled for theirs", (path, mine, theirs) => {
    expect(merge(mine, theirs)).toEqual({ definition: mine(app), clashes: [expect.objectContaining({ path })] });
    expect(merge(mine, theirs, { [path]: "mine" })).toEqual({ definition: mine(app), clashes: [] });
    expect(merge(mine, theirs, { [path]: "theirs" })).toEqual({ definition: theirs(app), clashes: [] });
  });

  test("is told in words", () => {
    expect(
      merge(setStage("find", { timeout_ms: 60_000 }), setStage("find", { timeout_ms: 5000 })).clashes,
    ).toMatchObject([{ message: "Timeout of Find: changed on both sides.", mine: "1 min", theirs: "5 s" }]);
  });

  test("over one id keeps both parts", () => {
    const sides = [addAgent("a", "score", "Mine"), addAgent("b", "score", "Theirs")] as const;
    const ids = ({ definition }: Merge): string[] => ["a", "b"].map((uid) => stageOf(definition, uid).id);
    expect(ids(merge(...sides))).toEqual(["score", "score_2"]);
    expect(ids(merge(...sides, { "stages.score.id": "theirs" }))).toEqual(["score_2", "score"]);
  });

  test("over a cycle keeps the winner's edge", () => {
    const sides = [setStage("enrich", { after: ["count"] }), setStage("count", { after: ["find", "enrich"] })] as const;
    const { definition, clashes } = merge(...sides);
    expect(clashes).toMatchObject([{ mine: "Count → Enrich", theirs: "Enrich → Count" }]);
    expect(stageOf(definition, "count").after).toEqual(["find"]);
    expect(stageOf(merge(...sides, { [clashes[0]?.path ?? ""]: "theirs" }).definition, "enrich").after).toEqual([]);
  });
});

test("one side's second provider is never paired with the other's second model", () => {
  const second = (fallback: object): Gesture => setStage("find", { fallback });
  expect(merge(second({ provider: "spare" }), second({ model: "small" }))).toMatchObject({
    clashes: [{ path: "stages.find.fallback", mine: "the default model of spare", theirs: "small" }],
  });
  expect(merge(second({ model: "small" }), second({ model: "small" }))).toMatchObject({ clashes: [] });
});
