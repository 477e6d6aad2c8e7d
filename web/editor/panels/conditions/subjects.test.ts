import { expect, test } from "vitest";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { namesInScope } from "../../../../shared/app/stage-scope.ts";
import { FLOW_APP } from "../../../../shared/app/testing/flow-app.ts";
import { unwrap } from "../../../../shared/change/testing/sample-app.ts";
import { ruleSubjects } from "./subjects.ts";

test("after a callback, a rule is about whether the wait timed out, and never about its whole event", () => {
  const app = unwrap(readDefinition(FLOW_APP));
  const mood = app.stages.find(({ id }) => id === "mood") ?? expect.fail();
  const words = ruleSubjects(namesInScope(app, mood, "routes"), app.input_schema).map((subject) => subject.words);
  expect([words[0], words.includes("event")]).toEqual(["Answer timed out", false]);
});
