import type { Stage } from "../../../../shared/app/stage.ts";
import { toolsOf } from "../../../../shared/app/stage-skills.ts";
import { sameJson } from "../../../../shared/json.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { useStageEdit } from "../use-edit.ts";
import { useSkills } from "./use-skills.ts";

interface StageTools {
  names: Record<"skills" | "connects", string[]>;
  allowed: string[];
  allow(name: string, isAllowed: boolean): void;
  /** Changes the stage's skills or connects. A tool that was ticked off stays so. */
  choose(lists: Pick<Stage, "skills"> | Pick<Stage, "connects">): void;
}

export function useStageTools(stage: Stage): StageTools {
  const definition = useDraft((state) => state.structure);
  const change = useStageEdit(stage);
  const skills = useSkills();
  const offeredTo = (subject: Stage, among = skills): string[] => [
    ...new Set(toolsOf(definition, { ...subject, tools: undefined }, among).map(({ name }) => name)),
  ];
  const offered = offeredTo(stage);
  const allowed = stage.tools ?? offered;
  const all = [...new Set([...offered, ...allowed])];
  const connects = offeredTo(
    stage,
    skills.filter(({ connect }) => connect),
  );
  const narrowed = (tools: string[], from: string[]): string[] | undefined =>
    sameJson(tools, from) ? undefined : tools;
  return {
    names: { connects, skills: all.filter((name) => !connects.includes(name)) },
    allowed,
    allow(name, isAllowed): void {
      change({
        tools: narrowed(
          all.filter((other) => (other === name ? isAllowed : allowed.includes(other))),
          offered,
        ),
      });
    },
    choose(lists): void {
      const next = offeredTo({ ...stage, ...lists });
      change({
        ...lists,
        tools: narrowed(
          next.filter((name) => allowed.includes(name) || !offered.includes(name)),
          next,
        ),
      });
    },
  };
}
