import { type ComponentProps, type KeyboardEvent, type ReactNode, useState } from "react";
import { readTypedNumber, type TypedNumber, wouldRound } from "../../shared/fields/number.ts";
import { Input } from "./input.tsx";

const DECIMAL_MARK = new Intl.NumberFormat(navigator.language)
  .formatToParts(0.5)
  .find(({ type }) => type === "decimal")?.value;

/** A number as the person at this browser means it. */
export function readNumberText(text: string): TypedNumber {
  return readTypedNumber(text, DECIMAL_MARK === "," ? "," : ".");
}

/** What is no number, or has too many digits for one, stays text, so that it is refused with the cause. */
export function numberOrText(text: string): number | string {
  const reading = readNumberText(text);
  if ("expected" in reading) return text;
  return wouldRound(reading.digits) ? reading.digits : Number(reading.digits);
}

interface NumberBoxProps extends Omit<ComponentProps<"input">, "value" | "onChange" | "min" | "max" | "step"> {
  value: number | string;
  onChange: (value: number | string) => void;
  min?: number;
  max?: number;
  step?: number;
}

/** A text input, since one of type `number` swallows the comma of `12,5` and reports `1e` as empty. */
export function NumberBox({ value, onChange, min, max, step = 1, ...props }: NumberBoxProps): ReactNode {
  // What was typed is shown while it still means the value, so `1.0` can go on to `1.05`.
  const [typed, setTyped] = useState("");
  const text = numberOrText(typed) === value ? typed : String(value);

  function stepByArrow(event: KeyboardEvent): void {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction || (typeof value === "string" && value !== "")) return;
    event.preventDefault();
    const stepped = Number((Number(value) + direction * step).toPrecision(15));
    onChange(Math.min(max ?? Infinity, Math.max(min ?? -Infinity, stepped)));
  }

  return (
    <div className="flex min-w-0 flex-col gap-1">
      <Input
        role="spinbutton"
        aria-valuenow={typeof value === "number" ? value : undefined}
        aria-valuemin={min}
        aria-valuemax={max}
        // An iPhone's keypad for decimals has no minus.
        inputMode={min !== undefined && min >= 0 ? "decimal" : undefined}
        autoComplete="off"
        spellCheck={false}
        value={text}
        onKeyDown={stepByArrow}
        onChange={({ target }) => {
          setTyped(target.value);
          onChange(numberOrText(target.value));
        }}
        {...props}
      />
      {typeof value === "number" && Number(text) !== value && (
        <p role="status" className="text-muted text-sm">
          Read as {value}
        </p>
      )}
    </div>
  );
}
