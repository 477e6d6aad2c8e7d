import { toolCallOf } from "../kinds/registry.ts";
import type { SkillDescription } from "./capabilities.ts";
import { refersTo, spellOut } from "./connect-ref.ts";
import type { AppDefinition } from "./definition.ts";

/** The connects that an App names or whose tools its tool stages call, and whether `installed` has each. */
export function neededConnects(
  { resources, stages }: AppDefinition,
  installed: readonly SkillDescription[],
): { id: string; known: boolean }[] {
  const called = new Set(stages.flatMap((stage) => toolCallOf(stage)?.tool ?? []));
  const refs = [
    ...(resources?.connects ?? []),
    ...stages.flatMap((stage) => stage.connects ?? []),
    ...installed.flatMap(({ connect, tools }) =>
      connect?.permission && tools.some(({ name }) => called.has(name)) ? connect.provider : [],
    ),
  ];
  const known = new Map(
    refs.map((ref) => [spellOut(ref).id, installed.some(({ connect }) => connect && refersTo(ref, connect))]),
  );
  return [...known].map(([id, isKnown]) => ({ id, known: isKnown }));
}
