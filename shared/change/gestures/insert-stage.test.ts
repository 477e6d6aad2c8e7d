import { expect, it } from "vitest";
import { COLUMN_WIDTH } from "../../app/placement.ts";
import { editGoal, stageOf } from "../testing/sample-app.ts";
import { connect } from "./connect.ts";
import { insertStage } from "./insert-stage.ts";
import { add, edited, errorsIn, link, portsOf } from "./testing/pipeline.ts";

const EDGE = link("drop.fresh", "enrich.enrich-fresh");

it.each([
  ["script", "script"],
  ["human", "review_2"],
] as const)("puts a new %s stage on an edge and leaves the App valid", (type, id) => {
  const definition = edited(add(type), insertStage("new", EDGE));
  expect(portsOf(definition, "new")).toEqual({ fresh: "drop.fresh" });
  expect(portsOf(definition, "enrich")).toEqual({ fresh: `${id}.fresh` });
  expect(errorsIn(definition)).toEqual([]);
});

it("has a new agent produce what the edge carries", () => {
  expect(stageOf(edited(add("agent"), insertStage("new", EDGE)), "new").artifact_defs).toMatchObject([
    { id: "fresh", format: "csv", columns: [{ name: "company" }, { name: "website" }] },
  ]);
});

it("moves what follows to the right to make room", () => {
  const definition = edited(add("human"), insertStage("new", EDGE));
  const [drop, added, enrich] = ["drop", "new", "enrich"].map((uid) => stageOf(definition, uid).position.x);
  expect([drop, added, enrich]).toEqual([310, 310 + COLUMN_WIDTH, 310 + 2 * COLUMN_WIDTH]);
});

it("goes between two stages that only wait for each other", () => {
  const definition = edited(connect(link("find", "draft")), add("tool"), insertStage("new", link("find", "draft")));
  expect([stageOf(definition, "new").after, stageOf(definition, "draft").after]).toEqual([["find"], ["tool"]]);
});

it("leaves alone a stage that has edges, or that was written to produce something else", () => {
  const definition = edited(
    add("agent"),
    editGoal("new", () => "Write a poem."),
  );
  expect(insertStage("new", EDGE)(definition)).toBe(definition);
  expect(insertStage("find", EDGE)(definition)).toBe(definition);
});
