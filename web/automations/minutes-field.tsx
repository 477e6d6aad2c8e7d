import { type ReactNode, useState } from "react";
import { minutesSchema, unitOf } from "../../shared/team/alert.ts";
import { Labelled } from "../ui/labelled.tsx";
import { NumberBox } from "../ui/number-box.tsx";
import { Select } from "../ui/select.tsx";

const UNITS = [
  { value: 1, label: "minutes" },
  { value: 60, label: "hours" },
  { value: 24 * 60, label: "days" },
];

interface MinutesFieldProps {
  label: string;
  hint?: string;
  initial: number;
  /** Undefined while what is typed is no such time. */
  onChange: (minutes: number | undefined) => void;
}

export function MinutesField({ label, hint, initial, onChange }: MinutesFieldProps): ReactNode {
  const [{ amount, unit }, setTyped] = useState<{ amount: number | string; unit: number }>(() => {
    const [, size] = unitOf(initial);
    return { amount: initial / size, unit: size };
  });
  const read = (amount: number | string, unit: number): number | undefined =>
    typeof amount === "number" ? minutesSchema.safeParse(Math.round(amount * unit)).data : undefined;
  function change(amount: number | string, unit: number): void {
    setTyped({ amount, unit });
    onChange(read(amount, unit));
  }
  return (
    <Labelled
      label={label}
      hint={hint}
      error={read(amount, unit) === undefined && "Enter a time from 1 minute to 366 days."}
    >
      <div className="grid grid-cols-[6rem_8rem] items-start gap-2">
        <NumberBox min={1} value={amount} onChange={(typed) => change(typed, unit)} />
        <Select
          id={undefined}
          aria-labelledby={undefined}
          aria-label="Unit"
          value={unit}
          options={UNITS}
          onChange={(chosen) => change(amount, chosen)}
        />
      </div>
    </Labelled>
  );
}
