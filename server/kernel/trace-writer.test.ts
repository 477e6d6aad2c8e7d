import { expect, test } from "vitest";
import { Hold } from "../../e2e/scripted-model/hold.ts";
import { changeRun } from "./run-change.ts";
import { startRig } from "./testing/rig.ts";
import { agent, takes } from "./testing/stages.ts";
import { traceEvent } from "./trace-buffer.ts";
import { createTraceWriter } from "./trace-writer.ts";

const { runner, server, model } = await startRig();

test("one batch numbers each run's events in order, and leaves out a stale claim and a locked run", async () => {
  const hold = new Hold();
  model.script([{ text: [hold, "Done."] }]);
  const app = await runner.save([agent("left", takes()), agent("right", takes())]);
  const [free, locked] = [await runner.start(app), await runner.start(app)];
  await expect.poll(() => model.requests.length).toBe(4);

  const write = createTraceWriter(server.db);
  const print = (run_id: string, stage_id: string, claim: number, ...texts: string[]) =>
    write({ run_id, stage_id, claim, events: texts.map((text) => traceEvent(stage_id, -1, { kind: "print", text })) });
  const stored = await changeRun(server.db, locked.id, () =>
    Promise.all([
      print(free.id, "left", 1, "one", "two \0"),
      print(locked.id, "left", 1, "locked"),
      print(free.id, "left", 0, "stale"),
      print(free.id, "right", 1, "three"),
    ]),
  );
  hold.release();

  expect(stored).toEqual([true, false, false, true]);
  const traces = await Promise.all([runner.trace(free), runner.trace(locked)]);
  expect(traces.map((trace) => trace.flatMap((line) => (line.kind === "print" ? line.text : [])))).toEqual([
    ["one", "two \0", "three"],
    [],
  ]);
});
