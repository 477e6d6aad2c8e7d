import { type ReactNode, useEffect, useEffectEvent } from "react";
import { dateRangeSchema, UNFINISHED_DATE } from "../../shared/fields/date.ts";
import { DateBox } from "../ui/date-box.tsx";
import { useLabelled } from "../ui/labelled.tsx";
import { type ControlProps, textOf } from "./control-props.ts";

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
