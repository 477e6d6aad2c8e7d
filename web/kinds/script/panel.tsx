import { Maximize2, Minimize2 } from "lucide-react";
import { lazy, type ReactNode, useState } from "react";
import type { ScriptLanguage, StageOf } from "../../../shared/app/stage.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { StageSkills } from "../../editor/panels/stage-skills.tsx";
import { StageTables } from "../../editor/panels/stage-tables.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { Select } from "../../ui/select.tsx";

const ScriptBox = lazy(async () => ({ default: (await import("../../editor/code/script-box.tsx")).ScriptBox }));

const LANGUAGES: { value: ScriptLanguage; label: string }[] = [
  { value: "node", label: "JavaScript" },
  { value: "python", label: "Python" },
];

export function ScriptPanel({ stage }: { stage: StageOf<"script"> }): ReactNode {
  const change = useStageEdit(stage);
  const [isLarge, setLarge] = useState(false);
  const sizeButton = (
    <IconButton
      size="sm"
      icon={isLarge ? Minimize2 : Maximize2}
      label={isLarge ? "Shrink the editor" : "Enlarge the editor"}
      data-wide={isLarge || undefined}
      onClick={() => setLarge(!isLarge)}
      className="-my-1.5 -mr-1.25 align-middle"
    />
  );
  return (
    <>
      <Block>
        <Setting name="script_lang" label="Language">
          <Select value={stage.script_lang} options={LANGUAGES} onChange={(script_lang) => change({ script_lang })} />
        </Setting>
        <Setting name="script_code" label="Code" aside={sizeButton}>
          <ScriptBox
            stage={stage}
            value={stage.script_code}
            onChange={(script_code) => change({ script_code })}
            className={isLarge ? "h-[calc(100dvh-17rem)]" : "max-h-100 min-h-48"}
          />
        </Setting>
      </Block>
      <Takes stage={stage} />
      <Produces stage={stage} />
      <StageSkills stage={stage}>
        <StageTables stage={stage} />
      </StageSkills>
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}
