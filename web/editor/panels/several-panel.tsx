import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { EDIT_COMMANDS } from "../commands/edit-commands.ts";
import { useEditor } from "../use-editor.ts";
import { Block } from "./layout/block.tsx";
import { PanelFrame, PanelTitle } from "./layout/panel-frame.tsx";

const COMMANDS = [EDIT_COMMANDS.copy, EDIT_COMMANDS.duplicate, EDIT_COMMANDS.delete];

export function SeveralPanel({ stages }: { stages: Stage[] }): ReactNode {
  const editor = useEditor();
  const icon = <Layers size={16} className="mx-1.25 text-muted" />;
  return (
    <PanelFrame header={<PanelTitle icon={icon}>{formatCount(stages.length, "stage")} selected</PanelTitle>}>
      <Block>
        <div className="flex gap-2">
          {COMMANDS.map(({ label, icon: commandIcon, run }) => (
            <Button key={label} icon={commandIcon} className="flex-1" onClick={() => run(editor)}>
              {label}
            </Button>
          ))}
        </div>
      </Block>
      <ul className="p-2">
        {stages.map((stage) => (
          <li key={stage.uid}>
            <button
              type="button"
              onClick={() => editor.select([stage.uid])}
              className="flex h-8 w-full items-center gap-2 rounded-md px-2 hover:bg-fill"
            >
              <StageIcon kind={stage.stage_type} size="sm" />
              <span className="truncate">{stageName(stage)}</span>
            </button>
          </li>
        ))}
      </ul>
    </PanelFrame>
  );
}
