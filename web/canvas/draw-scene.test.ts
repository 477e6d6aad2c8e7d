import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { validate } from "../../shared/app/validate.ts";
import { connect } from "../../shared/change/gestures/connect.ts";
import { edited, link, pipeline } from "../../shared/change/gestures/testing/pipeline.ts";
import { randomEditing } from "../../shared/change/testing/random-editing.ts";
import { editGoal, sampleApp } from "../../shared/change/testing/sample-app.ts";
import type { StageLog } from "../../shared/run/run.ts";
import { EMPTY_RUN_VIEW, type RunView } from "../../shared/run/run-view.ts";
import { NO_USAGE } from "../../shared/run/usage.ts";
import { drawScene, reuseRecords } from "./draw-scene.ts";
import type { Card, Scene } from "./scene.ts";
import { edgePath } from "./wire-edge.tsx";

function runOf(logs: Record<string, Partial<StageLog>>): RunView {
  const stages = Object.entries(logs).map(([stage_id, log]) => {
    const blank = { goal_expanded: null, started_at: null, error: null, items: null, pinned: false, usage: NO_USAGE };
    const artifacts = [{ id: "a", stage_id, def_id: "leads", format: "csv", size: 1, name: "leads.csv", rows: 30 }];
    return [
      stage_id,
      {
        log: { stage_id, status: "completed", duration_ms: 21_000, ...blank, ...log },
        trace: [],
        writing: {},
        artifacts,
      },
    ];
  });
  return { ...EMPTY_RUN_VIEW, status: "running", stages: Object.fromEntries(stages) };
}

function cardOf({ nodes }: Scene, uid: string): Card | undefined {
  return nodes.filter((node) => node.type === "card").find(({ id }) => id === uid)?.data;
}

/** The ids of the records that React Flow would draw again. */
function redrawn(before: Scene, after: Scene): string[] {
  const records = [...reuseRecords(before.nodes, after.nodes), ...reuseRecords(before.edges, after.edges)];
  const old = new Set<object>([...before.nodes, ...before.edges]);
  return records.filter((record) => !old.has(record)).map(({ id }) => id);
}

describe("redrawing", () => {
  it("keeps a keystroke to its own card", () => {
    const typed = edited(editGoal("enrich", (goal) => `X${goal}`));
    expect(redrawn(drawScene(pipeline(), {}), drawScene(typed, {}))).toEqual(["enrich"]);
  });

  it("does not so much as draw the other cards and the edges for a keystroke, even one that rewords a problem", () => {
    const typing = (name: string): AppDefinition => editGoal("enrich", () => `{{${name}}}`)(app);
    const app = pipeline();
    const before = drawScene(typing("wron"), { problems: validate(typing("wron")) });
    const after = drawScene(typing("wrong"), { problems: validate(typing("wrong")) }, before);
    expect(
      after.nodes.filter((node) => node.type === "card" && !before.nodes.includes(node)).map(({ id }) => id),
    ).toEqual(["enrich"]);
    expect(after.edges).toBe(before.edges);
  });

  it("gives the scene that drawing afresh gives, whatever was edited", () => {
    const property = fc.property(fc.constantFrom(pipeline(), sampleApp()), randomEditing, (start, gestures) => {
      gestures.reduce(
        (before, gesture) => {
          const definition = gesture(before.definition);
          const marks = { problems: validate(definition) };
          const after = drawScene(definition, marks, before);
          expect(after).toEqual(drawScene(definition, marks));
          return after;
        },
        drawScene(start, { problems: validate(start) }),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("keeps a run event to its own card", () => {
    const at = (completed: number): Scene => {
      const items = { total: 28, available: 28, completed, failed: 0 };
      return drawScene(pipeline(), { run: runOf({ find: {}, drop: {}, enrich: { status: "running", items } }) });
    };
    expect(redrawn(at(3), at(4))).toEqual(["enrich"]);
    expect(redrawn(at(4), at(4))).toEqual([]);
  });
});

it.each([
  [{}, "21 s"],
  [{ items: { total: 28, available: 28, completed: 28, failed: 0 } }, "28 / 28"],
  [{ status: "waiting" }, "you"],
  [{ status: "failed" }, "failed"],
  [{ status: "reused" }, "reused"],
  [{ status: "reused", pinned: true }, "pinned"],
  [{ status: "pending" }, "not started"],
] as const)("labels a stage whose log says %j", (log, label) => {
  expect(cardOf(drawScene(pipeline(), { run: runOf({ find: log }) }), "find")?.run?.label).toBe(label);
});

it("counts the rows on an edge, and greys the edges that the run has not reached", () => {
  const { edges } = drawScene(pipeline(), { run: runOf({ find: {}, drop: { status: "running" } }) });
  expect(edges.find(({ id }) => id === "drop:drop-leads")?.data).toMatchObject({ rows: 30, state: "plain" });
  expect(edges.find(({ target }) => target === "enrich")?.data.state).toBe("unreached");
});

it("marks a problem on its card and its edge", () => {
  const definition = edited(connect(link("find.leads", "draft.draft-enriched")));
  const scene = drawScene(definition, { problems: validate(definition) });
  expect(cardOf(scene, "draft")?.problems?.severity).toBe("error");
  expect(scene.edges.filter(({ data }) => data.state === "faulty").map(({ id }) => id)).toEqual([
    "draft:draft-enriched",
  ]);
});

it("routes a backward edge between its cards, or below both when they are level", () => {
  const clearance = { source: { above: 125, below: 18 }, target: { above: 99, below: 44 } };
  const laneFor = (targetY: number): number =>
    edgePath({ sourceX: 800, sourceY: 200, targetX: 100, targetY }, clearance).middle.y;
  expect(laneFor(517)).toBe(318);
  expect(laneFor(200)).toBeGreaterThan(244);
});
