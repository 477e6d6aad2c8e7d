import { reviewOf } from "../kinds/registry.ts";
import { normalName } from "../team/directory.ts";
import type { AppDefinition } from "./definition.ts";
import type { Stage } from "./stage.ts";

/** The addresses and group ids that a stage names, once each and in lower case. */
export function peopleNamedBy(stage: Stage): string[] {
  const { reviewers = [], pass_on_to = [] } = reviewOf(stage) ?? {};
  return [...new Set([...reviewers, ...pass_on_to].map(normalName))];
}

/** The same for a whole App. `isGroupId` tells the two apart. */
export function peopleNamedIn(definition: AppDefinition): string[] {
  return [...new Set(definition.stages.flatMap(peopleNamedBy))];
}

/**
 * `replacements` goes from a name as it is listed to the names that take its place. Replacing all of a stage's
 * reviewers with none leaves its review to the runner, so only an author may choose that.
 */
export function replacePeopleOf(stage: Stage, replacements: ReadonlyMap<string, readonly string[]>): Stage {
  const review = reviewOf(stage);
  if (!review || !peopleNamedBy(stage).some((name) => replacements.has(name))) return stage;
  const replace = (names: string[] = []): string[] => [
    ...new Set(names.flatMap((name) => replacements.get(normalName(name)) ?? name)),
  ];
  const { reviewers, pass_on_to, pass_on_after_ms, ...rest } = review;
  const [first, next] = [replace(reviewers), replace(pass_on_to)];
  return {
    ...rest,
    ...(first.length > 0 && { reviewers: first }),
    ...(next.length > 0 && { pass_on_to: next }),
    ...(pass_on_after_ms !== undefined && (next.length > 0 || !pass_on_to?.length) && { pass_on_after_ms }),
  };
}
