import { expect, it } from "vitest";
import type { Fix } from "../../app/problem.ts";
import { isError, validate } from "../../app/validate.ts";
import { editGoal, setStage } from "../testing/sample-app.ts";
import type { Gesture } from "../update.ts";
import { updateField, updateStage } from "../update.ts";
import { applyFix } from "./apply-fix.ts";
import { updatePort } from "./connect.ts";
import { inSteps } from "./keep-starters.ts";
import { edited, errorsIn } from "./testing/pipeline.ts";

const CAPABILITIES = {
  script_langs: ["node" as const],
  skills: [{ id: "http", description: "", tools: [{ name: "http_request", description: "", parameters: {} }] }],
};

const takes = (uid: string, port: object): Gesture =>
  setStage(uid, { artifact_inputs: [{ uid: "port", id: "rows", ...port }] });
const saying = (goal: string): Gesture => editGoal("draft", (old) => `${old} ${goal}`);
const choosing: Gesture = (app) =>
  updateField(app, "icp", ({ uid, id }) => ({
    uid,
    id,
    type: "select",
    options: [{ label: "Banks", value: "Banks" }],
  }));
const coding =
  (from: string, to: string): Gesture =>
  (app) =>
    updateStage(app, "drop", (stage) =>
      stage.stage_type === "script" ? { ...stage, script_code: stage.script_code.replace(from, to) } : stage,
    );

const FAULTS: Record<Fix["kind"], Gesture[]> = {
  add_column: [
    takes("draft", { from: "review.enriched", columns: [{ name: "email" }] }),
    takes("find", { from: "input.customers", columns: [{ name: "email" }] }),
  ],
  take_source_type: [takes("draft", { from: "review.enriched", format: "json" })],
  remove_port: [takes("draft", { from: "" })],
  connect: [saying("{{leads}}")],
  rewire: [takes("draft", { from: "review.enrichd" })],
  add_artifact: [setStage("draft", { artifact_defs: [] })],
  add_field: [
    saying("{{signature}}"),
    saying("{{period.from}}"),
    saying("{{icp.from}}"),
    setStage("draft", { run_if: "urgent == true" }),
    setStage("draft", { run_if: 'target_count == "many"' }),
    coding("artifacts: {", "input: { signature }, artifacts: {"),
  ],
  add_option: [inSteps(choosing, setStage("draft", { run_if: 'icp == "Farms"' }))],
  replace_value: [
    inSteps(choosing, setStage("draft", { run_if: 'icp == "banks"' })),
    inSteps(choosing, (app) => updateField(app, "target_count", (field) => ({ ...field, show_if: '"Bank" != icp' }))),
  ],
  replace_in_script: [coding("{ leads,", "{ lead: leads,"), coding("fresh:", "remaining:")],
  remove_need: [(app) => updatePort(app, "drop", "drop-leads", (port) => ({ ...port, columns: [{ name: "city" }] }))],
  replace_name: [saying("{{target_cuont}}"), editGoal("enrich", (goal) => goal.replace("company", "compnay"))],
  replace_tag: [saying("{{Target count}} and {{Target count}}"), saying("{{ target count }}")],
  add_skill: [setStage("draft", { tools: ["http_request"] })],
  make_field_optional: [
    (definition) => updateField(definition, "target_count", (field) => ({ ...field, required: true })),
  ],
};

it.each(Object.entries(FAULTS))("%s mends the problem that offers it, and causes no other", (kind, faults) => {
  for (const fault of faults) {
    const broken = edited(fault);
    const problem = validate(broken, CAPABILITIES).find(({ fix }) => fix?.kind === kind);
    if (!problem?.fix) throw new Error(`No problem offers ${kind}: ${errorsIn(broken)}`);
    const mended = applyFix(problem.fix)(broken);
    expect(validate(mended, CAPABILITIES)).not.toContainEqual(problem);
    expect(errorsIn(mended)).toEqual([]);
  }
});

it.each<[string, Gesture]>([
  [
    "a column that an author's code does not return",
    takes("draft", { from: "drop.fresh", columns: [{ name: "news" }] }),
  ],
  ["a column that only a template asks of an author's code", editGoal("enrich", () => "Research {{item.turnover}}.")],
  [
    "a format that an author's code was not written for",
    (app) => updatePort(app, "drop", "drop-leads", (port) => ({ ...port, format: "json" })),
  ],
  [
    "a loose port that an author's code reads",
    (app) => updatePort(app, "drop", "drop-customers", (port) => ({ ...port, from: "" })),
  ],
])("no click hides %s", (_, fault) => {
  expect(
    validate(edited(fault))
      .filter(isError)
      .map(({ fix }) => fix),
  ).toEqual([undefined]);
});
