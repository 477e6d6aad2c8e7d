import { expect, it } from "vitest";
import { stageOf } from "../testing/sample-app.ts";
import type { Gesture } from "../update.ts";
import { connect } from "./connect.ts";
import { insertStage } from "./insert-stage.ts";
import { addNote, removeNodes } from "./nodes.ts";
import { add, edited, errorsIn, link, pipeline, portsOf } from "./testing/pipeline.ts";

const remove = (...uids: string[]): Gesture => removeNodes(new Set(uids));

it("joins the neighbours of a middle stage", () => {
  const definition = edited(remove("drop"));
  expect(portsOf(definition, "enrich")).toEqual({ leads: "find.leads" });
  expect(errorsIn(definition)).toEqual([]);
});

it("joins across a review, and across several stages at once", () => {
  expect(portsOf(edited(remove("review")), "draft")).toEqual({ enriched: "enrich.enriched" });
  expect(portsOf(edited(remove("drop", "enrich")), "review")).toEqual({ leads: "find.leads" });
});

it("unplugs a port that nothing further up would satisfy", () => {
  expect(portsOf(edited(remove("enrich", "review")), "draft")).toEqual({ enriched: "" });
});

it("has a stage that waited for a deleted one wait for what that one needed", () => {
  expect(stageOf(edited(connect(link("enrich", "draft")), remove("enrich")), "draft").after).toEqual(["drop"]);
});

it("undoes the wiring of an insertion", () => {
  const edge = link("review.review-enriched", "draft.draft-enriched");
  expect(portsOf(edited(add("script"), insertStage("new", edge), remove("new")), "draft")).toEqual(
    portsOf(pipeline(), "draft"),
  );
});

it("deletes notes, and never the form", () => {
  expect(edited(addNote("note", { x: 0, y: 0 }), remove("note", "_form"))).toEqual(pipeline());
});
