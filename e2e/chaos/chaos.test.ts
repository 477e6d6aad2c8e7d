import { expect, test } from "vitest";
import { runChaos } from "./chaos.ts";
import { faultsIn } from "./verdict.ts";
import { STEPS } from "./workload.ts";

test("under kills, cut connections and a crash of Postgres, no run is lost, and no finished step or write is repeated", async () => {
  expect(await runChaos({ seed: 1, runs: 20, kills: 2, restarts: 1, cuts: 1 })).toMatchObject({
    completed: 20,
    faults: [],
  });
}, 300_000);

test("the verdict notices a lost step, a finished step repeated, a write sent twice and a changed key", () => {
  const clean = STEPS.flat().map((step) => ({ step, key: step }));
  expect(faultsIn(clean)).toEqual([]);
  expect(faultsIn(clean.slice(1))).toEqual(["model0 never happened"]);
  expect(faultsIn([...clean, { step: "read" }])).toEqual(["read was repeated after it had finished"]);
  expect(faultsIn([...clean, { step: "called_back" }])).toEqual(["called_back was sent 2 times"]);
  expect(faultsIn([...clean, { step: "rerun" }, { step: "model0" }, { step: "agent_write" }])).toEqual([
    "agent_write was sent 2 times",
  ]);
  expect(faultsIn(clean.toSpliced(6, 0, { step: "item1", key: "other" }))).toEqual(["item1 changed its key"]);
});

test("the verdict notices a route that was not to be taken, an early timer and rounds that share a key", () => {
  const clean = STEPS.flat().map((step) => ({ step, key: step }));
  expect(faultsIn([...clean, { step: "right1" }])).toEqual(["right1 should not have happened"]);
  expect(faultsIn(clean.map((each) => ({ ...each, at: 1 })))).toEqual(["the timer fired after 0 ms"]);
  expect(faultsIn(clean.map(({ step }) => ({ step, key: step.replace(/round./, "") })))).toEqual([
    "two writes had the same key",
  ]);
});
