import fc from "fast-check";
import { expect, test } from "vitest";
import { retouchedStages } from "../app/retouch.ts";
import { CAPABILITIES } from "../app/testing/documents.ts";
import { validate } from "../app/validate.ts";
import { createValidator } from "../app/validator.ts";
import { applyPatch } from "./apply-patch.ts";
import { connect } from "./gestures/connect.ts";
import { link as edge, edited, pipeline } from "./gestures/testing/pipeline.ts";
import { link } from "./links.ts";
import { patchBetween, patchOfLinked } from "./patch-between.ts";
import { renameStage } from "./rename.ts";
import { randomEditing } from "./testing/random-editing.ts";
import { editGoal, sampleApp, setStage, unwrap } from "./testing/sample-app.ts";

const mismatched = edited(connect(edge("find.leads", "draft.draft-enriched")));
const anyApp = fc.constantFrom(sampleApp(), pipeline(), mismatched);
const type = editGoal("enrich", (goal) => `{{nowhere}} ${goal}`);

test("typing and moving are retouches, and a change that other stages can feel is not", () => {
  const app = pipeline();
  const retouched = (after: typeof app): string[] | undefined => retouchedStages(app, after)?.map(({ uid }) => uid);
  expect(retouched(unwrap(applyPatch(app, patchBetween(app, type(app)))))).toEqual(["enrich"]);
  expect(retouched(setStage("find", { position: { x: 1, y: 2 } })(app))).toEqual(["find"]);
  expect(retouched(renameStage(app, "find", "search"))).toBeUndefined();
  expect(retouched(setStage("find", { artifact_defs: [] })(app))).toBeUndefined();
  expect(retouched({ ...app, stages: app.stages.toReversed() })).toBeUndefined();
  expect(retouched({ ...app, input_schema: [] })).toBeUndefined();
});

test("a validator that has followed the edits finds what a fresh one finds", () => {
  fc.assert(
    fc.property(anyApp, randomEditing, (start, gestures) => {
      const follow = createValidator(CAPABILITIES);
      gestures.reduce((before, gesture) => {
        const after = gesture(before);
        expect(follow(after)).toEqual(validate(after, CAPABILITIES));
        return after;
      }, start);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a keystroke checks its own stage again, and leaves the others' problems as they were", () => {
  const app = setStage("find", { goal: "" })(pipeline());
  const follow = createValidator();
  const before = follow(app).find(({ place }) => place.stage === "find");
  const after = follow(type(app));
  expect(before).toBeDefined();
  expect(after).toContain(before);
  expect(after.some(({ place, code }) => place.stage === "enrich" && code === "unknown_name")).toBe(true);
});

test("a patch is the same whether or not the App is linked for it", () => {
  fc.assert(
    fc.property(anyApp, randomEditing, (start, gestures) => {
      gestures.reduce((before, gesture) => {
        const after = gesture(before);
        if (retouchedStages(before, after)) {
          expect(patchBetween(before, after)).toEqual(patchOfLinked(link(before), link(after)));
        }
        return after;
      }, start);
    }),
    { seed: 1, numRuns: 100 },
  );
});
