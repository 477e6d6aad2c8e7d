import type { ReactNode } from "react";
import type { FieldOf } from "../../../../shared/app/field.ts";
import { addDays } from "../../../../shared/fields/date.ts";
import { localToday } from "../../../form/local-today.ts";
import { DateBox } from "../../../ui/date-box.tsx";
import { Select } from "../../../ui/select.tsx";
import { Setting } from "../layout/setting.tsx";
import { useFieldEdit } from "./use-field-edit.ts";

const DAYS = [
  { value: "none", label: "None" },
  { value: "today", label: "The day of the run" },
  { value: "yesterday", label: "The day before the run" },
  { value: "fixed", label: "A fixed date" },
] as const;

const RANGES = [
  { value: "none", label: "None" },
  { value: "last7days", label: "The last 7 days" },
  { value: "last30days", label: "The last 30 days" },
  { value: "thisMonth", label: "This month" },
  { value: "lastMonth", label: "Last month" },
  { value: "fixed", label: "Fixed dates" },
] as const;

export function DateSettings({ field }: { field: FieldOf<"date"> }): ReactNode {
  const change = useFieldEdit(field);
  const choice = field.dynamic_default ?? (field.default === undefined ? "none" : "fixed");
  return (
    <>
      <Setting name="default" label="Default">
        <Select
          value={choice}
          options={DAYS}
          onChange={(next) =>
            change({
              dynamic_default: next === "none" || next === "fixed" ? undefined : next,
              default: next === "fixed" ? localToday() : undefined,
            })
          }
        />
      </Setting>
      {choice === "fixed" && (
        <DateBox
          aria-label="Default date"
          className="-mt-2"
          value={field.default ?? ""}
          onChange={(day) => change({ default: day })}
        />
      )}
    </>
  );
}

export function DateRangeSettings({ field }: { field: FieldOf<"daterange"> }): ReactNode {
  const change = useFieldEdit(field);
  const range = field.dynamic_default ? undefined : field.default;
  return (
    <>
      <Setting name="default" label="Default">
        <Select
          value={field.dynamic_default ?? (range ? "fixed" : "none")}
          options={RANGES}
          onChange={(next) =>
            change({
              dynamic_default: next === "none" || next === "fixed" ? undefined : next,
              default: next === "fixed" ? { from: addDays(localToday(), -6), to: localToday() } : undefined,
            })
          }
        />
      </Setting>
      {range && (
        <div className="-mt-2 flex gap-2">
          <DateBox
            aria-label="Default start"
            value={range.from}
            onChange={(from) => change({ default: { ...range, from } })}
          />
          <DateBox aria-label="Default end" value={range.to} onChange={(to) => change({ default: { ...range, to } })} />
        </div>
      )}
    </>
  );
}
