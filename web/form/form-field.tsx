import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import {
  type Field,
  type FieldValue,
  type FormInput,
  fieldKindOf,
  fieldName,
  isBlank,
} from "../../shared/app/field.ts";
import { isMarkedRequired } from "../../shared/fields/boolean.ts";
import { Labelled } from "../ui/labelled.tsx";
import type { ControlProps } from "./control-props.ts";
import {
  BooleanControl,
  DateControl,
  DateRangeControl,
  MultiselectControl,
  NumberControl,
  RadioControl,
  SelectControl,
  SliderControl,
  TextControl,
} from "./controls.tsx";
import { FileControl, FilesControl } from "./file-controls.tsx";

/** A checkbox goes before its label, on the same line, and its description under the label. */
const CHECKBOX_LAYOUT = "grid grid-cols-[auto_1fr] items-center gap-x-2 gap-y-0.5 [&>div]:col-start-2";

function Control({ field, ...answer }: ControlProps): ReactNode {
  switch (field.type) {
    case "text":
    case "textarea":
      return <TextControl field={field} {...answer} />;
    case "number":
      return <NumberControl field={field} {...answer} />;
    case "slider":
      return <SliderControl field={field} {...answer} />;
    case "select":
      return <SelectControl field={field} {...answer} />;
    case "radio":
      return <RadioControl field={field} {...answer} />;
    case "multiselect":
      return <MultiselectControl field={field} {...answer} />;
    case "boolean":
      return <BooleanControl field={field} {...answer} />;
    case "date":
      return <DateControl field={field} {...answer} />;
    case "daterange":
      return <DateRangeControl field={field} {...answer} />;
    case "file":
      return field.multiple ? <FilesControl field={field} {...answer} /> : <FileControl field={field} {...answer} />;
  }
}

interface FormFieldProps extends ControlProps {
  errors: string[];
  defaults?: FormInput;
}

export function FormField({ errors, defaults, ...control }: FormFieldProps): ReactNode {
  const { field } = control;
  const label = (
    <>
      {fieldName(field)}
      {isMarkedRequired(field) && (
        <span aria-hidden className="ml-0.5 text-danger">
          *
        </span>
      )}
    </>
  );
  // An upload's preview lists what is wrong with it already.
  const shown = field.type === "file" && control.value ? errors.slice(0, 1) : errors;
  return (
    <div data-field>
      <Labelled
        label={label}
        aside={
          defaults && (
            <ResetField {...control} initial={Object.hasOwn(defaults, field.id) ? defaults[field.id] : undefined} />
          )
        }
        className={field.type === "boolean" ? CHECKBOX_LAYOUT : undefined}
        hint={field.description}
        error={shown.length > 0 && shown.map((message) => <p key={message}>{message}</p>)}
      >
        <Control {...control} />
      </Labelled>
    </div>
  );
}

interface ResetFieldProps {
  field: Field;
  value: FieldValue | undefined;
  initial: FieldValue | undefined;
  onChange: (value: FieldValue) => void;
}

/** Puts a field back to its default, and is there only while the answer differs from that. */
function ResetField({ field, value, initial, onChange }: ResetFieldProps): ReactNode {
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
