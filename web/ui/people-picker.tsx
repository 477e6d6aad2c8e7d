import { Command } from "cmdk";
import { Check, Plus, Search, User, Users, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { type Directory, isGroupId, nameInWords, normalName } from "../../shared/team/directory.ts";
import { Badge } from "./badge.tsx";
import { Button } from "./button.tsx";
import { Popover } from "./popover.tsx";
import { formatCount } from "./quantities.ts";
import { foldText } from "./search-input.tsx";

interface PeoplePickerProps {
  /** What the list is, such as "Reviewers". */
  label: string;
  /** Such as "Add a reviewer". */
  addLabel: string;
  directory: Directory | undefined;
  /** Addresses, and the ids of groups. */
  value: readonly string[];
  onChange: (names: string[]) => void;
  /** Which of the directory's names are on offer. By default, all. */
  offers?: (name: string) => boolean;
}

/** Chooses members and groups. */
export function PeoplePicker({ label, addLabel, directory, value, onChange, offers }: PeoplePickerProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const adder = useRef<HTMLButtonElement>(null);
  const chosen = [...new Set(value.map(normalName))];
  const toggle = (name: string): void =>
    onChange(chosen.includes(name) ? value.filter((each) => normalName(each) !== name) : [...value, name]);
  const trigger = (
    <Button ref={adder} size="sm" variant="ghost" icon={Plus} disabled={!directory}>
      {addLabel}
    </Button>
  );
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-wrap items-center gap-1.5">
      {chosen.map((name) => {
        const called = nameInWords(name, directory) + (directory ? standingOf(name, directory) : "");
        return (
          <Badge key={name} icon={isGroupId(name) ? Users : User} className="h-6 max-w-full pr-0 pl-2">
            <span className="truncate" title={isGroupId(name) ? undefined : name}>
              {called}
            </span>
            <button
              type="button"
              aria-label={`Remove ${called}`}
              onClick={() => {
                toggle(name);
                adder.current?.focus();
              }}
              className="-ml-1 flex size-6 shrink-0 items-center justify-center rounded-full hover:text-ink"
            >
              <X size={11} />
            </button>
          </Badge>
        );
      })}
      <Popover trigger={trigger} label={addLabel} align="start" open={isOpen} onOpenChange={setOpen} className="w-80">
        {directory && (
          <Choices
            choices={choicesIn(directory).filter(({ name }) => offers?.(name) ?? true)}
            chosen={chosen}
            onPick={(name) => {
              toggle(name);
              setOpen(false);
            }}
          />
        )}
      </Popover>
    </fieldset>
  );
}

function standingOf(name: string, { members, groups, former_members, deleted_groups }: Directory): string {
  if (members.some(({ email }) => email === name) || groups.some(({ id }) => id === name)) return "";
  if (former_members.some(({ email }) => email === name)) return " (removed)";
  if (deleted_groups.some(({ id }) => id === name)) return " (deleted)";
  return isGroupId(name) ? " (unknown)" : " (not a member)";
}

interface Choice {
  name: string;
  title: string;
  detail: string;
}

function choicesIn({ groups, members }: Directory): Choice[] {
  return [
    ...groups.map(({ id, name, members }) => ({
      name: id,
      title: name,
      detail: formatCount(members.length, "person", "people"),
    })),
    ...members.map(({ name, email }) => ({ name: email, title: name, detail: email })),
  ];
}

interface ChoicesProps {
  choices: Choice[];
  chosen: string[];
  onPick: (name: string) => void;
}

function Choices({ choices, chosen, onPick }: ChoicesProps): ReactNode {
  const [search, setSearch] = useState("");
  const words = foldText(search).split(/\s+/);
  const found = choices.filter(({ title, detail }) =>
    words.every((word) => foldText(`${title} ${detail}`).includes(word)),
  );
  const prompt = choices.some(({ name }) => isGroupId(name)) ? "Search people and groups" : "Search people";
  return (
    <Command label={prompt} loop vimBindings={false} shouldFilter={false}>
      <div className="flex items-center gap-2 border-b px-3">
        <Search size={14} className="text-muted" />
        <Command.Input
          placeholder={prompt}
          value={search}
          onValueChange={setSearch}
          className="h-9 min-w-0 flex-1 outline-none placeholder:text-muted"
        />
      </div>
      {/* A dialog around it would keep the wheel from the list. */}
      <Command.List className="max-h-64 scroll-py-1 overflow-y-auto p-1" onWheel={(event) => event.stopPropagation()}>
        <Command.Empty className="px-2 py-6 text-center text-muted">Nobody here has that name.</Command.Empty>
        {found.map(({ name, title, detail }) => {
          const Icon = isGroupId(name) ? Users : User;
          return (
            <Command.Item
              key={name}
              value={name}
              onSelect={() => onPick(name)}
              className="flex h-7.5 cursor-default items-center gap-2 rounded-md px-2 aria-selected:bg-fill"
            >
              <Icon size={14} className="text-muted" />
              <span className="max-w-44 shrink-0 truncate">{title}</span>
              {chosen.includes(name) && <Check size={14} role="img" aria-label="Chosen" />}
              <span className="ml-auto truncate text-muted text-sm">{detail}</span>
            </Command.Item>
          );
        })}
      </Command.List>
    </Command>
  );
}
