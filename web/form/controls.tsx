import { type ReactNode, useEffect, useEffectEvent, useId } from "react";
import { dateRangeSchema, UNFINISHED_DATE } from "../../shared/fields/date.ts";
import { Checkbox } from "../ui/checkbox.tsx";
import { DateBox } from "../ui/date-box.tsx";
import { Input, Textarea } from "../ui/input.tsx";
import { useLabelled } from "../ui/labelled.tsx";
import { NumberBox } from "../ui/number-box.tsx";
import { Select } from "../ui/select.tsx";
import { type ControlProps, textOf } from "./control-props.ts";

export function TextControl({ field, value, onChange }: ControlProps<"text" | "textarea">): ReactNode {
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

export function NumberControl({ field, value, onChange }: ControlProps<"number">): ReactNode {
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

export function SliderControl({ field, value, onChange }: ControlProps<"slider">): ReactNode {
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

export function SelectControl({ field, value, onChange }: ControlProps<"select">): ReactNode {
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

export function RadioControl({ field, value, onChange }: ControlProps<"radio">): ReactNode {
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

export function MultiselectControl({ field, value, onChange }: ControlProps<"multiselect">): ReactNode {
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

export function BooleanControl({ field, value, onChange }: ControlProps<"boolean">): ReactNode {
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

export function DateControl({ field, value, onChange }: ControlProps<"date">): ReactNode {
  useEmptiedOnMount([textOf(value)], () => onChange(""));
  return <DateBox value={textOf(value)} aria-required={field.required} onChange={onChange} />;
}

export function DateRangeControl({ value, onChange }: ControlProps<"daterange">): ReactNode {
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
