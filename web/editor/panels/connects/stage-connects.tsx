import type { ReactNode } from "react";
import type { Stage } from "../../../../shared/app/stage.ts";
import { connectsOf } from "../../../../shared/app/stage-skills.ts";
import { sameJson } from "../../../../shared/json.ts";
import { toolCallOf } from "../../../../shared/kinds/registry.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { ToolChoices } from "../skills/tool-choices.tsx";
import { useStageTools } from "../skills/use-stage-tools.ts";
import { ConnectsBlock } from "./connects-block.tsx";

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
