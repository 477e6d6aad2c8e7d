import fc from "fast-check";
import { expect, test } from "vitest";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { sourcesOf } from "../../../shared/app/stage.ts";
import { structuralDamage } from "../../../shared/app/validation/identity.ts";
import { UNPLUGGED } from "../../../shared/change/gestures/disconnect.ts";
import { outletOf } from "../../../shared/change/gestures/link.ts";
import { randomGesture } from "../../../shared/change/testing/random-gesture.ts";
import { editGoal, goalOf, sampleApp } from "../../../shared/change/testing/sample-app.ts";
import type { Gesture } from "../../../shared/change/update.ts";
import { routesOf } from "../../../shared/kinds/registry.ts";
import { browserStorage, DraftWorld, type Fate, outboxIn, type Tab } from "./testing/draft-world.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 25) };

type Event =
  | { kind: "edit"; tab: number; gesture: Gesture }
  | { kind: "undo" | "redo" | "reopen"; tab: number }
  | { kind: "deliver"; index: number; fate: Fate };

const tab = fc.nat(2);
const fate = fc.constantFrom<Fate>("arrives", "arrives", "arrives", "arrives", "request lost", "reply lost");

function stories(gesture: fc.Arbitrary<Gesture>, ...others: ("undo" | "redo" | "reopen")[]): fc.Arbitrary<Event[]> {
  const event = fc.oneof(
    { weight: 4, arbitrary: fc.record({ kind: fc.constant("edit"), tab, gesture }) },
    { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom(...others), tab }) },
    { weight: 7, arbitrary: fc.record({ kind: fc.constant("deliver"), index: fc.nat(8), fate }) },
  );
  return fc.array(event, { maxLength: 120, size: "max" });
}

/** Three tabs, two of them in one browser. Returns the draft that they all end up with. */
async function play(events: Event[], check: (view: AppDefinition) => void = () => {}): Promise<AppDefinition> {
  const world = new DraftWorld(sampleApp());
  const shared = browserStorage();
  const storages = [shared, shared, browserStorage()];
  const tabs: Tab[] = [];
  for (const storage of storages) tabs.push(await world.open(storage));
  for (const event of events) {
    const acting = "tab" in event ? tabs[event.tab] : undefined;
    if (event.kind === "deliver") await world.deliver(event.index, event.fate);
    else if (event.kind === "edit") acting?.actions.edit(event.gesture, { coalesce: "fuzz" });
    else if (event.kind !== "reopen") acting?.actions[event.kind]();
    else if (acting) {
      world.close(acting);
      tabs[event.tab] = await world.open(storages[event.tab]);
    }
    for (const { actions } of tabs) check(actions.current());
  }
  await world.settle();
  for (const { store } of tabs) {
    expect(store.getState().sync).toBe("saved");
    expect(store.getState().definition).toEqual(world.definition);
  }
  expect(storages.flatMap((storage) => outboxIn(storage).all())).toEqual([]);
  return world.definition;
}

function expectSound(definition: AppDefinition): void {
  const { byId } = graphOf(definition);
  const awaitable = definition.stages.flatMap((stage) => [
    stage.id,
    ...routesOf(stage).map(({ id }) => `${stage.id}.${id}`),
  ]);
  const dangling = definition.stages.flatMap(({ artifact_inputs, after = [], for_each, repeat }) => [
    ...artifact_inputs.flatMap(sourcesOf).filter((from) => from !== UNPLUGGED && !outletOf(definition, from)),
    ...after.filter((entry) => !awaitable.includes(entry)),
    ...[repeat?.from, for_each?.through].filter((id) => id !== undefined && !byId.has(id)),
    ...(for_each && !artifact_inputs.some(({ id }) => id === for_each.over) ? [for_each] : []),
  ]);
  expect([...structuralDamage(definition), ...dangling]).toEqual([]);
}

test("editors on a network that delays, reorders and loses messages converge on a sound graph", async () => {
  const property = fc.asyncProperty(stories(randomGesture, "undo", "redo", "reopen"), async (events) => {
    expectSound(await play(events, expectSound));
  });
  await fc.assert(property, RUNS);
});

test("every character typed into one goal ends up there exactly once, through lost replies and closed tabs", async () => {
  const typing = fc
    .nat(60)
    .map((position): Gesture => editGoal("find", (goal) => `${goal.slice(0, position)}?${goal.slice(position)}`));
  const property = fc.asyncProperty(stories(typing, "reopen"), async (events) => {
    const typed: string[] = [];
    const distinct = events.map((event): Event => {
      if (event.kind !== "edit") return event;
      const character = String.fromCodePoint(0x4e00 + typed.length);
      typed.push(character);
      return {
        ...event,
        gesture: (draft) => editGoal("find", (goal) => goal.replace("?", character))(event.gesture(draft)),
      };
    });
    const goal = goalOf(await play(distinct), "find");
    expect([...goal].filter((character) => typed.includes(character)).sort()).toEqual(typed);
    expect(goal.replace(/\p{Script=Han}/gu, "")).toBe(goalOf(sampleApp(), "find"));
  });
  await fc.assert(property, RUNS);
});
