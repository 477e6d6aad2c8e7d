import { expect, test } from "vitest";
import { exportText } from "../app/export-text.ts";
import { readDefinition } from "../app/read-definition.ts";
import { validate } from "../app/validate.ts";
import { applyPatch } from "./apply-patch.ts";
import { diffDefinitions } from "./diff.ts";
import { addExamples, pruningExamples, updateExample } from "./gestures/examples.ts";
import { removeField } from "./gestures/fields.ts";
import { removeNodes } from "./gestures/nodes.ts";
import { mergeDefinitions } from "./merge.ts";
import { patchBetween } from "./patch-between.ts";
import { renameArtifact, renameField, renameStage } from "./rename.ts";
import { summarize } from "./summarize.ts";
import { sampleApp, unwrap, WRITTEN_SAMPLE } from "./testing/sample-app.ts";

const app = sampleApp();
const checks = app.examples[0]?.checks ?? [];
const renamed = renameArtifact(
  renameStage(renameField(app, "region", "area"), "find", "seek"),
  "find",
  "leads",
  "firms",
);
const withCheck = (uid: string, artifact: string) =>
  updateExample("north", { checks: [...checks, { uid, artifact, kind: "contains", value: uid }] })(app);

test("examples follow renamed fields, stages and artifacts, and that is no change of their own", () => {
  expect(renamed.examples[0]).toMatchObject({
    input: { area: "north", region_code: "N1" },
    checks: [{ artifact: "review.firms" }, { artifact: "seek.firms", value: 'firms.length > 2 && input.area != ""' }],
  });
  expect(diffDefinitions(app, renamed).map(({ kind }) => kind)).toEqual(["renamed", "renamed", "renamed"]);
  expect(unwrap(applyPatch(app, patchBetween(app, renamed)))).toEqual(renamed);
});

test("a merge applies one side's renames to the other's new example, and keeps the checks that both added", () => {
  const check = { uid: "new", artifact: "find.leads", kind: "contains", value: "Cobalt" } as const;
  const added = addExamples([{ uid: "south", name: "South", input: { region: "south" }, checks: [check] }])(app);
  const { definition, clashes } = mergeDefinitions(app, renamed, added);
  expect([clashes, definition.examples[1]]).toMatchObject([
    [],
    { id: "south", input: { area: "south" }, checks: [{ artifact: "seek.firms" }] },
  ]);
  const both = mergeDefinitions(app, withCheck("mine", "find.leads"), withCheck("theirs", "count.total"));
  expect([both.clashes, both.definition.examples[0]?.checks.length]).toEqual([[], 4]);
});

test("a diff tells of a check in words", () => {
  const changes = diffDefinitions(app, withCheck("Cobalt", "find.leads"));
  expect(changes).toMatchObject([{ path: "examples.north.checks.3", words: { after: "find.leads contains: Cobalt" } }]);
  expect(summarize(changes)).toBe("Added check 3 of North");
  expect(summarize(diffDefinitions(app, { ...app, examples: [] }))).toBe("Removed example North");
});

test("answers and checks go with the field or stage that the editor removes", () => {
  const pruned = pruningExamples((each) => removeNodes(new Set(["review"]))(removeField("region_code")(each)))(app);
  expect(pruned.examples[0]?.input).toEqual({ region: "north" });
  expect(pruned.examples[0]?.checks.map(({ uid }) => uid)).toEqual(["enough"]);
});

test("an export carries them, and a write without uids inherits theirs", () => {
  expect(unwrap(readDefinition(JSON.parse(exportText(app))))).toEqual(app);
  const bare = JSON.parse(JSON.stringify(app.examples, (key, value) => (key === "uid" ? undefined : value)));
  expect(unwrap(readDefinition({ ...app, examples: bare }, { base: app })).examples).toEqual(app.examples);
});

test.each([
  [{ input: { regoin: "x" } }, "error examples[0].input.regoin", "Did you mean `region`?"],
  [{ input: { region: true } }, "warning examples[0].input.region", "Region must be text"],
  [{ input: { customers: "file_1" } }, "warning examples[0].input.customers", "{ name, text }"],
  [["find.lead", "contains", "x"], "error examples[0].checks[0].artifact", "Did you mean `find.leads`?"],
  [["find.leads", "contains", " "], "error examples[0].checks[0].value", "Say what to check"],
  [["find.leads", "condition", "row_count >"], "error examples[0].checks[0].value", "cannot be read"],
  [["find.leads", "condition", "row.compny != null"], "error examples[0].checks[0].value", "Did you mean `company`?"],
  [["find.leads", "rubric", 5], "error examples[0].checks[0].value", "written as text"],
])("validation names the fault in %j", (given, where, words) => {
  const keys = Array.isArray(given) ? { checks: [{ artifact: given[0], kind: given[1], value: given[2] }] } : given;
  const problems = validate(unwrap(readDefinition({ ...WRITTEN_SAMPLE, examples: [{ id: "one", ...keys }] })));
  expect(problems.filter(({ place }) => place.example).map((p) => [`${p.severity} ${p.path}`, p.message])).toEqual([
    [where, expect.stringContaining(words)],
  ]);
});
