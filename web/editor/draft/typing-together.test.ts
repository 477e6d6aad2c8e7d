import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { applyStrokes, replacing } from "../../../shared/change/strokes.ts";
import { goalOf, sampleApp, setStage, stageOf } from "../../../shared/change/testing/sample-app.ts";
import type { Gesture } from "../../../shared/change/update.ts";
import { DraftWorld, type Fate, type Tab } from "./testing/draft-world.ts";
import { type Range, Typist } from "./typist.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 12) };
const [HEAD, WORD, TAIL] = ["A ", "ba", " fox"];

interface Text {
  read(app: AppDefinition): string;
  write(text: string): Gesture;
}

const GOAL: Text = { read: (app) => goalOf(app, "find"), write: (goal) => setStage("find", { goal }) };
const NAME: Text = { read: (app) => stageOf(app, "find").name ?? "", write: (name) => setStage("find", { name }) };
const WITHIN_A_SETTING: Text = {
  read: (app) => app.tags[0] ?? "",
  write: (tag) => (app) => ({ ...app, tags: [tag] }),
};

type Key = "a" | "b" | " " | "Backspace" | "Left" | "Right";

/** A person at a box. `run` is what they would have written alone, and their keys never leave it. */
class Person {
  run = "";
  selection: Range;
  readonly #tab: Tab;
  readonly #text: Text;
  readonly #typist: Typist;
  #shown: string;
  #place = 0;

  constructor(tab: Tab, text: Text, selection: Range) {
    [this.#tab, this.#text, this.selection] = [tab, text, selection];
    this.#typist = new Typist(tab.keystrokes);
    this.#shown = text.read(tab.actions.current());
  }

  press(key: Key): void {
    const { from, to } = this.selection;
    const step = key === "Left" || key === "Backspace" ? -1 : 1;
    const isLetter = key.length === 1;
    const place = this.#place + step;
    if (!isLetter && (place < 0 || place > this.run.length)) return;
    this.selection = { from: from + step, to: from + step };
    if (isLetter || key === "Backspace") {
      const strokes = isLetter ? replacing(from, to - from, key) : replacing(from - 1, 1, "");
      this.run = applyStrokes(this.run, isLetter ? replacing(this.#place, 0, key) : replacing(place, 1, ""));
      const before = this.#shown;
      this.#shown = applyStrokes(before, strokes);
      this.#typist.type({ before, after: this.#shown, strokes }, (text) =>
        this.#tab.actions.edit(this.#text.write(text), { coalesce: "box" }),
      );
      this.look(place);
    }
    this.#place = place;
  }

  look(place = this.#place): void {
    const wanted = this.#text.read(this.#tab.actions.current());
    this.selection = this.#typist.follow(this.#shown, wanted, this.selection).selection;
    this.#shown = wanted;
    const start = this.selection.from - place;
    expect(wanted.slice(start, start + this.run.length), "the run around the caret").toBe(this.run);
  }
}

type Event = "save" | { person: number; key: Key } | { index: number; fate: Fate };

const events = fc.array<Event>(
  fc.oneof(
    // Two letters, which the word also has, so that no text tells who typed what.
    fc.record({ person: fc.nat(5), key: fc.constantFrom<Key>("a", "b", "a", "b", " ", "Backspace", "Left", "Right") }),
    fc.record({
      index: fc.nat(6),
      fate: fc.constantFrom<Fate>("arrives", "arrives", "arrives", "arrives", "request lost", "reply lost"),
    }),
  ),
  { maxLength: 120, size: "max" },
);

async function seat(count: number, text: Text, selection: Range): Promise<[DraftWorld, Person[], Tab[]]> {
  const world = new DraftWorld(text.write(HEAD + WORD + TAIL)(sampleApp()), 200);
  const tabs: Tab[] = [];
  while (tabs.length < count) tabs.push(await world.open());
  return [world, tabs.map((tab) => new Person(tab, text, selection)), tabs];
}

async function play(world: DraftWorld, people: Person[], story: Event[]): Promise<void> {
  for (const event of story) {
    if (event === "save") world.save();
    else if ("key" in event) people[event.person % people.length]?.press(event.key);
    else await world.deliver(event.index, event.fate);
    for (const person of people) person.look();
  }
  await world.settle();
  for (const person of people) person.look();
}

function orders(runs: string[]): string[] {
  if (runs.length === 0) return [""];
  return runs.flatMap((run, index) => orders(runs.toSpliced(index, 1)).map((rest) => run + rest));
}

const AT_WORD = { from: HEAD.length, to: HEAD.length };
const ON_WORD = { from: HEAD.length, to: HEAD.length + WORD.length };

describe.each([
  ["a goal", GOAL],
  ["a name", NAME],
  ["a text within a setting", WITHIN_A_SETTING],
])("in %s, each person's run stays whole, with their caret in it,", (_, text) => {
  test.each([
    ["when all type at one spot", AT_WORD, WORD],
    ["when all replace one word", ON_WORD, ""],
  ])("%s", async (_title, selection, left) => {
    const property = fc.asyncProperty(fc.integer({ min: 2, max: 3 }), events, async (count, story) => {
      const [world, people, tabs] = await seat(count, text, selection);
      await play(world, people, [{ person: 0, key: "a" }, ...story]);
      const outcomes = orders(people.map(({ run }) => run)).map((runs) => HEAD + runs + left + TAIL);
      expect(outcomes).toContain(text.read(world.definition));
      for (const { actions } of tabs) expect(actions.current()).toEqual(world.definition);
    });
    await fc.assert(property, RUNS);
  });
});

test("a run stays whole across a save, which the others learn of by snapshot", async () => {
  const property = fc.asyncProperty(events, events, async (early, late) => {
    const [world, people] = await seat(2, GOAL, AT_WORD);
    await play(world, people, [...early, "save", ...late]);
    expect(orders(people.map(({ run }) => run)).map((runs) => HEAD + runs + WORD + TAIL)).toContain(
      GOAL.read(world.definition),
    );
  });
  await fc.assert(property, RUNS);
});

test("undo takes out one's own run, and no letter of another's", async () => {
  const property = fc.asyncProperty(events, async (story) => {
    const [world, people, [mine]] = await seat(2, GOAL, AT_WORD);
    await play(world, people, story);
    while (mine?.store.getState().canUndo) mine.actions.undo();
    await world.settle();
    expect(GOAL.read(world.definition)).toBe(HEAD + people[1]?.run + WORD + TAIL);
  });
  await fc.assert(property, RUNS);
});
