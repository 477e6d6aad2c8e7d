import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { isOneEmoji } from "../../../shared/app/validate.ts";
import { AppIcon } from "../../ui/app-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { Popover } from "../../ui/popover.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { WordList } from "./controls/pill.tsx";
import { TextInput } from "./controls/text-input.tsx";
import { Block, PanelFrame, PanelTitle } from "./layout/block.tsx";
import { Setting } from "./layout/spot.tsx";
import { ConnectsBlock, SkillsBlock } from "./skill-blocks.tsx";
import { APP_UID, SubjectContext } from "./subject.ts";
import { orNothing, useEdit } from "./use-edit.ts";

export function AppPanel(): ReactNode {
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
