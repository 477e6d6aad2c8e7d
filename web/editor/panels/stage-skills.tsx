import type { ReactNode } from "react";
import type { Stage } from "../../../shared/app/stage.ts";
import { connectsOf, skillIdsOf, toolsOf } from "../../../shared/app/stage-skills.ts";
import { sameJson } from "../../../shared/json.ts";
import { appToolsOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Switch } from "../../ui/switch.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { Block } from "./layout/block.tsx";
import { ConnectsBlock, SkillsBlock, useSkills } from "./skill-blocks.tsx";
import { useStageEdit } from "./use-edit.ts";

/** `children` are further ways out, which the switch for approval covers too. */
export function StageSkills({ stage, children }: { stage: Stage; children?: ReactNode }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const { names, choose } = useStageTools(stage);
  const all = [...names.skills, ...names.connects];
  const hasApps = appToolsOf(stage).length > 0;
  return (
    <>
      <SkillsBlock
        title="Skills"
        spot="skills"
        ids={skillIdsOf(definition, stage)}
        whenEmpty={
          connectsOf(definition, stage).length > 0 || hasApps
            ? "None."
            : "None, so it reaches nothing outside this run."
        }
        // A list that is the same as the App's is left out, so that the stage follows the App again.
        onChange={(skills) =>
          choose({ skills: sameJson(skills, definition.resources?.skills ?? []) ? undefined : skills })
        }
      >
        <ToolChoices stage={stage} of="skills" />
      </SkillsBlock>
      <StageConnects stage={stage} />
      {children}
      {(all.length > 0 || hasApps) && (
        <Block>
          <ApprovalSwitch stage={stage} />
          {(names.skills.length > 0 || all.includes("http_request")) && <IdempotentSwitch stage={stage} />}
        </Block>
      )}
    </>
  );
}

export function StageConnects({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const { choose } = useStageTools(stage);
  return (
    <ConnectsBlock
      title="Connects"
      spot="connects"
      refs={connectsOf(definition, stage)}
      whenEmpty="None. Add one to act as whoever runs this App."
      onChange={(refs) => choose({ connects: sameJson(refs, definition.resources?.connects ?? []) ? undefined : refs })}
    >
      {!toolCallOf(stage) && <ToolChoices stage={stage} of="connects" />}
    </ConnectsBlock>
  );
}

/** A box for each of the stage's tools that comes from a connect, or for each of the others. */
function ToolChoices({ stage, of }: { stage: Stage; of: "skills" | "connects" }): ReactNode {
  const { names, allowed, allow } = useStageTools(stage);
  const tools = useSkills().flatMap((skill) => skill.tools);
  const writing = new Set(
    tools.filter(({ declaredEffect = "read" }) => declaredEffect !== "read").map(({ name }) => name),
  );
  return (
    <div className="mt-1 flex flex-col gap-2 empty:hidden">
      {names[of].map((name) => (
        <Checkbox
          key={name}
          label={
            <span>
              May call <code className="text-sm">{name}</code>
              {writing.has(name) && <span className="text-muted text-sm"> (writes)</span>}
            </span>
          }
          checked={allowed.includes(name)}
          onChange={(isAllowed) => allow(name, isAllowed)}
        />
      ))}
    </div>
  );
}

export function ApprovalSwitch({ stage }: { stage: Stage }): ReactNode {
  const change = useStageEdit(stage);
  return (
    <Switch
      label="Ask before each write"
      hint="The runner sees the exact arguments, and approves or declines."
      checked={stage.approve_writes === true}
      onChange={(asks) => change({ approve_writes: asks || undefined })}
    />
  );
}

export function IdempotentSwitch({ stage }: { stage: Stage }): ReactNode {
  const change = useStageEdit(stage);
  return (
    <Switch
      label="Safe to send again"
      hint="Only if the service honours Idempotency-Key. Otherwise a person is asked when an answer is lost."
      checked={stage.idempotent === true}
      onChange={(idempotent) => change({ idempotent: idempotent || undefined })}
    />
  );
}

interface StageTools {
  names: Record<"skills" | "connects", string[]>;
  allowed: string[];
  allow(name: string, isAllowed: boolean): void;
  /** Changes the stage's skills or connects. A tool that was ticked off stays so. */
  choose(lists: Pick<Stage, "skills"> | Pick<Stage, "connects">): void;
}

function useStageTools(stage: Stage): StageTools {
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
