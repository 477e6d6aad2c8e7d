import { expect, test } from "vitest";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { framesOf } from "../../../../shared/app/frames.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { agent, read, review } from "../../../../shared/app/testing/documents.ts";
import { FLOW_APP } from "../../../../shared/app/testing/flow-app.ts";
import { isError, validate } from "../../../../shared/app/validate.ts";
import { diffDefinitions } from "../../../../shared/change/diff.ts";
import { summarize } from "../../../../shared/change/summarize.ts";
import { APP_EDITS } from "./app-edits.ts";
import { flowShifts, routesTo } from "./stage-edits.ts";

const APP = read(FLOW_APP);
const errorsIn = (app: AppDefinition) => validate(app).filter(isError);
const framesIn = (app: AppDefinition) => framesOf(app).all.map(({ stages }) => [...stages].map(({ id }) => id).join());
const ROUTES = [
  { id: "large", name: "Large claim", when: "amount > 500" },
  { id: "medium", when: "amount > 50" },
];

function stageOf(app: AppDefinition, id: string): Stage {
  const stage = app.stages.find((each) => each.id === id);
  if (!stage) throw new Error(`There is no stage ${id}.`);
  return stage;
}

function edited(tool: string, args: object, app = APP): AppDefinition {
  const result = APP_EDITS.find(({ name }) => name === tool)?.arguments.parse(args)(app);
  if (!result?.ok) throw new Error(JSON.stringify(result));
  return result.value;
}

/** For an edit that leaves no error, and every other stage in its loop, in its group and on its routes. */
function soundly(tool: string, args: object, app = APP): AppDefinition {
  const after = edited(tool, args, app);
  expect([errorsIn(after), flowShifts(app, after)]).toEqual([[], []]);
  return after;
}

const between = (follows: string, stage: object) => soundly("add_stage", { stage, follows, between: true });
const pause = { id: "pause", stage_type: "wait", wait_ms: 1000 };

test("routes that are written again keep their uids, and one with only a new id keeps its stages", () => {
  const routes = [{ ...ROUTES[0], id: "huge" }, { ...ROUTES[1], when: "amount > 70" }, { id: "small" }];
  const app = soundly("update_stage", { id: "size", changes: { routes } });
  expect(summarize(diffDefinitions(APP, app))).toMatch(/^Renamed large to huge; [^;]*amount > 70$/);
  expect(stageOf(app, "offer").after).toEqual(["size.huge"]);
});

test("a stage is taken off a removed route, but never left to run on all", () => {
  const without = (id: string) =>
    edited("update_stage", {
      id: "size",
      changes: { routes: [...ROUTES, { id: "small" }].filter((r) => r.id !== id) },
    });
  expect([stageOf(without("medium"), "thanks").after, errorsIn(without("medium"))]).toEqual([["size.small"], []]);
  expect(errorsIn(without("large"))).toContainEqual(expect.objectContaining({ path: "stages[2].after[0]" }));
});

test("loops, groups, routes and merged ports follow a rename", () => {
  const renamed = [
    ["route", "size.small", "tiny"],
    ["stage", "offer", "bid"],
    ["stage", "sign", "seal"],
    ["stage", "size", "sort"],
  ].reduce((app, [kind, id, to]) => soundly("rename", { kind, id, to }, app), APP);
  expect(soundly("update_stage", { id: "check", changes: { id: "look" } }, renamed).stages.slice(2, 6)).toMatchObject([
    { after: ["sort.large"], goal: expect.stringContaining("previous.look.response") },
    { repeat: { from: "bid" } },
    { after: ["sort.medium", "sort.tiny"] },
    { artifact_inputs: [{ from: ["look.reply", "thanks.reply"] }] },
  ]);
  expect(stageOf(renamed, "brief").for_each?.through).toBe("seal");
});

test("one setting of a loop or a group is changed without losing the others", () => {
  const loop = soundly("update_stage", { id: "letter", changes: { repeat: { max_rounds: 2, on_limit: null } } });
  expect(stageOf(loop, "letter").repeat).toEqual({ from: "letter", until: "letter_out.length < 900", max_rounds: 2 });
  const group = soundly("update_stage", { id: "brief", changes: { for_each: { over: "teams", concurrency: 1 } } });
  expect(stageOf(group, "brief").for_each?.through).toBe("sign");
});

test.each([agent("added"), review("added"), { ...pause, id: "added" }])(
  "a stage of kind %# stays in the loop, the group or the route that it is put in",
  (stage) => {
    expect(framesIn(between("offer", stage))).toContain("offer,added,check");
    expect(framesIn(between("brief", stage))).toContain("brief,added,sign");
    for (const [follows, routes] of [
      ["size.large", ["size.large"]],
      ["size.small", ["size.small"]],
      ["thanks", ["size.medium", "size.small"]],
      ["check", ["size.large"]],
      ["later", ["mood.cross"]],
    ] as const) {
      const app = between(follows, stage);
      expect([...routesTo(app, stageOf(app, "added")).values()]).toEqual(routes);
    }
  },
);

test("what follows a new stage takes its result or waits for it, and other routes still get through", () => {
  expect(stageOf(between("thanks", agent("polish")), "letter").artifact_inputs).toMatchObject([
    { from: ["check.reply", "polish.polish_out"] },
  ]);
  expect(stageOf(between("thanks", pause), "letter").after).toEqual(["pause", "size"]);
  expect(stageOf(between("size.small", review("look")), "thanks")).toMatchObject({
    after: ["size.medium", "look"],
    artifact_inputs: [{ from: ["look.read_out", "read.read_out"] }],
  });
});

test("removing a stage that was put in leaves the App as it was", () => {
  for (const follows of ["offer", "brief", "thanks", "size.large"]) {
    const app = soundly("remove_stage", { id: "added" }, between(follows, agent("added")));
    expect(diffDefinitions(APP, app)).toEqual([]);
  }
});

test("an edit that takes stages out of a loop or off their routes is told", () => {
  expect(flowShifts(APP, edited("remove_stage", { id: "size" }))).toContain("Offer now runs on every route.");
  expect(flowShifts(APP, edited("remove_stage", { id: "brief" }))).toEqual([
    "Sign is no longer in the group from Brief to Sign.",
  ]);
});
