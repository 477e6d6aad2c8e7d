import type { ReactNode } from "react";
import { z } from "zod";
import { DAY_NAMES, whenOf } from "../../shared/schedules/preset.ts";
import { Checkbox } from "../ui/checkbox.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { NumberBox, readNumberText } from "../ui/number-box.tsx";
import { Select } from "../ui/select.tsx";

const KINDS = [
  { value: "daily", label: "Every day" },
  { value: "weekdays", label: "On weekdays" },
  { value: "weekly", label: "Every week" },
  { value: "monthly", label: "Every month" },
  { value: "interval", label: "At an interval" },
  { value: "cron", label: "By a cron expression" },
] as const;

const UNITS = [
  { value: "minute", label: "Minutes" },
  { value: "hour", label: "Hours" },
  { value: "day", label: "Days" },
] as const;

/** Later days are left out, since some months would have no run. */
const MONTH_DAYS = [
  ...Array.from({ length: 28 }, (_, index) => ({ value: `${index + 1}`, label: `Day ${index + 1}` })),
  { value: "L", label: "The last day" },
];

/** A preset as it is being typed: an amount that is no number is still its text. */
export const typedPresetSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["daily", "weekdays"]), time: z.string() }),
  z.object({ kind: z.literal("weekly"), time: z.string(), days: z.array(z.number()) }),
  z.object({ kind: z.literal("monthly"), time: z.string(), day: z.string() }),
  z.object({ kind: z.literal("interval"), amount: z.number().or(z.string()), unit: z.enum(["day", "hour", "minute"]) }),
  z.object({ kind: z.literal("cron"), cron: z.string() }),
]);
type Preset = z.output<typeof typedPresetSchema>;

export function whenOfTyped(preset: Preset): ReturnType<typeof whenOf> {
  if (preset.kind !== "interval") return whenOf(preset);
  return whenOf({ ...preset, amount: typeof preset.amount === "number" ? preset.amount : Number.NaN });
}

/** What a half-filled preset lacks. */
export function presetGap(preset: Preset): string | undefined {
  if ("time" in preset && !preset.time) return "Choose a time, with its hour and minutes.";
  const typed = preset.kind === "interval" && typeof preset.amount === "string" && preset.amount.trim();
  const reading = typed ? readNumberText(typed) : undefined;
  if (reading && "expected" in reading) return `The interval must be ${reading.expected}.`;
  return preset.kind === "weekly" && preset.days.length === 0 ? "Choose at least one day." : undefined;
}

function turnInto(kind: Preset["kind"], old: Preset): Preset {
  const time = "time" in old ? old.time : "09:00";
  if (kind === "interval") return { kind, amount: 1, unit: "hour" };
  if (kind === "cron") return { kind, cron: (!presetGap(old) && whenOfTyped(old).cron) || "0 9 * * *" };
  if (kind === "weekly") return { kind, time, days: [1] };
  return kind === "monthly" ? { kind, time, day: "1" } : { kind, time };
}

interface TimingEditorProps {
  preset: Preset;
  onChange: (preset: Preset) => void;
}

export function TimingEditor({ preset, onChange }: TimingEditorProps): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-4">
      <Labelled label="Repeat">
        <Select value={preset.kind} options={KINDS} onChange={(kind) => onChange(turnInto(kind, preset))} />
      </Labelled>
      {"time" in preset && (
        <Labelled label="At">
          <Input
            type="time"
            value={preset.time}
            onChange={({ target }) => onChange({ ...preset, time: target.value })}
          />
        </Labelled>
      )}
      {preset.kind === "monthly" && (
        <Labelled label="On">
          <Select value={preset.day} options={MONTH_DAYS} onChange={(day) => onChange({ ...preset, day })} />
        </Labelled>
      )}
      {preset.kind === "weekly" && (
        <fieldset aria-label="Days" className="col-span-2 flex flex-wrap gap-x-4 gap-y-2">
          {[1, 2, 3, 4, 5, 6, 0].map((day) => (
            <Checkbox
              key={day}
              label={DAY_NAMES[day]?.slice(0, 3)}
              checked={preset.days.includes(day)}
              onChange={(on) =>
                onChange({ ...preset, days: on ? [...preset.days, day] : preset.days.filter((each) => each !== day) })
              }
            />
          ))}
        </fieldset>
      )}
      {preset.kind === "interval" && (
        <div className="grid grid-cols-2 gap-2">
          <Labelled label="Every">
            <NumberBox min={1} value={preset.amount} onChange={(amount) => onChange({ ...preset, amount })} />
          </Labelled>
          <Labelled label="Unit">
            <Select value={preset.unit} options={UNITS} onChange={(unit) => onChange({ ...preset, unit })} />
          </Labelled>
        </div>
      )}
      {preset.kind === "cron" && (
        <Labelled label="Expression" hint="Minute, hour, day, month, weekday">
          <Input
            className="font-mono"
            spellCheck={false}
            maxLength={200}
            value={preset.cron}
            onChange={({ target }) => onChange({ ...preset, cron: target.value })}
          />
        </Labelled>
      )}
    </div>
  );
}
