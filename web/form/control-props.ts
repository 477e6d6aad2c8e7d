import type { FieldOf, FieldType, FieldValue } from "../../shared/app/field.ts";

export interface ControlProps<T extends FieldType = FieldType> {
  field: FieldOf<T>;
  /** May be of another type than the field's, when the field was changed after it was answered. */
  value: FieldValue | undefined;
  onChange: (value: FieldValue | undefined) => void;
}

export function textOf(value: FieldValue | undefined): string {
  return typeof value === "string" ? value : "";
}
