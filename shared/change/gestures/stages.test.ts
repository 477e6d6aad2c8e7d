import { expect, it } from "vitest";
import { stageOf } from "../testing/sample-app.ts";
import { connect } from "./connect.ts";
import { nameStage } from "./stages.ts";
import { add, edited, link } from "./testing/pipeline.ts";

it("gives a new agent a low temperature and a markdown artifact", () => {
  expect(stageOf(edited(add("agent")), "new")).toMatchObject({
    id: "agent",
    name: "Agent",
    temperature: 0.2,
    artifact_defs: [{ id: "result", format: "markdown" }],
  });
});

it("numbers a name and an id that are taken", () => {
  const definition = edited(add("human", "a"), add("human", "b"));
  expect(stageOf(definition, "a")).toMatchObject({ name: "Review", id: "review_2" });
  expect(stageOf(definition, "b")).toMatchObject({ name: "Review 2", id: "review_3" });
});

it("derives the id from each new name, and references follow", () => {
  const typed = ["", "S", "Score l", "Score leads"].map((name) => nameStage("new", name));
  const definition = edited(add("agent"), connect(link("new", "draft")), ...typed);
  expect(stageOf(definition, "new").id).toBe("score_leads");
  expect(stageOf(definition, "draft").after).toEqual(["score_leads"]);
});

it("keeps an id that the author chose, or that a name with no Latin letters cannot replace", () => {
  expect(stageOf(edited(nameStage("find", "Search")), "find").id).toBe("find");
  expect(stageOf(edited(nameStage("enrich", "報告")), "enrich").id).toBe("enrich");
});
