import fc from "fast-check";
import { expect, test } from "vitest";
import type { AppDefinition } from "../app/definition.ts";
import type { Stage } from "../app/stage.ts";
import { plan, type StageState } from "./plan.ts";

const stageSketch = fc.record({
  links: fc.array(fc.record({ pick: fc.nat(), kind: fc.constantFrom("required", "optional", "after") }), {
    maxLength: 3,
  }),
  end: fc.constantFrom("completed", "completed", "completed", "skipped", "failed"),
  on_error: fc.constantFrom("fail", "skip", "skip"),
});
const sketches = fc.array(stageSketch, { minLength: 1, maxLength: 12 });
type Sketch = typeof stageSketch extends fc.Arbitrary<infer T> ? T : never;
const choices = fc.infiniteStream(fc.nat());
const SEEDED = { seed: 20_270_315, numRuns: 400 };

/** Stage `i` depends only on lower numbers, and the stages are written in reverse, so order on paper is no help. */
function build(all: Sketch[]): AppDefinition {
  const stages = all.map(({ links, on_error }, index): Stage => {
    const sources = index === 0 ? [] : links.map(({ pick, kind }) => ({ kind, id: `s${pick % index}` }));
    return {
      uid: `u${index}`,
      id: `s${index}`,
      stage_type: "agent",
      goal: "",
      on_error,
      position: { x: 0, y: 0 },
      artifact_defs: [{ uid: `a${index}`, id: "out", format: "json" }],
      after: sources.filter(({ kind }) => kind === "after").map(({ id }) => id),
      artifact_inputs: sources
        .filter(({ kind }) => kind !== "after")
        .map(({ kind, id }, port) => ({
          uid: `p${index}_${port}`,
          id: `p${port}`,
          from: `${id}.out`,
          optional: kind === "optional",
        })),
    };
  });
  const form_position = { x: 0, y: 0 };
  return {
    format_version: 1,
    name: "",
    tags: [],
    input_schema: [],
    notes: [],
    form_position,
    stages: stages.toReversed(),
  };
}

function sourcesOf(stage: Stage): string[] {
  return [...stage.artifact_inputs.map(({ from }) => from.replace(".out", "")), ...(stage.after ?? [])];
}

/** Starts and ends stages in a random interleaving, as workers would. */
function simulate(all: Sketch[], random: Iterator<number>) {
  const definition = build(all);
  const states = new Map<string, StageState>();
  const started: { id: string; seen: Map<string, StageState> }[] = [];
  for (;;) {
    const next = plan(definition, states, []);
    for (const { id } of next.skipped) states.set(id, { status: "skipped", produced: [] });
    if (next.outcome) return { definition, states, started, outcome: next.outcome };
    const running = [...states].filter(([, { status }]) => status === "running").map(([id]) => id);
    const movable = [...next.ready, ...running];
    expect(movable, "an unfinished run always has something to do").not.toEqual([]);
    const id = movable[random.next().value % movable.length] ?? "";
    if (next.ready.includes(id)) started.push({ id, seen: new Map(states) });
    const status = next.ready.includes(id) ? "running" : (all[Number(id.slice(1))]?.end ?? "completed");
    states.set(id, { status, produced: status === "completed" ? ["out"] : [] });
  }
}

test("a stage starts once, after all its sources have ended, and with every required port", () => {
  const property = fc.property(sketches, choices, (all, random) => {
    const { definition, started } = simulate(all, random);
    expect(new Set(started.map(({ id }) => id)).size).toBe(started.length);
    for (const stage of definition.stages) {
      const seen = started.find(({ id }) => id === stage.id)?.seen;
      if (!seen) continue;
      for (const source of sourcesOf(stage))
        expect(["completed", "skipped", "failed"]).toContain(seen.get(source)?.status);
      for (const { from } of stage.artifact_inputs.filter(({ optional }) => !optional)) {
        expect(seen.get(from.replace(".out", ""))?.status).toBe("completed");
      }
    }
  });
  fc.assert(property, SEEDED);
});

test("the result is that of running the stages one by one, whatever the interleaving", () => {
  const property = fc.property(sketches, choices, (all, random) => {
    const { definition, states, outcome } = simulate(all, random);
    const expected = new Map<string, string>();
    for (const [index, stage] of definition.stages.toReversed().entries()) {
      const supplied = stage.artifact_inputs.every(
        ({ from, optional }) => optional || expected.get(from.replace(".out", "")) === "completed",
      );
      expected.set(stage.id, supplied ? (all[index]?.end ?? "") : "skipped");
    }
    const fatal = definition.stages.filter(({ id, on_error }) => expected.get(id) === "failed" && on_error === "fail");
    if (outcome.status === "failed") expect(fatal.map(({ id }) => id)).toContain(outcome.stage);
    else expect([fatal, new Map([...states].map(([id, { status }]) => [id, status]))]).toEqual([[], expected]);
  });
  fc.assert(property, SEEDED);
});

test("reused stages never start, and planning changes none of its input", () => {
  const property = fc.property(sketches, fc.uniqueArray(fc.nat(11)), (all, reused) => {
    const states = new Map<string, StageState>(
      reused.map((index) => [`s${index}`, { status: "reused", produced: ["out"] }]),
    );
    const before = structuredClone(states);
    const { ready, skipped } = plan(build(all), states, []);
    expect([...ready, ...skipped.map(({ id }) => id)].filter((id) => states.has(id))).toEqual([]);
    expect(states).toEqual(before);
  });
  fc.assert(property, SEEDED);
});
