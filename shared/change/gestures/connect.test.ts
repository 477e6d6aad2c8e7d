import { describe, expect, it } from "vitest";
import { editGoal, stageOf } from "../testing/sample-app.ts";
import { connect } from "./connect.ts";
import { disconnect, reconnect } from "./disconnect.ts";
import { inSteps } from "./keep-starters.ts";
import { judgeLink } from "./link.ts";
import { add, edited, errorsIn, link, pipeline, portsOf } from "./testing/pipeline.ts";

describe("judgeLink", () => {
  it.each([
    ["enrich.enriched", "draft.draft-enriched", { kind: "fits" }],
    ["find.leads", "draft", { kind: "fits" }],
    ["find.leads", "draft.draft-enriched", { kind: "mendable", reason: "Needs the column news" }],
    ["draft.drafts", "find", { kind: "refused", reason: "Comes earlier" }],
    ["draft", "find", { kind: "refused", reason: "Comes earlier" }],
    ["find.leads", "find", { kind: "refused", reason: "A stage cannot feed itself" }],
    ["find.leads", "drop", { kind: "refused", reason: "Already takes this" }],
    ["find", "drop", { kind: "refused", reason: "Already waits for it" }],
    ["find.gone", "draft", { kind: "refused", reason: "That output is gone" }],
  ])("judges %s into %s", (from, to, verdict) => {
    expect(judgeLink(pipeline(), link(from, to))).toEqual(verdict);
  });

  it("refuses text for a port that needs a table, or that is worked through row by row", () => {
    const definition = edited(add("agent"));
    const text = `new.${stageOf(definition, "new").artifact_defs[0]?.uid}`;
    expect(judgeLink(definition, link(text, "draft.draft-enriched"))).toMatchObject({
      reason: "Needs csv, not markdown",
    });
    expect(judgeLink(definition, link(text, "enrich.enrich-fresh")).kind).toBe("refused");
  });
});

describe("connect", () => {
  it("makes a port named after the output, or after its stage too when that name is taken", () => {
    const definition = edited(connect(link("find.leads", "draft")), connect(link("enrich.enriched", "draft")));
    expect(portsOf(definition, "draft")).toEqual({
      enriched: "review.enriched",
      leads: "find.leads",
      enrich_enriched: "enrich.enriched",
    });
  });

  it("changes nothing when the edge is refused", () => {
    const definition = pipeline();
    expect(connect(link("draft.drafts", "find"))(definition)).toBe(definition);
  });

  it("renames a port after its new source, with what refers to it", () => {
    const definition = edited(connect(link("find.leads", "enrich.enrich-fresh")));
    expect(portsOf(definition, "enrich")).toEqual({ leads: "find.leads" });
    expect(stageOf(definition, "enrich").for_each?.over).toBe("leads");
    expect(errorsIn(definition)).toEqual([]);
  });

  it("keeps the id of a port that an author's script reads", () => {
    const definition = edited(add("human"), connect(link("_form.customers", "new")));
    const passed = `new.${stageOf(definition, "new").artifact_inputs[0]?.uid}`;
    expect(portsOf(connect(link(passed, "drop.drop-leads"))(definition), "drop").leads).toBe("review_2.customers");
  });

  it("frees a field's id from a port that stops carrying the field", () => {
    const freed = edited(
      disconnect(link("find.leads", "drop.drop-leads")),
      connect(link("find.leads", "drop.drop-customers")),
    );
    expect(Object.keys(portsOf(freed, "drop"))).not.toContain("customers");
  });

  it("makes a stage wait for another when the edge starts at no output", () => {
    const waiting = edited(connect(link("find", "draft")));
    expect(stageOf(waiting, "draft").after).toEqual(["find"]);
    expect(disconnect(link("find", "draft"))(waiting)).toEqual(pipeline());
  });
});

describe("disconnect", () => {
  const added = edited(connect(link("find.leads", "draft")));
  const edge = link("find.leads", `draft.${stageOf(added, "draft").artifact_inputs[1]?.uid}`);

  it("removes a port that nothing uses", () => {
    expect(disconnect(edge)(added)).toEqual(pipeline());
  });

  it("keeps a port that the goal names", () => {
    const named = inSteps(
      editGoal("draft", () => "Write to {{leads}}."),
      disconnect(edge),
    )(added);
    expect(portsOf(named, "draft").leads).toBe("");
  });

  it.each([
    ["review.review-enriched", "draft.draft-enriched"],
    ["enrich.enriched", "review.review-enriched"],
    ["drop.fresh", "enrich.enrich-fresh"],
    ["find.leads", "drop.drop-leads"],
  ])("keeps the port of %s into %s, and a drop on its stage fills it again", (from, to) => {
    const cut = edited(disconnect(link(from, to)));
    expect(errorsIn(cut).join()).toContain("not connected");
    expect(connect(link(from, to.replace(/\..*/, "")))(cut)).toEqual(pipeline());
  });

  it("moves an edge's end to another stage, unless that is refused", () => {
    const moved = reconnect(edge, { stage: "enrich" })(added);
    expect([portsOf(moved, "draft").leads, portsOf(moved, "enrich").leads]).toEqual([undefined, "find.leads"]);
    expect(reconnect(edge, { stage: "drop" })(added)).toBe(added);
  });
});
