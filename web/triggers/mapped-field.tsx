import { CornerDownRight } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { type Field, fieldName, fixedDefault } from "../../shared/app/field.ts";
import { isMarkedRequired } from "../../shared/fields/boolean.ts";
import { type Json, sameJson } from "../../shared/json.ts";
import { valueAsText } from "../../shared/language/values.ts";
import { inOneLine } from "../../shared/run/run-title.ts";
import type { EventPreview } from "../../shared/triggers/trigger.ts";
import { ValueEditor } from "../editor/panels/values/value-editor.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { offersFor } from "./mapping.ts";
import { Choose } from "./settings/controls.tsx";

interface MappedFieldProps {
  field: Field;
  /** Blank while it is left to its default. */
  value: Json;
  /** Its events can bring files. */
  hasFiles: boolean;
  preview: EventPreview | undefined;
  error: string;
  onChange: (value: Json) => void;
}

/** What fills one field of the form, and the answer that this gives with the sample. */
export function MappedField({ field, value, hasFiles, preview, error, onChange }: MappedFieldProps): ReactNode {
  const name = fieldName(field);
  const choices = offersFor(field, value, hasFiles).map((offer) => ({
    label: offer.label,
    checked: offer.isChosen ?? sameJson(offer.value, value),
    onSelect: () => onChange(offer.value),
  }));
  const aside = (
    <span className="flex items-center gap-2">
      {isMarkedRequired(field) && "required"}
      <Choose name={`an answer to ${name}`} choices={choices} />
    </span>
  );
  const isMapped = value !== "";
  return (
    <Labelled
      label={name}
      aside={aside}
      error={error}
      hint={preview && (isMapped || !error) && <Answer {...{ field, preview, isMapped }} />}
    >
      <ValueEditor label={name} value={value} onChange={onChange} />
    </Labelled>
  );
}

function inWords(value: unknown): string {
  return typeof value === "boolean" ? (value ? "Yes" : "No") : inOneLine(valueAsText(value), 240);
}

interface AnswerProps {
  field: Field;
  preview: EventPreview;
  isMapped: boolean;
}

function Answer({ field, preview: { input, files }, isMapped }: AnswerProps): ReactNode {
  const value = Object.hasOwn(input, field.id) ? input[field.id] : undefined;
  const text = useMemo(
    () =>
      inWords(
        field.type === "file" ? [value].flat().map((id) => files.find((file) => file.id === id)?.name ?? id) : value,
      ),
    [field.type, value, files],
  );
  const fallback = value === undefined ? inWords(fixedDefault(field)) : "";
  const lack = isMapped ? "Nothing in this event" : "No answer";
  return (
    <span className="flex gap-1">
      <CornerDownRight size={12} role="img" aria-label="With this event:" className="mt-0.75" />
      {text ? (
        <bdi className="wrap-anywhere line-clamp-2 text-ink">{text}</bdi>
      ) : (
        <span className="wrap-anywhere line-clamp-2">{fallback ? `${lack}, so its default: ${fallback}` : lack}</span>
      )}
    </span>
  );
}
