import type { ReactNode } from "react";
import type { Column } from "../../../../shared/app/data-type.ts";
import { Pill, Pills, WordList } from "../../../editor/panels/controls/pill.tsx";
import { TextInput } from "../../../editor/panels/controls/text-input.tsx";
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
