import { Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useId } from "react";
import {
  type Field,
  type FieldValue,
  type FormInput,
  fieldKindOf,
  fieldName,
  isNoAnswer,
} from "../../shared/app/field.ts";
import { isMarkedRequired } from "../../shared/fields/boolean.ts";
import { dateRangeSchema, UNFINISHED_DATE } from "../../shared/fields/date.ts";
import { jsonTextOf } from "../../shared/fields/json.ts";
import { sameJson } from "../../shared/json.ts";
import { Checkbox } from "../ui/checkbox.tsx";
import { DateBox } from "../ui/date-box.tsx";
import { Input, Textarea } from "../ui/input.tsx";
import { Labelled, useLabelled } from "../ui/labelled.tsx";
import { NumberBox } from "../ui/number-box.tsx";
import { Select } from "../ui/select.tsx";
import { type ControlProps, textOf } from "./control-props.ts";
import { FileControl, FilesControl } from "./file-controls.tsx";
import { JsonBox } from "./json-box.tsx";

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
    case "json":
      return <JsonControl field={field} {...answer} />;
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
  const isSame = isNoAnswer(field, value) ? initial === undefined : sameJson(value, target);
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

function TextControl({ field, value, onChange }: ControlProps<"text" | "textarea">): ReactNode {
  const Box = field.type === "textarea" ? Textarea : Input;
  return (
    <Box
      value={textOf(value)}
      placeholder={field.placeholder}
      aria-required={field.required}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

function JsonControl({ field, value, onChange }: ControlProps<"json">): ReactNode {
  const example = field.schema ? jsonTextOf(fieldKindOf(field).sample(field, "")) : "Any JSON";
  return (
    <JsonBox
      value={value}
      placeholder={field.placeholder ?? example}
      aria-required={field.required}
      onChange={onChange}
    />
  );
}

function NumberControl({ field, value, onChange }: ControlProps<"number">): ReactNode {
  return (
    <NumberBox
      value={typeof value === "number" ? value : textOf(value)}
      min={field.min}
      max={field.max}
      step={field.step}
      placeholder={field.placeholder}
      aria-required={field.required}
      onChange={onChange}
    />
  );
}

function SliderControl({ field, value, onChange }: ControlProps<"slider">): ReactNode {
  const min = field.min ?? Math.min(0, (field.max ?? 100) - 1);
  const max = field.max ?? Math.max(100, min + 100);
  const number = typeof value === "number" ? value : undefined;
  return (
    <div className="flex h-8 items-center gap-3">
      <input
        {...useLabelled()}
        type="range"
        min={min}
        max={max}
        step={field.step ?? (max - min > 1 ? 1 : 0.01)}
        value={number ?? min}
        onChange={(event) => onChange(event.target.valueAsNumber)}
        // An unanswered slider rests on its least value, so choosing that value changes nothing for the browser.
        onClick={(event) => onChange(event.currentTarget.valueAsNumber)}
        className="min-w-0 flex-1 accent-ink"
      />
      <span className="min-w-8 text-right tabular-nums">{number ?? <span className="text-muted">Not set</span>}</span>
    </div>
  );
}

const GROUP_CLASSES = "flex min-w-0 flex-col items-start gap-1.5";

function SelectControl({ field, value, onChange }: ControlProps<"select">): ReactNode {
  const chosen = textOf(value) || undefined;
  const none = chosen !== undefined && !field.required ? [{ value: "", label: "None" }] : [];
  return (
    <Select
      value={chosen}
      options={[...none, ...field.options]}
      placeholder={field.placeholder}
      aria-required={field.required}
      onChange={onChange}
    />
  );
}

function RadioControl({ field, value, onChange }: ControlProps<"radio">): ReactNode {
  const name = useId();
  return (
    <div {...useLabelled()} role="radiogroup" aria-required={field.required} className={GROUP_CLASSES}>
      {field.options.map((option) => (
        <label key={option.value} className="inline-flex items-center gap-2">
          <input
            type="radio"
            name={name}
            checked={value === option.value}
            onChange={() => onChange(option.value)}
            className="size-3.5 shrink-0 accent-ink"
          />
          {option.label}
        </label>
      ))}
      {!field.required && textOf(value) && (
        <button type="button" className="link text-sm" onClick={() => onChange("")}>
          Clear
        </button>
      )}
    </div>
  );
}

function MultiselectControl({ field, value, onChange }: ControlProps<"multiselect">): ReactNode {
  const chosen = Array.isArray(value) ? value : [];

  function choose(changed: string, isChosen: boolean): void {
    const values = field.options.map((option) => option.value);
    onChange(values.filter((candidate) => (candidate === changed ? isChosen : chosen.includes(candidate))));
  }

  return (
    <fieldset {...useLabelled()} className={GROUP_CLASSES}>
      {field.options.map((option) => (
        <Checkbox
          key={option.value}
          label={option.label}
          checked={chosen.includes(option.value)}
          onChange={(checked) => choose(option.value, checked)}
        />
      ))}
    </fieldset>
  );
}

function BooleanControl({ field, value, onChange }: ControlProps<"boolean">): ReactNode {
  // An empty box reads as "no", so that is what the run and each `show_if` must be told.
  const answerNo = useEffectEvent(() => onChange(false));
  const isUnanswered = value === undefined || (value === "" && field.required === true);
  useEffect(() => {
    if (isUnanswered) answerNo();
  }, [isUnanswered]);

  return (
    <Checkbox
      {...useLabelled()}
      aria-required={field.must_be_ticked}
      checked={value === true}
      onChange={onChange}
      className="row-start-1"
    />
  );
}

/** No browser lets a page put half a date back, as after a reload. The box is then empty, and so must its answer be. */
function useEmptiedOnMount(days: string[], empty: () => void): void {
  const check = useEffectEvent(() => days.includes(UNFINISHED_DATE) && empty());
  useEffect(() => void check(), []);
}

function DateControl({ field, value, onChange }: ControlProps<"date">): ReactNode {
  useEmptiedOnMount([textOf(value)], () => onChange(""));
  return <DateBox value={textOf(value)} aria-required={field.required} onChange={onChange} />;
}

function DateRangeControl({ value, onChange }: ControlProps<"daterange">): ReactNode {
  const labelled = useLabelled();
  const range = dateRangeSchema.safeParse(value).data ?? { from: "", to: "" };
  const change = (changed: typeof range): void => onChange(changed.from || changed.to ? changed : "");
  const whole = (day: string): string => (day === UNFINISHED_DATE ? "" : day);
  useEmptiedOnMount([range.from, range.to], () => change({ from: whole(range.from), to: whole(range.to) }));

  function dayInput(end: "from" | "to", label: string): ReactNode {
    return (
      <DateBox
        id={undefined}
        aria-labelledby={undefined}
        aria-label={label}
        value={range[end]}
        onChange={(day) => change({ ...range, [end]: day })}
        className="flex-1"
      />
    );
  }

  return (
    <fieldset {...labelled} tabIndex={-1} className="flex min-w-0 items-center gap-2 outline-none">
      {dayInput("from", "From")}
      <span className="text-muted">to</span>
      {dayInput("to", "To")}
    </fieldset>
  );
}
