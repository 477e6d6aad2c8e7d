import { expect, it } from "vitest";
import type { AppDefinition } from "../../app/definition.ts";
import { readDefinition } from "../../app/read-definition.ts";
import { setStage, unwrap } from "../testing/sample-app.ts";
import { clipOf, paste, withNewUids } from "./clipboard.ts";
import { removeNodes } from "./nodes.ts";
import { readClip } from "./read-clip.ts";
import { edited, errorsIn, pipeline } from "./testing/pipeline.ts";

/** By way of text, as through the clipboard. */
function pasted(from: AppDefinition, uids: string[], into: AppDefinition): AppDefinition {
  const clip = readClip(JSON.stringify(clipOf(from, new Set(uids))));
  if (!clip) throw new Error("The clip could not be read back.");
  return paste(withNewUids(clip), { x: 1000, y: 1000 })(into);
}

const EMPTY = unwrap(readDefinition({ name: "Other" }));

it("makes copies that refer to each other and outlive the originals", () => {
  const source = edited(setStage("draft", { after: ["review"], run_if: "!stages.review.failed" }));
  const definition = removeNodes(new Set(["review", "draft"]))(pasted(source, ["review", "draft"], source));
  expect(definition.stages.slice(-2)).toMatchObject([
    {
      id: "review_2",
      name: "Review leads 2",
      position: { x: 1000, y: 1000 },
      artifact_inputs: [{ from: "enrich.enriched" }],
    },
    {
      id: "draft_2",
      after: ["review_2"],
      run_if: "!stages.review_2.failed",
      artifact_inputs: [{ from: "review_2.enriched" }],
    },
  ]);
  expect(errorsIn(definition)).toEqual([]);
});

it("gives every part of a copy a new uid", () => {
  const { stages } = pasted(pipeline(), ["find", "drop"], pipeline());
  const uids = stages
    .flatMap((stage) => [stage, ...stage.artifact_inputs, ...stage.artifact_defs])
    .map(({ uid }) => uid);
  expect(new Set(uids).size).toBe(uids.length);
});

it("brings the fields and skills that the stages use into another App", () => {
  const definition = pasted({ ...pipeline(), resources: { skills: ["http"] } }, ["find", "drop"], EMPTY);
  expect(definition.input_schema.map(({ id }) => id)).toEqual(["icp", "target_count", "customers"]);
  expect(definition.stages).toMatchObject([{ id: "find", skills: ["http"] }, { id: "drop" }]);
  expect(errorsIn(definition)).toEqual([]);
});

it("brings a field that only a script reads", () => {
  const source = edited(setStage("drop", { script_code: 'def main(ctx):\n    return ctx.input["icp"]' }));
  expect(pasted(source, ["drop"], EMPTY).input_schema.map(({ id }) => id)).toContain("icp");
});

it("unplugs a port whose source another App lacks", () => {
  expect(pasted(pipeline(), ["draft"], EMPTY).stages[0]?.artifact_inputs).toMatchObject([{ id: "enriched", from: "" }]);
});

it.each(["", "hello", "42", "null", '{"name":"No stages"}', '{"name":"x","stages":[{"id":"Bad Id"}]}'])(
  "finds no clip in %j",
  (text) => expect(readClip(text)).toBeUndefined(),
);
