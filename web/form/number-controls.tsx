import type { ReactNode } from "react";
import { useLabelled } from "../ui/labelled.tsx";
import { NumberBox } from "../ui/number-box.tsx";
import { type ControlProps, textOf } from "./control-props.ts";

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
