import { expect, test } from "vitest";
import { agent, read, review, table } from "./testing/documents.ts";
import { validate } from "./validate.ts";

const find = agent("find", { artifact_defs: [table("leads")] });

function lastOf(stages: unknown[], input_schema: unknown[] = []): { ports: string[]; goal?: string; after?: string[] } {
  const definition = read({ stages, input_schema });
  expect(validate(definition).filter(({ severity }) => severity === "error")).toEqual([]);
  const stage = definition.stages.at(-1);
  const ports = stage?.artifact_inputs.map(({ id, from, optional }) => `${id}${optional ? "?" : ""} < ${from}`) ?? [];
  return { ports, goal: stage?.stage_type === "agent" ? stage.goal : undefined, after: stage?.after };
}

test("the first stage gets the file fields, which are optional unless the form requires them", () => {
  const fields = [
    { id: "orders", type: "file", required: true },
    { id: "logo", type: "file" },
    { id: "topic", type: "text" },
  ];
  expect(lastOf([agent("a")], fields).ports).toEqual(["orders < input.orders", "logo? < input.logo"]);
});

test("a stage takes each artifact of the one before it, or waits for it when there are none", () => {
  expect(lastOf([find, agent("next")]).ports).toEqual(["leads < find.leads"]);
  expect(lastOf([agent("a", { artifact_defs: [] }), agent("next")])).toMatchObject({ ports: [], after: ["a"] });
});

test("an empty list of ports starts a branch", () => {
  expect(lastOf([find, agent("next", { artifact_inputs: [] })])).toMatchObject({ ports: [], after: undefined });
});

test("an artifact that a template names gets a port, and the template then names the port", () => {
  expect(lastOf([find, agent("mid"), agent("last", { goal: "Count {{ stages.find.leads.length }}" })])).toMatchObject({
    ports: ["mid_out < mid.mid_out", "leads < find.leads"],
    goal: "Count {{ leads.length }}",
  });
});

test("a bare name gets a port when one earlier artifact, or a file field, has that id", () => {
  const stages = [find, agent("mid"), agent("last", { goal: "Read {{brief}}", run_if: "leads.length > 0" })];
  expect(lastOf(stages, [{ id: "brief", type: "file", required: true }]).ports).toEqual([
    "mid_out < mid.mid_out",
    "leads < find.leads",
    "brief < input.brief",
  ]);
});

test("a name leads to the copy from the last review, however far back that lies", () => {
  const last = agent("last", { goal: "Use {{stages.find.leads}}" });
  expect(lastOf([find, review("first"), last]).ports).toEqual(["leads < first.leads"]);
  expect(lastOf([find, review("first"), review("second"), agent("mid"), last]).ports).toContain("leads < second.leads");
});

test("of two ports that carry an artifact, a name means the reviewed one", () => {
  const artifact_inputs = [
    { id: "raw", from: "find.leads" },
    { id: "kept", from: "check.leads" },
  ];
  expect(lastOf([find, review("check"), agent("last", { goal: "{{stages.find.leads}}", artifact_inputs })]).goal).toBe(
    "{{kept}}",
  );
});

test("an id that collides with another port or with a field takes its stage's name", () => {
  const again = agent("again", { artifact_defs: [table("leads")] });
  expect(lastOf([find, again, agent("last", { goal: "{{stages.find.leads}} {{stages.again.leads}}" })])).toMatchObject({
    ports: ["leads < again.leads", "find_leads < find.leads"],
    goal: "{{find_leads}} {{leads}}",
  });
  expect(lastOf([find, agent("last")], [{ id: "leads", type: "text" }]).ports).toEqual(["find_leads < find.leads"]);
});

test("a file keeps its field's id through a review", () => {
  const fields = [{ id: "orders", type: "file", format: "csv", required: true }];
  expect(lastOf([review("check"), agent("last")], fields).ports).toEqual(["orders < check.orders"]);
});

test("a port is optional when its source may be skipped, even past a review", () => {
  const sometimes = { ...find, run_if: "1 > 2" };
  expect(lastOf([sometimes, agent("last")]).ports).toEqual(["leads? < find.leads"]);
  expect(lastOf([sometimes, review("check"), agent("last")]).ports).toEqual(["leads? < check.leads"]);
});

test("a stage that tests whether its source failed can run without it", () => {
  const fallback = agent("fallback", { run_if: "stages.find.failed" });
  expect(lastOf([{ ...find, on_error: "skip" }, fallback]).ports).toEqual(["leads? < find.leads"]);
});
