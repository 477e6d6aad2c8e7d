import { ok } from "node:assert";
import { expect, test } from "vitest";
import type { Capabilities } from "../../app/capabilities.ts";
import { readDefinition } from "../../app/read-definition.ts";
import { validate } from "../../app/validate.ts";
import { applyFix } from "../../change/gestures/apply-fix.ts";

const ben = { id: "usr_ben", name: "Ben", email: "ben@example.com" };
const capabilities: Capabilities = {
  script_langs: [],
  skills: [],
  directory: {
    members: [ben],
    groups: [{ id: "group_empty", name: "Legal", members: [] }],
    former_members: [
      { name: "Ana", email: "ana@example.com", heir: ben },
      { name: "Cleo", email: "cleo@example.com", heir: null },
    ],
    deleted_groups: [],
  },
};

function check(keys: object) {
  const read = readDefinition({ name: "App", stages: [{ id: "check", stage_type: "human", ...keys }] });
  ok(read.ok);
  const [problem] = validate(read.value, capabilities).filter(({ place }) => place.stage);
  return { problem, fixed: problem?.fix && applyFix(problem.fix)(read.value).stages[0] };
}

test("a removed reviewer's heir is named in one click, and only once", () => {
  const { problem, fixed } = check({ reviewers: ["Ana@example.com", ben.email] });
  expect([problem?.severity, fixed]).toMatchObject(["warning", { reviewers: [ben.email] }]);
});

test("no fix takes away the only reviewer, which would leave the review to its runner", () => {
  expect(check({ reviewers: ["cleo@example.com", ben.email] }).fixed).toMatchObject({ reviewers: [ben.email] });
  expect(check({ reviewers: ["cleo@example.com"] })).toMatchObject({
    problem: { code: "removed_reviewer" },
    fixed: undefined,
  });
});

test("taking away the last person to pass on to takes the time away too", () => {
  const { fixed } = check({ pass_on_to: ["cleo@example.com"], pass_on_after_ms: 1000 });
  expect(Object.keys(fixed ?? { pass_on_to: [] }).filter((key) => key.startsWith("pass_on"))).toEqual([]);
});

test("an empty group is a warning that names it", () => {
  expect(check({ reviewers: ["group_empty"] }).problem).toMatchObject({
    severity: "warning",
    message: expect.stringContaining("Legal, which is empty"),
  });
});
