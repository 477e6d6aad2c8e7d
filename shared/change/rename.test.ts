import { expect, test } from "vitest";
import type { AppDefinition } from "../app/definition.ts";
import { isError, validate } from "../app/validate.ts";
import { renameArtifact, renameField, renamePort, renameStage } from "./rename.ts";
import { goalOf, sampleApp, setStage, stageOf } from "./testing/sample-app.ts";
import { withIds } from "./with-ids.ts";

const app = setStage("count", { script_code: "export default () => counted();" })(sampleApp());

function sound(definition: AppDefinition): AppDefinition {
  expect(validate(definition).filter(isError)).toEqual([]);
  return definition;
}

test("renaming region rewrites templates and conditions, and leaves region_code and plain words alone", () => {
  const renamed = sound(renameField(app, "region", "area"));
  expect(goalOf(renamed, "find")).toMatch(/^Find companies in {{area}} \({{region_code}}\)\.\nSkip the region's/);
  expect(stageOf(renamed, "enrich").run_if).toBe('area == "north" && region_code != "x"');
  expect(renamed.input_schema[1]).toMatchObject({ id: "region_code", show_if: 'area != ""' });
  expect(stageOf(renamed, "count")).toBe(stageOf(app, "count"));
});

test("renaming a stage rewrites edges, after and conditions", () => {
  const renamed = sound(renameStage(app, "find", "search"));
  expect(stageOf(renamed, "review").artifact_inputs[0]?.from).toBe("search.leads");
  expect(stageOf(renamed, "count")).toMatchObject({ after: ["search"], run_if: "!stages.search.failed" });
});

test("renaming an artifact renames the ports that carry it, through a review", () => {
  expect(stageOf(sound(renameArtifact(app, "find", "leads", "firms")), "enrich")).toMatchObject({
    artifact_inputs: [{ id: "firms", from: "review.firms" }],
    for_each: { over: "firms" },
    goal: "Research {{item.company}}, one of {{firms}}.",
  });
});

test("a port with an id of its own keeps it when its source is renamed", () => {
  const renamed = renameArtifact(renamePort(app, "enrich", "enrich-leads", "rows"), "find", "leads", "firms");
  expect(stageOf(sound(renamed), "enrich").artifact_inputs).toMatchObject([{ id: "rows", from: "review.firms" }]);
});

test("a port keeps its id when the new one belongs to a field", () => {
  const renamed = sound(renameArtifact(app, "find", "leads", "region"));
  expect(stageOf(renamed, "review").artifact_inputs).toMatchObject([{ id: "leads", from: "find.region" }]);
});

test("renaming a file field renames the port that carries it", () => {
  const renamed = sound(renameField(app, "customers", "clients"));
  expect(stageOf(renamed, "count").artifact_inputs).toMatchObject([{ id: "clients", from: "input.clients" }]);
});

test("a port makes way for a field that takes its id", () => {
  const renamed = sound(renameField(app, "region", "leads"));
  expect(goalOf(renamed, "enrich")).toContain("{{leads_2}}");
  expect(goalOf(renamed, "find")).toContain("{{leads}}");
});

test("two ids can be swapped", () => {
  const swapped = withIds(app, new Map(Object.entries({ region: "region_code", region_code: "region" })));
  expect(goalOf(sound(swapped), "find")).toContain("{{region_code}} ({{region}})");
});
