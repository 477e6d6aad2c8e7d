import { Layers } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { isOneEmoji } from "../../../shared/app/validator.ts";
import { useChatAddress } from "../../chat/use-chat-address.ts";
import { preloadPanels } from "../../kinds/registry.ts";
import { AppIcon } from "../../ui/app-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { Loading } from "../../ui/loading.tsx";
import { Popover } from "../../ui/popover.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { EDIT_COMMANDS } from "../commands/commands.ts";
import { useDraft, useSetPresence } from "../draft/draft-context.ts";
import { useEditorState } from "../editor-store.ts";
import { type Selection, selectedFrame, selectedStarter, useSelection } from "../selection.ts";
import { useEditor } from "../use-editor.ts";
import { WordList } from "./controls/pill.tsx";
import { TextInput } from "./controls/text-input.tsx";
import { Block, PanelFrame, PanelTitle } from "./layout/block.tsx";
import { Setting } from "./layout/spot.tsx";
import { ConnectsBlock, SkillsBlock } from "./skill-blocks.tsx";
import { StageList } from "./stage-list.tsx";
import { APP_UID, SubjectContext } from "./subject.ts";
import { orNothing, useEdit } from "./use-edit.ts";

const StagePanel = lazy(async () => {
  const [loaded] = await Promise.all([import("./stage-panel.tsx"), preloadPanels()]);
  return { default: loaded.StagePanel };
});
const FramePanel = lazy(async () => ({ default: (await import("./frame-panel.tsx")).FramePanel }));
const FormPanel = lazy(async () => ({ default: (await import("./form/form-panel.tsx")).FormPanel }));
const DraftStarterPanel = lazy(async () => ({
  default: (await import("./draft-starter-panel.tsx")).DraftStarterPanel,
}));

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
  const isFrame = useDraft(({ structure }) => selectedFrame(structure, selected) !== undefined);
  const starter = useEditorState(selectedStarter);
  if (starter) return <DraftStarterPanel starter={starter} />;
  if (isFrame) return <FramePanel />;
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
      <StageList stages={stages} onPick={(uid) => editor.select([uid])} className="p-2" />
    </PanelFrame>
  );
}

function AppPanel(): ReactNode {
  const { name, description, icon, tags, resources } = useDraft((state) => state.content);
  const problems = useDraft((state) => state.problems).filter(({ place }) => !place.stage && !place.field);
  const edit = useEdit();
  const change = (changes: Partial<AppDefinition>): void => edit((definition) => ({ ...definition, ...changes }));
  return (
    <SubjectContext value={{ uid: APP_UID, problems }}>
      <PanelFrame header={<PanelTitle icon={<AppIcon icon={icon} />}>About this App</PanelTitle>}>
        <Block>
          <Setting name="name" also={["icon"]} label="App name">
            <div className="flex gap-2">
              <IconPicker icon={icon} onChange={(next) => change({ icon: next })} />
              <TextInput value={name} maxLength={200} onChange={(text) => change({ name: text })} />
            </div>
          </Setting>
          <Setting name="description" label="Description">
            <TextInput
              rows={3}
              value={description}
              placeholder="What it does, for the people who run it"
              onChange={(text) => change({ description: orNothing(text) })}
            />
          </Setting>
        </Block>
        <Block title="Tags">
          <WordList addLabel="Add a tag" words={tags} onChange={(next) => change({ tags: next })} />
        </Block>
        <SkillsBlock
          title="Skills for every stage"
          spot="resources"
          ids={resources?.skills ?? []}
          whenEmpty="None. A stage can also have skills of its own."
          onChange={(skills) => change({ resources: withoutEmptyLists({ ...resources, skills }) })}
        />
        <ConnectsBlock
          title="Connects for every stage"
          spot="connects"
          refs={resources?.connects ?? []}
          whenEmpty="None. A connect lets a stage act as whoever runs the App."
          onChange={(connects) => change({ resources: withoutEmptyLists({ ...resources, connects }) })}
        />
      </PanelFrame>
    </SubjectContext>
  );
}

function withoutEmptyLists({
  skills = [],
  connects = [],
}: NonNullable<AppDefinition["resources"]>): AppDefinition["resources"] {
  if (skills.length + connects.length === 0) return undefined;
  return { ...(skills.length > 0 && { skills }), ...(connects.length > 0 && { connects }) };
}

const ICONS = [
  "🎯 🚀 ✨ 💡 🔍 🧭 🧠 🤖",
  "📊 📈 🧮 🧾 💰 💳 🏦 🛒",
  "📝 📄 📚 📖 📰 📋 📁 📌",
  "📧 💬 📣 📞 🤝 👥 🎓 🌍",
  "🧹 🔧 🧪 🔒 📦 🚚 📅 ⏰",
  "✅ ⭐ 🔥 🌱 🎨 🎬 🏠 🏥",
].flatMap((row) => row.split(" "));

interface IconPickerProps {
  icon: string | undefined;
  onChange: (icon: string | undefined) => void;
}

function IconPicker({ icon, onChange }: IconPickerProps): ReactNode {
  const [isOpen, setOpen] = useState(false);

  function choose(chosen: string | undefined): void {
    onChange(chosen);
    setOpen(false);
  }

  const trigger = (
    <button
      type="button"
      aria-label="Choose an icon"
      className="control flex w-9 shrink-0 items-center justify-center px-0 hover:bg-fill"
    >
      <AppIcon icon={icon} />
    </button>
  );
  return (
    <Popover label="Icons" trigger={trigger} open={isOpen} onOpenChange={setOpen} align="start" className="w-72 p-2">
      <div className="grid grid-cols-8">
        {ICONS.map((emoji) => (
          <button
            key={emoji}
            type="button"
            aria-pressed={emoji === icon}
            onClick={() => choose(emoji)}
            className="h-8 rounded-md text-[18px] -outline-offset-2 hover:bg-fill aria-pressed:bg-accent-soft"
          >
            {emoji}
          </button>
        ))}
      </div>
      <div className="mt-2 flex items-center gap-1">
        <input
          aria-label="Any other emoji"
          placeholder="Or type or paste any emoji"
          className="control"
          onChange={({ target }) => isOneEmoji(target.value.trim()) && choose(target.value.trim())}
        />
        {icon && (
          <Button variant="ghost" onClick={() => choose(undefined)}>
            No icon
          </Button>
        )}
      </div>
    </Popover>
  );
}
