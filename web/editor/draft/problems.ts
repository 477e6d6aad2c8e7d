import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { sameJson } from "../../../shared/json.ts";

/** A problem that is still there is the same object, and so is the list if all are. */
export function reuseProblems(previous: Problem[], next: Problem[]): Problem[] {
  const known = new Map(previous.map((problem) => [JSON.stringify(problem), problem]));
  const problems = next.map((problem) => known.get(JSON.stringify(problem)) ?? problem);
  const unchanged = problems.length === previous.length && problems.every((found, index) => found === previous[index]);
  return unchanged ? previous : problems;
}

export function differOnlyInLayout(a: AppDefinition, b: AppDefinition): boolean {
  const sameUnplaced = (parts: object[], others: object[]): boolean =>
    parts.length === others.length &&
    parts.every(
      (part, index) => part === others[index] || sameJson({ ...part, position: 0 }, { ...others[index], position: 0 }),
    );
  const unplaced = { stages: 0, notes: 0, form_position: 0 };
  return (
    sameUnplaced(a.stages, b.stages) &&
    sameUnplaced(a.notes, b.notes) &&
    sameJson({ ...a, ...unplaced }, { ...b, ...unplaced })
  );
}
