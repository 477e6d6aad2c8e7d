import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { z } from "zod";
import { Input } from "../../../ui/input.tsx";
import { readNumberText } from "../../../ui/number-box.tsx";
import { formatDuration } from "../../../ui/quantities.ts";
import { Select } from "../../../ui/select.tsx";

/** The schema of the setting, which says what numbers it takes. */
type NumberSchema = z.ZodType<number | undefined>;

interface NumberInputProps extends Pick<ComponentProps<"input">, "aria-label" | "placeholder"> {
  value: number | undefined;
  /** How to write a value that has more digits than a double. */
  digits?: string;
  onChange: (value: number | undefined, digits: string) => void;
  schema?: NumberSchema;
  /** How much of the value one typed unit is, such as the milliseconds in a minute. */
  unit?: number;
}

const ANY_NUMBER = z.number().optional();

interface Typing {
  text: string;
  /** The setting as it was when the typing began. */
  before: { value: number | undefined; digits: string };
  isLeft?: boolean;
}

/**
 * Passes on only what fits the schema. Anything else stays in the box, with the reason, and the setting goes back to
 * what it was: the 1 that was typed on the way to `1x` is not what was meant.
 */
export function NumberInput({
  value,
  digits,
  onChange,
  schema = ANY_NUMBER,
  unit = 1,
  ...props
}: NumberInputProps): ReactNode {
  const id = useId();
  const [typing, setTyping] = useState<Typing>();
  const held = value === undefined ? "" : (digits ?? String(value / unit));
  const reading = typing && read(typing.text, schema, unit);
  const fault = reading && "fault" in reading ? reading.fault : undefined;
  const showsTyped = reading && ("fault" in reading || reading.value === value);
  // An undo, a teammate or another unit has overtaken what was left in the box.
  if (typing?.isLeft && (!fault || typing.before.value !== value)) setTyping(undefined);

  function type(text: string): void {
    const before = typing?.before ?? { value, digits: held };
    setTyping({ text, before });
    const next = read(text, schema, unit);
    if (!("fault" in next)) onChange(next.value, next.digits);
    else if (value !== before.value) onChange(before.value, before.digits);
  }

  return (
    <div className="flex min-w-0 flex-1 flex-col gap-1">
      <Input
        {...props}
        {...(fault && { "aria-invalid": true, "aria-describedby": id })}
        data-typing={id}
        inputMode="decimal"
        autoComplete="off"
        value={showsTyped ? typing.text : held}
        onChange={(event) => type(event.target.value)}
        onBlur={() => setTyping(typing && fault ? { ...typing, isLeft: true } : undefined)}
      />
      {fault && (
        <p id={id} role="alert" className="text-danger text-sm">
          {fault}
        </p>
      )}
      {typing?.isLeft && (
        <p className="text-muted text-sm">{held ? `Until then it stays ${held}.` : "Until then it is not set."}</p>
      )}
    </div>
  );
}

function read(
  text: string,
  schema: NumberSchema,
  unit: number,
): { value: number | undefined; digits: string } | { fault: string } {
  const typed = text.trim() === "" ? { digits: "" } : readNumberText(text);
  if ("expected" in typed) return { fault: `Enter ${typed.expected}.` };
  const number = unit === 1 ? Number(typed.digits) : Math.round(Number(typed.digits) * unit);
  const { data, error } = schema.safeParse(typed.digits === "" ? undefined : number);
  const issue = error?.issues[0];
  return issue ? { fault: adviceFor(issue, unit) } : { value: data, digits: typed.digits };
}

function adviceFor(issue: z.core.$ZodIssue, unit: number): string {
  if (issue.code === "too_big") return `Enter at most ${Number(issue.maximum) / unit}.`;
  if (issue.code === "too_small") {
    if (unit > 1 && Number(issue.minimum) > 1) return `Enter at least ${formatDuration(Number(issue.minimum))}.`;
    return issue.inclusive && unit === 1 ? `Enter at least ${issue.minimum}.` : "Enter more than 0.";
  }
  return issue.code === "invalid_type" && issue.expected === "int" ? "Enter a whole number." : "Enter a number.";
}

const SECOND = 1000;
const DAY = 86_400_000;
const UNITS = [
  { value: SECOND, label: "seconds" },
  { value: 60_000, label: "minutes" },
  { value: 3_600_000, label: "hours" },
  { value: DAY, label: "days" },
];

interface DurationInputProps {
  /** In milliseconds, as is `fallback`. */
  value: number | undefined;
  onChange: (value: number | undefined) => void;
  schema: NumberSchema;
  /** What holds while the box is empty. With none, there is no limit. */
  fallback?: number;
  placeholder?: string;
}

export function DurationInput({
  value,
  onChange,
  schema,
  fallback,
  placeholder = "No limit",
}: DurationInputProps): ReactNode {
  const [unit, setUnit] = useState(
    () => UNITS.findLast((size) => (value ?? fallback ?? DAY) % size.value === 0)?.value ?? SECOND,
  );

  /** The number stays as typed where it can, since "5" and then "hours" means five hours. */
  function changeUnit(next: number): void {
    setUnit(next);
    const scaled = schema.safeParse(value && Math.round((value / unit) * next));
    if (scaled.success) onChange(scaled.data);
  }

  return (
    <div className="flex items-start gap-2">
      <NumberInput
        value={value}
        onChange={(next) => onChange(next)}
        schema={schema}
        unit={unit}
        placeholder={fallback ? String(Number((fallback / unit).toPrecision(2))) : placeholder}
      />
      <Select
        id={undefined}
        aria-labelledby={undefined}
        aria-label="Unit"
        value={unit}
        options={UNITS}
        onChange={changeUnit}
        className="flex-1"
      />
    </div>
  );
}
