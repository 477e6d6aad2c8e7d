import { ArrowUp, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Column } from "../../../../shared/app/data-type.ts";
import { Pill, Pills, WordList } from "../../../editor/panels/controls/pill.tsx";
import { TextInput } from "../../../editor/panels/controls/text-input.tsx";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Select } from "../../../ui/select.tsx";

interface ColumnSelectProps {
  "aria-label"?: string;
  value: string;
  columns: Column[];
  onChange: (name: string) => void;
}

/** A list where the columns are known, and until then a box to type a name in. */
export function ColumnSelect({ columns, ...props }: ColumnSelectProps): ReactNode {
  if (columns.length === 0) return <TextInput {...props} placeholder="A column's name" className="min-w-0 flex-1" />;
  const placeholder = props.value ? `${props.value} (missing)` : "Choose a column…";
  return <Select {...props} placeholder={placeholder} options={optionsOf(columns)} className="flex-1" />;
}

interface ColumnListProps {
  addLabel: string;
  names: string[];
  columns: Column[];
  onChange: (names: string[]) => void;
}

export function ColumnList({ addLabel, names, columns, onChange }: ColumnListProps): ReactNode {
  if (columns.length === 0) return <WordList addLabel={addLabel} words={names} onChange={onChange} />;
  const others = columns.filter(({ name }) => !names.includes(name));
  return (
    <>
      <Pills>
        {[...new Set(names)].map((name) => (
          <Pill key={name} label={name} onRemove={() => onChange(names.filter((other) => other !== name))} />
        ))}
      </Pills>
      <Select<string>
        value={undefined}
        placeholder={`${addLabel}…`}
        options={optionsOf(others)}
        onChange={(name) => onChange([...names, name])}
      />
    </>
  );
}

function optionsOf(columns: Column[]): { value: string; label: string }[] {
  return columns.map(({ name }) => ({ value: name, label: name }));
}

/** The first that `taken` does not name, as a start for a new line. */
export function freeColumn(columns: Column[], taken: readonly { column?: string }[]): string {
  return columns.find(({ name }) => !taken.some(({ column }) => column === name))?.name ?? "";
}

interface LineListProps<Line> {
  title: string;
  /** What one line is called, in lower case. */
  noun: string;
  lines: Line[];
  blank: Line;
  isOrdered?: boolean;
  /** Beside the button that adds a line. */
  action?: ReactNode;
  onChange: (lines: Line[]) => void;
  children: (line: Line, change: (changes: Partial<Line>) => void, index: number) => ReactNode;
}

export function LineList<Line>(props: LineListProps<Line>): ReactNode {
  const { title, noun, lines, blank, isOrdered, action, onChange, children } = props;
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">{title}</legend>
      {lines.map((line, index) => (
        <fieldset
          key={index}
          aria-label={`${noun} ${index + 1}`}
          className="flex min-w-0 items-start gap-1 rounded-md border bg-subtle p-1.5"
        >
          <div className="grid min-w-0 flex-1 grid-cols-2 gap-1.5">
            {children(line, (changes) => onChange(lines.with(index, { ...line, ...changes })), index)}
          </div>
          <div className="mt-0.75 flex">
            {isOrdered && lines.length > 1 && (
              <IconButton
                icon={ArrowUp}
                size="sm"
                label={`Move ${noun} ${index + 1} up`}
                disabled={index === 0}
                onClick={() => onChange(lines.toSpliced(index, 1).toSpliced(index - 1, 0, line))}
              />
            )}
            <IconButton
              icon={X}
              size="sm"
              label={`Remove ${noun} ${index + 1}`}
              onClick={() => onChange(lines.toSpliced(index, 1))}
            />
          </div>
        </fieldset>
      ))}
      <div className="flex justify-between">
        <Button size="sm" icon={Plus} onClick={() => onChange([...lines, blank])}>
          Add a {noun}
        </Button>
        {action}
      </div>
    </fieldset>
  );
}
