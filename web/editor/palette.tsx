import { useViewportStore } from "@xyflow/react";
import { Braces, ChevronDown, type LucideIcon, Table2, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import type { Position } from "../../shared/app/ids.ts";
import { CARD } from "../canvas/card-geometry.ts";
import { DATA_TOOL_ICONS, StageIcon } from "../kinds/stage-icon.tsx";
import { useAdditions } from "../triggers/starters.ts";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { Tooltip } from "../ui/tooltip.tsx";
import { nextStagePlacement } from "./commands/command.ts";
import { useEditorState } from "./editor-store.ts";
import { placeStage } from "./gestures/place-stage.ts";
import { usePaletteDrag } from "./gestures/use-palette-drag.ts";
import {
  CONVERT_CHOICES,
  KIND_CHOICES,
  OUTPUT_CHOICES,
  STORE_CHOICES,
  type StageChoice,
  TABLE_CHOICES,
} from "./stage-choices.ts";
import { useEditor } from "./use-editor.ts";

const BUTTON = "flex select-none items-center gap-1.25 rounded-md py-0.75 pr-1.75 pl-0.75 font-medium hover:bg-fill";

export function Palette(): ReactNode {
  return (
    <fieldset
      aria-label="Palette"
      data-palette
      className="floating pointer-events-auto flex min-w-0 flex-wrap justify-center self-center p-0.5"
    >
      <TriggerMenu />
      {KIND_CHOICES.map((choice) => (
        <PaletteButton key={choice.label} {...choice} />
      ))}
      <ToolMenu label="Table" icon={Table2} groups={[STORE_CHOICES, TABLE_CHOICES]} />
      <ToolMenu label="Convert" icon={Braces} groups={[CONVERT_CHOICES]} />
      {OUTPUT_CHOICES.map((choice) => (
        <PaletteButton key={choice.label} {...choice} />
      ))}
    </fieldset>
  );
}

function TriggerMenu(): ReactNode {
  const { select } = useEditor();
  const trigger = (
    <button type="button" className={BUTTON}>
      <StageIcon kind="form" icon={Zap} />
      Trigger
      <ChevronDown size={12} className="-mx-0.5 text-muted" />
    </button>
  );
  return <Menu align="start" trigger={trigger} items={useAdditions((id) => select([`trigger:${id}`]))} />;
}

function ToolMenu({ label, icon, groups }: { label: string; icon: LucideIcon; groups: StageChoice[][] }): ReactNode {
  const editor = useEditor();
  const itemOf = (choice: StageChoice): MenuItem => ({
    label: choice.label,
    icon: choice.tool && DATA_TOOL_ICONS[choice.tool],
    shortcut: choice.purpose,
    onSelect: () => placeStage(editor, choice, nextStagePlacement(editor)),
  });
  const items = groups.flatMap((choices): MenuItem[] => ["separator", ...choices.map(itemOf)]).slice(1);
  const trigger = (
    <button type="button" className={BUTTON}>
      <StageIcon kind="tool" icon={icon} />
      {label}
      <ChevronDown size={12} className="-mx-0.5 text-muted" />
    </button>
  );
  return <Menu align="center" trigger={trigger} items={items} />;
}

function PaletteButton(choice: StageChoice): ReactNode {
  const { type, tool, label, purpose } = choice;
  const { carriedAt, handlers } = usePaletteDrag(choice);
  return (
    <>
      <Tooltip side="bottom" label={`${purpose}. Drag it onto the canvas, or click.`}>
        <button type="button" {...handlers} className={`${BUTTON} cursor-grab touch-none active:cursor-grabbing`}>
          <StageIcon kind={type} tool={tool} />
          {label}
        </button>
      </Tooltip>
      {carriedAt && createPortal(<CarriedStage {...choice} at={carriedAt} />, document.body)}
    </>
  );
}

/** Drawn where, and as large as, the stage would land. */
function CarriedStage({ type, tool, label, purpose, at }: StageChoice & { at: Position }): ReactNode {
  const zoom = useViewportStore(({ transform }) => Math.max(transform[2], 0.5));
  const isOnEdge = useEditorState(({ aimed }) => aimed !== undefined);
  const transform = `translate(${at.x}px, ${at.y}px) scale(${zoom}) translate(-50%, -${CARD.titleMiddle}px)`;
  return (
    <div
      style={{ transform, width: CARD.width, height: CARD.head }}
      className="floating pointer-events-none fixed top-0 left-0 z-50 origin-top-left border-agent p-2.5 opacity-85"
    >
      <p className="flex items-center gap-2 font-semibold">
        <StageIcon kind={type} tool={tool} />
        {label}
      </p>
      <p className="mt-1.75 text-muted text-xs">{isOnEdge ? "Drop to insert it on this edge" : purpose}</p>
    </div>
  );
}
