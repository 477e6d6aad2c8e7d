import fc from "fast-check";
import { expect, test } from "vitest";
import type { AppDefinition } from "../app/definition.ts";
import { isError, validate } from "../app/validate.ts";
import { structuralDamage } from "../app/validation/identity.ts";
import { completeChoice, sortOut, takenPart, withChosen } from "./choose-changes.ts";
import { diffDefinitions } from "./diff.ts";
import { mergeDefinitions } from "./merge.ts";
import { spotOf } from "./merge-valid.ts";
import { renameStage } from "./rename.ts";
import { randomGesture } from "./testing/random-gesture.ts";
import { sampleApp, setStage, stageOf } from "./testing/sample-app.ts";

const SAMPLE = sampleApp();
const edited = fc
  .array(randomGesture, { minLength: 1, maxLength: 5 })
  .map((gestures) => gestures.reduce((app, gesture) => gesture(app), SAMPLE));
const pathsOf = (before: AppDefinition, after: AppDefinition): string[] =>
  diffDefinitions(before, after).map(({ path }) => path);
const errorsOf = (app: AppDefinition): string[] => validate(app).filter(isError).map(spotOf);

test("a rename can be left out of an edit that followed it, and the other way round", () => {
  const after = setStage("find", { retries: 2 })(renameStage(SAMPLE, "find", "search"));
  const only = (path: string) => withChosen({ before: SAMPLE, after }, new Set([path])) ?? SAMPLE;
  expect(stageOf(only("stages.search.retries"), "find")).toMatchObject({ id: "find", retries: 2 });
  expect(only("stages.search.id")).toEqual(renameStage(SAMPLE, "find", "search"));
});

test("any choice can be completed either way, and then holds just what was chosen", async () => {
  const choices = fc.asyncProperty(edited, fc.nat(), fc.constantFrom("add", "drop"), async (after, bits, way) => {
    const offer = { before: SAMPLE, after };
    const picked = new Set(pathsOf(SAMPLE, after).filter((_, index) => (bits >> index) & 1));
    const chosen = await completeChoice(offer, picked, way);
    const [fewer, more] = way === "add" ? [picked, chosen] : [chosen, picked];
    expect([...fewer].filter((path) => !more.has(path))).toEqual([]);
    const result = withChosen(offer, chosen);
    expect(result && structuralDamage(result)).toEqual([]);
    expect(pathsOf(SAMPLE, result ?? SAMPLE)).toHaveLength(
      pathsOf(SAMPLE, after).filter((path) => chosen.has(path)).length,
    );
  });
  await fc.assert(choices, { seed: 22, numRuns: 200 });
});

test("what a merge did not take is not merged away when its outcome comes back", async () => {
  const merges = fc.asyncProperty(edited, edited, async (upstream, after) => {
    const offer = { before: SAMPLE, after };
    const { definition: merged, clashes } = mergeDefinitions(SAMPLE, upstream, after);
    // A merge that breaks what worked on both sides is never saved.
    const known = [...errorsOf(upstream), ...errorsOf(after)];
    fc.pre(errorsOf(merged).every((error) => known.includes(error)));
    const { left } = sortOut(offer, merged);
    if (clashes.length === 0) expect(left.filter(({ kind }) => kind !== "reordered")).toEqual([]);
    const pulled = mergeDefinitions(await takenPart(offer, merged), after, merged).definition;
    expect(sortOut(offer, pulled).left.map(({ path }) => path)).toEqual([]);
  });
  await fc.assert(merges, { seed: 22, numRuns: 300 });
});
