import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { dateFault, isCalendarDate, UNFINISHED_DATE } from "../../shared/fields/date.ts";
import { Input } from "./input.tsx";

// Dates stay calendar strings from the input to the server. A `Date` in between would shift them west of UTC.

interface DateBoxProps extends Omit<ComponentProps<"input">, "value" | "onChange" | "type" | "ref"> {
  value: string;
  onChange: (value: string) => void;
}

/**
 * A browser reports half a date, or 31 February, as an empty input, and the year 27 as 0027. This reports them as
 * `UNFINISHED_DATE` and `27-03-15`, which are neither empty nor dates.
 */
export function DateBox({ value, onChange, onBlur, ...props }: DateBoxProps): ReactNode {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // To React, a half-typed date is empty already.
    if (value === "" && box.current?.validity.badInput) box.current.value = "";
  }, [value]);

  function report({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const read = input.validity.badInput ? UNFINISHED_DATE : input.value.replace(/^0+/, "");
    if (read !== value) onChange(read);
  }

  return (
    <Input
      ref={box}
      type="date"
      // Without it, the browser's year takes six digits.
      max="9999-12-31"
      value={/^\d{1,4}-\d\d-\d\d$/.test(value) ? value.padStart(10, "0") : ""}
      onChange={report}
      // No change is announced while the date goes from empty to half typed, or back.
      onKeyUp={(event) => event.key !== "Tab" && report(event)}
      onKeyDown={(event) => event.key === "Enter" && report(event)}
      onBlur={(event) => {
        if (event.currentTarget.validity.badInput) report(event);
        onBlur?.(event);
      }}
      {...props}
    />
  );
}

/**
 * For a date that takes effect as it is typed, as a filter's does. It passes on only a date or nothing. Anything else
 * stays in the box, with the reason, and the date from before the typing holds.
 */
export function LiveDateBox({ value, onChange, ...props }: DateBoxProps): ReactNode {
  const id = useId();
  // The value may follow a moment behind the keys, and writing it back would wipe a half-typed date.
  const [typing, setTyping] = useState<{ text: string; before: string; isLeft?: boolean }>();
  if (typing?.isLeft && typing.before !== value) setTyping(undefined);
  const isSound = (text: string): boolean => text === "" || isCalendarDate(text);

  function type(text: string): void {
    const before = typing?.before ?? value;
    setTyping({ text, before });
    const next = isSound(text) ? text : before;
    if (next !== value) onChange(next);
  }

  return (
    <div className="flex min-w-0 flex-col gap-1">
      <DateBox
        {...props}
        {...(typing?.isLeft && { "aria-invalid": true, "aria-describedby": id })}
        value={typing?.text ?? value}
        onChange={type}
        onBlur={() => setTyping((last) => (!last || isSound(last.text) ? undefined : { ...last, isLeft: true }))}
      />
      {typing?.isLeft && (
        <p id={id} role="alert" className="w-0 min-w-full text-danger text-sm">
          Not used. Enter {dateFault(typing.text)}.
        </p>
      )}
    </div>
  );
}
