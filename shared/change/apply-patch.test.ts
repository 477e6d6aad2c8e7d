import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { AppDefinition } from "../app/definition.ts";
import type { Result } from "../result.ts";
import { applyPatch } from "./apply-patch.ts";
import { renameData } from "./gestures/rename-data.ts";
import { link, unlink } from "./links.ts";
import { invertPatch, type Patch, patchSchema } from "./patch.ts";
import { patchBetween } from "./patch-between.ts";
import { renameArtifact, renameField, renameStage } from "./rename.ts";
import { perform, randomGestures } from "./testing/random-gesture.ts";
import {
  addAgent,
  addPort,
  dropStage,
  editGoal,
  goalOf,
  sampleApp,
  setStage,
  stageOf,
  unwrap,
} from "./testing/sample-app.ts";
import type { Gesture } from "./update.ts";

const app = sampleApp();

/** Both are made on the same App, and `second` arrives after `first`. */
function race(first: Gesture, second: Gesture): Result<AppDefinition> {
  return applyPatch(first(app), patchBetween(app, second(app)));
}

test("a patch gives the other side, and its inverse gives back the first, after a trip over the wire", () => {
  fc.assert(
    fc.property(randomGestures, randomGestures, (some, others) => {
      const [a, b] = [perform(app, some), perform(app, others)];
      const patch = patchSchema.parse(JSON.parse(JSON.stringify(patchBetween(a, b))));
      expect(unwrap(applyPatch(a, patch))).toEqual(b);
      expect(unwrap(applyPatch(b, invertPatch(patch)))).toEqual(a);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a keystroke leaves every other stage, and the rest of its own, the same object", () => {
  const typed = unwrap(applyPatch(app, patchBetween(app, editGoal("enrich", (goal) => `${goal}!`)(app))));
  expect(typed.stages.filter((stage) => !app.stages.includes(stage)).map(({ id }) => id)).toEqual(["enrich"]);
  expect(stageOf(typed, "enrich").artifact_inputs).toBe(stageOf(app, "enrich").artifact_inputs);
  expect(typed.input_schema).toBe(app.input_schema);
});

describe("edits made at the same time", () => {
  const takeLeads = addPort("count", { uid: "new", id: "leads", from: "find.leads" });

  const renameCompany = (to: string): Gesture => renameData("find.leads", { path: ["company"], to });

  test("rename a column while a goal that uses it is typed in", () => {
    const merged = race(
      editGoal("enrich", (goal) => `${goal} Be brief.`),
      renameCompany("firm"),
    );
    expect(goalOf(unwrap(merged), "enrich")).toBe("Research {{item.firm}}, one of {{leads}}. Be brief.");
  });

  test("keep both people's words in one goal", () => {
    const merged = race(
      editGoal("find", (goal) => goal.replace("ten", "twenty")),
      editGoal("find", (goal) => goal.replace("List", "Rank")),
    );
    expect(goalOf(unwrap(merged), "find")).toMatch(/Rank twenty of them\.$/);
  });

  test("keep both people's columns", () => {
    const withColumn = (name: string): Gesture =>
      setStage("find", {
        artifact_defs: [{ uid: "leads", id: "leads", format: "csv", columns: [{ name: "company" }, { name }] }],
      });
    const [leads] = stageOf(unwrap(race(withColumn("email"), withColumn("city"))), "find").artifact_defs;
    expect(leads?.columns?.map(({ name }) => name).sort()).toEqual(["city", "company", "email"]);
  });

  test("attach an edge to a source that was renamed meanwhile, in either order", () => {
    const rename: Gesture = (draft) => renameArtifact(renameStage(draft, "find", "search"), "find", "leads", "firms");
    for (const merged of [race(rename, takeLeads), race(takeLeads, rename)]) {
      expect(stageOf(unwrap(merged), "count").artifact_inputs[1]?.from).toBe("search.firms");
    }
  });

  test("drop an edge whose source was removed meanwhile, in either order", () => {
    const remove: Gesture = (draft) => unlink(dropStage("find")(link(draft)));
    for (const merged of [race(remove, takeLeads), race(takeLeads, remove)]) {
      expect(stageOf(unwrap(merged), "count").artifact_inputs.map(({ id }) => id)).toEqual(["customers"]);
    }
  });

  test("give the later of two stages with one id another, and keep its edges", () => {
    const wired: Gesture = (draft) =>
      addPort("count", { uid: "p", id: "out", from: "agent.out" })(addAgent("b", "agent")(draft));
    const merged = unwrap(race(addAgent("a", "agent"), wired));
    expect([stageOf(merged, "a").id, stageOf(merged, "b").id]).toEqual(["agent", "agent_2"]);
    expect(stageOf(merged, "count").artifact_inputs[1]?.from).toBe("agent_2.out");
  });

  test("draw the same edge once", () => {
    const merged = race(takeLeads, addPort("count", { uid: "other", id: "leads", from: "find.leads" }));
    expect(stageOf(unwrap(merged), "count").artifact_inputs).toHaveLength(2);
  });

  test.each<[string, Gesture, Gesture, RegExp]>([
    ["close a cycle", setStage("enrich", { after: ["count"] }), setStage("count", { after: ["enrich"] }), /cycle/],
    ["rename two stages alike", (a) => renameStage(a, "find", "x"), (a) => renameStage(a, "count", "x"), /the id `x`/],
    [
      "rename one field twice",
      (a) => renameField(a, "region", "area"),
      (a) => renameField(a, "region", "zone"),
      /renamed it first/,
    ],
    ["rename one column twice", renameCompany("firm"), renameCompany("business"), /renamed or removed it first/],
    ["give one column the same new name", renameCompany("firm"), renameCompany("firm"), /renamed or removed it first/],
    ["edit a removed stage", dropStage("enrich"), setStage("enrich", { retries: 1 }), /has removed/],
  ])("are refused when together they %s", (_, first, second, reason) => {
    expect(race(first, second)).toMatchObject({ ok: false, issues: [{ message: expect.stringMatching(reason) }] });
  });
});

test.each<[string, Patch]>([
  ["a value out of range", [{ op: "set", at: [{ list: "stages", uid: "find" }], key: "retries", after: -1 }]],
  ["an unknown setting", [{ op: "set", at: [], key: "colour", after: "red" }]],
  ["a prototype", [{ op: "set", at: [], key: "__proto__", after: { polluted: true } }]],
  ["no stages", [{ op: "set", at: [], key: "stages", before: link(app).stages }]],
  ["no tags", [{ op: "set", at: [], key: "tags", before: [] }]],
  [
    "half a stage",
    [{ op: "add", at: [], list: "stages", follows: null, part: { uid: "x", id: "x", stage_type: "agent", goal: "" } }],
  ],
  ["a list in the wrong place", [{ op: "add", at: [], list: "artifact_defs", follows: null, part: { uid: "x" } }]],
])("a patch that leaves %s is refused", (_, patch) => {
  expect(applyPatch(app, patch).ok).toBe(false);
});
