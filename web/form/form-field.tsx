import type { ReactNode } from "react";
import { type FormInput, fieldName } from "../../shared/app/field.ts";
import { isMarkedRequired } from "../../shared/fields/boolean.ts";
import { Labelled } from "../ui/labelled.tsx";
import { BooleanControl, MultiselectControl, RadioControl, SelectControl } from "./choice-controls.tsx";
import type { ControlProps } from "./control-props.ts";
import { DateControl, DateRangeControl } from "./date-controls.tsx";
import { FileControl } from "./file-control.tsx";
import { FilesControl } from "./files-control.tsx";
import { NumberControl, SliderControl } from "./number-controls.tsx";
import { ResetField } from "./reset-field.tsx";
import { TextControl } from "./text-control.tsx";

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
