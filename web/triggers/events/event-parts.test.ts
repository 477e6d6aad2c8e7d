import { expect, test } from "vitest";
import { scopePaths } from "../../../shared/app/stage-scope.ts";
import type { Json } from "../../../shared/json.ts";
import { evaluateCondition } from "../../../shared/language/condition.ts";
import { renderValue } from "../../../shared/language/template.ts";
import { readRules } from "../../editor/panels/conditions/rules.ts";
import { canShow } from "../../editor/panels/conditions/subjects.ts";
import { filterSubjects, namesIn, nearestParts, templateOf, withRuleFor } from "./event-parts.ts";

const event = {
  headers: { "x-github-event": "issues" },
  body: { 'a "b" ]c.d': [-1.5, true], "{{x}}": "}}", this: null },
};
const scope = { values: { event } };
const parts = nearestParts({ path: ["event"], value: event }, 100);

test("whatever its names hold, a clicked value is the one that its template gives and its rule asks for", () => {
  for (const part of parts) expect(renderValue(templateOf(part), scope) ?? null, templateOf(part)).toEqual(part.value);
  const when = parts.reduce((rules, part) => withRuleFor(rules, part) ?? rules, "");
  expect(when.split(" && ")).toHaveLength(5);
  expect(evaluateCondition(when, scope)).toEqual({ ok: true, value: true });
});

test("a rule narrows the whole of a condition that has alternatives", () => {
  const when = withRuleFor("event.a == 1 || event.b == 1", { path: ["event", "c"], value: 1 }) ?? "";
  expect(evaluateCondition(when, { values: { event: { a: 1, c: 2 } } })).toEqual({ ok: true, value: false });
});

test("a filter is shown as rules although the sample lacks what it names", () => {
  const when =
    'event.headers["x-github-event"] == "issues" && event.body.issue.number > 3 && event.body.draft == false';
  for (const sample of [{}, event]) {
    const subjects = filterSubjects(namesIn(sample), when);
    expect(readRules(when)?.rules.map((rule) => canShow(rule, subjects))).toEqual([true, true, true]);
    expect(new Set(subjects.map(({ label }) => label)).size).toBe(subjects.length);
  }
});

test("a wide and deep event offers a bounded number of names, the nearest first", () => {
  const deep = Array.from({ length: 5000 }).reduce<Json>((inner) => ({ inner }), 1);
  const wide = Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`k${at}`, at]));
  const paths = scopePaths(namesIn({ deep, wide, last: 1 })).map(({ path }) => path.join("."));
  expect(paths.length).toBeLessThan(1000);
  expect(paths).toContain("event.last");
});
