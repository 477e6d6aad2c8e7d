import type { ReactNode } from "react";
import { COLUMN_TYPES, type Column, type ColumnType } from "../../../../shared/app/data-type.ts";
import { Select } from "../../../ui/select.tsx";

const TYPE_NAMES: Record<ColumnType, string> = { string: "Text", number: "Number", boolean: "Yes or no", date: "Date" };
const TYPE_OPTIONS: { value: ColumnType | "day"; label: string }[] = [
  ...COLUMN_TYPES.map((value) => ({ value, label: TYPE_NAMES[value] })),
  { value: "day", label: "Date, no time" },
];

interface ColumnTypeSelectProps {
  name: string;
  column: Column;
  onChange: (changes: Partial<Column>) => void;
}

export function ColumnTypeSelect({ name, column, onChange }: ColumnTypeSelectProps): ReactNode {
  return (
    <Select
      aria-label={`Type of ${name}`}
      value={column.type === "date" && column.drop_time ? "day" : (column.type ?? "string")}
      options={TYPE_OPTIONS}
      onChange={(type) =>
        onChange(
          type === "day"
            ? { type: "date", drop_time: true }
            : { type: type === "string" ? undefined : type, drop_time: undefined },
        )
      }
      className="w-32 shrink-0"
    />
  );
}
