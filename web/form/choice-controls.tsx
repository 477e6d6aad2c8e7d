import { type ReactNode, useEffect, useEffectEvent, useId } from "react";
import { Checkbox } from "../ui/checkbox.tsx";
import { useLabelled } from "../ui/labelled.tsx";
import { Select } from "../ui/select.tsx";
import { type ControlProps, textOf } from "./control-props.ts";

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
