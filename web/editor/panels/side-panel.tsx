import { Layers } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { useChatAddress } from "../../chat/use-chat-address.ts";
import { preloadPanels } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { Loading } from "../../ui/loading.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { EDIT_COMMANDS } from "../commands/commands.ts";
import { useDraft, useSetPresence } from "../draft/draft-context.ts";
import { useEditorState } from "../editor-store.ts";
import { type Selection, useSelection } from "../selection.ts";
import { useEditor } from "../use-editor.ts";
import { AppPanel } from "./app-panel.tsx";
import { Block, PanelFrame, PanelTitle } from "./layout/block.tsx";

const StagePanel = lazy(async () => {
  const [loaded] = await Promise.all([import("./stage-panel.tsx"), preloadPanels()]);
  return { default: loaded.StagePanel };
});
const FormPanel = lazy(async () => ({ default: (await import("./form/form-panel.tsx")).FormPanel }));

/** The settings of whatever is selected. A part marked `data-wide` asks for more room. */
export function SidePanel(): ReactNode {
  const selection = useSelection();
  const setPresence = useSetPresence();
  const [chat] = useChatAddress();
  const hasSelection = useEditorState(({ selected }) => selected.size > 0);
  // With nothing selected, a chat takes this panel's room and not the canvas's.
  if (chat && selection.kind === "app" && !hasSelection) return null;
  const subject = selection.kind === "stage" ? selection.uid : selection.kind;
  return (
    <aside
      aria-label="Settings"
      onBlur={() => setPresence({ typing: null })}
      className="flex min-h-0 shrink-0 flex-col bg-surface max-md:h-1/2 max-md:border-t md:w-92 md:border-l md:has-data-wide:w-[min(48rem,55vw)]"
    >
      <Suspense key={subject} fallback={<Loading />}>
        <Panel selection={selection} />
      </Suspense>
    </aside>
  );
}

function Panel({ selection }: { selection: Selection }): ReactNode {
  const setPresence = useSetPresence();
  // A box that goes away with its panel gets no blur event.
  useEffect(() => () => setPresence({ typing: null }), [setPresence]);
  switch (selection.kind) {
    case "stage":
      return <StagePanel uid={selection.uid} />;
    case "form":
      return <FormPanel />;
    case "app":
      return <AppOrSeveral />;
  }
}

function AppOrSeveral(): ReactNode {
  const selected = useEditorState((state) => state.selected);
  const stages = useDraft(({ content }) => content.stages).filter(({ uid }) => selected.has(uid));
  return stages.length > 0 ? <SeveralPanel stages={stages} /> : <AppPanel />;
}

const COMMANDS = [EDIT_COMMANDS.copy, EDIT_COMMANDS.duplicate, EDIT_COMMANDS.delete];

function SeveralPanel({ stages }: { stages: Stage[] }): ReactNode {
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
