import { clsx } from "clsx";
import { memo, type ReactNode } from "react";
import { idAsWords } from "../../../shared/app/ids.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { nameStage } from "../../../shared/change/gestures/stages.ts";
import { renameStage } from "../../../shared/change/rename.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { TestStageButton } from "../trial/start/test-stage-button.tsx";
import { IdInput, QUIET_BOX } from "./controls/name-input.tsx";
import { TextInput } from "./controls/text-input.tsx";
import { Spot } from "./layout/spot.tsx";
import { useEdit } from "./use-edit.ts";

export const StageHeader = memo(function StageHeader({ stage }: { stage: Stage }): ReactNode {
  const stages = useDraft(({ structure }) => structure.stages);
  const saved = useDraft(({ base }) => base);
  const edit = useEdit();
  return (
    <Spot name="name" also={["id", ""]}>
      <div className="flex h-7.5 items-center gap-1">
        <StageIcon kind={stage.stage_type} tool={dataToolOf(stage)?.name} />
        <div className="flex min-w-0 flex-1 items-baseline">
          <TextInput
            bare
            aria-label="Stage name"
            value={stage.name ?? idAsWords(stage.id)}
            placeholder={idAsWords(stage.id)}
            onChange={(name) => edit(nameStage(stage.uid, name, saved))}
            className={clsx(QUIET_BOX, "max-w-4/5 shrink-0 font-semibold text-md")}
          />
          <IdInput
            bare
            aria-label="Stage id"
            value={stage.id}
            taken={stages.map(({ id }) => id)}
            onChange={(id) => edit((definition) => renameStage(definition, stage.uid, id))}
            className={clsx(QUIET_BOX, "text-muted text-xs")}
          />
        </div>
        <TestStageButton uid={stage.uid} />
      </div>
    </Spot>
  );
});
