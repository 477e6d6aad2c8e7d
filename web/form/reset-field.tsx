import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { type Field, type FieldValue, fieldKindOf, fieldName, isBlank } from "../../shared/app/field.ts";

interface ResetFieldProps {
  field: Field;
  value: FieldValue | undefined;
  initial: FieldValue | undefined;
  onChange: (value: FieldValue) => void;
}

/** Puts a field back to its default, and is there only while the answer differs from that. */
export function ResetField({ field, value, initial, onChange }: ResetFieldProps): ReactNode {
  const target = initial ?? fieldKindOf(field).cleared;
  const isSame = isBlank(value) ? initial === undefined : JSON.stringify(value) === JSON.stringify(target);
  if (isSame || field.type === "file") return null;
  return (
    <button
      type="button"
      className="flex items-center gap-1 rounded-sm hover:text-ink"
      onClick={({ currentTarget }) => {
        // The button is about to go, and would take the keyboard's place in the form with it.
        currentTarget.closest("[data-field]")?.querySelector<HTMLElement>("input, select, textarea")?.focus();
        onChange(target);
      }}
    >
      <Undo2 size={12} />
      Reset<span className="sr-only"> {fieldName(field)}</span>
    </button>
  );
}
