import fc from "fast-check";
import { expect, test } from "vitest";
import { type Change, DEATH_LIMIT, decide, type KernelEvent, type StageProgress, type Wait } from "./decide.ts";
import { parsePath, pathOf } from "./path.ts";

const waitFor = (...subjects: string[]): Wait => ({ subjects, wakeAt: null, keepsPlace: false, inDoubt: false });

function newRun() {
  const stages = new Map<string, StageProgress>([["each", { status: "pending", produced: [], deaths: 0 }]]);
  const state = { answeredFields: [], stages, waits: new Map<string, Wait>(), signals: new Set<string>() };
  function apply(change: Change) {
    if (change.type === "stage") stages.set(change.id, { ...stages.get(change.id), ...change.patch } as StageProgress);
    else if (change.type === "signal") state.signals[change.isKept ? "add" : "delete"](change.subject);
    else if (change.wait) state.waits.set(change.path, change.wait);
    else state.waits.delete(change.path);
  }
  function send(event: KernelEvent) {
    const before = structuredClone(state);
    const changes = decide(state, event);
    expect(state).toEqual(before);
    changes.forEach(apply);
    return changes;
  }
  return { state, send, status: () => stages.get("each")?.status };
}

test("a path gives back its stage and item", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z][a-z0-9_]*$/), fc.integer({ min: -1, max: 1e6 }), (stageId, item) => {
      expect(parsePath(pathOf(stageId, item))).toEqual({ stagePath: stageId, item });
    }),
    { seed: 1 },
  );
});

test("however signals and suspensions interleave, exactly the unanswered items wait, and no answer is slept on", () => {
  const steps = ["end", ...[0, 1, 2, 3].flatMap((item) => [`suspend ${item}`, `answer ${item}`])];
  fc.assert(
    fc.property(fc.shuffledSubarray(steps), (order) => {
      const { state, send, status } = newRun();
      const [suspended, answered] = [new Set<number>(), new Set<number>()];
      send({ type: "started", id: "each" });
      for (const step of order.includes("end") ? order : [...order, "end"]) {
        const item = Number(step.split(" ")[1]);
        if (step === "end") {
          const paths = [...suspended].map((each) => pathOf("each", each));
          send({ type: "ended", id: "each", end: { status: "waiting", paths } });
        } else if (step.startsWith("answer")) {
          answered.add(item);
          send({ type: "signal", subject: `gate${item}` });
        } else if (status() === "running") {
          suspended.add(item);
          send({ type: "suspended", path: pathOf("each", item), wait: waitFor(`gate${item}`) });
        }
      }
      const unanswered = [...suspended].filter((item) => !answered.has(item));
      expect([...state.waits.keys()]).toEqual(unanswered.map((item) => `each#${item}`));
      expect(status()).toBe(unanswered.length === suspended.size ? "waiting" : "pending");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a time wakes only the waits that it has reached", () => {
  const { state, send, status } = newRun();
  for (const item of [1, 2])
    send({ type: "suspended", path: `each#${item}`, wait: { ...waitFor(), wakeAt: item * 10 } });
  send({ type: "ended", id: "each", end: { status: "waiting", paths: ["each#1", "each#2"] } });
  expect(send({ type: "time", now: 9 })).toEqual([]);
  send({ type: "time", now: 10 });
  expect([status(), ...state.waits.keys()]).toEqual(["pending", "each#2"]);
});

test("a stage fails at its third loss in a row, and leaves no wait behind", () => {
  const { state, send, status } = newRun();
  send({ type: "suspended", path: "each#0", wait: waitFor("gate") });
  const statuses = Array.from({ length: DEATH_LIMIT }, () => send({ type: "lost", id: "each" }) && status());
  expect([statuses, state.waits.size]).toEqual([["pending", "pending", "failed"], 0]);
});
