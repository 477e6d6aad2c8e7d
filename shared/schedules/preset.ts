import { parseCron, type Timing } from "./timing.ts";

/** A timing as people choose it. `time` is "09:00", and Sunday is day 0. */
export type Preset =
  | { kind: "daily" | "weekdays"; time: string }
  | { kind: "weekly"; time: string; days: number[] }
  | { kind: "monthly"; time: string; day: string }
  | { kind: "interval"; amount: number; unit: keyof typeof UNIT_MINUTES }
  | { kind: "cron"; cron: string };

export const DAY_NAMES = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const UNIT_MINUTES = { day: 1440, hour: 60, minute: 1 };

type When = Omit<Timing, "timezone">;

export function presetOf({ cron, every_minutes }: When): Preset {
  if (cron === null) {
    const minutes = every_minutes ?? 1;
    const unit = (["day", "hour"] as const).find((each) => minutes % UNIT_MINUTES[each] === 0) ?? "minute";
    return { kind: "interval", amount: minutes / UNIT_MINUTES[unit], unit };
  }
  const [, minute, hour, day, days = ""] = /^(\d\d?) (\d\d?) (\S+) \* (\S+)$/.exec(cron) ?? [];
  const time = `${hour?.padStart(2, "0")}:${minute?.padStart(2, "0")}`;
  if (day === "*" && days === "*") return { kind: "daily", time };
  if (day === "*" && days === "1-5") return { kind: "weekdays", time };
  if (day === "*" && /^[0-6](,[0-6])*$/.test(days)) return { kind: "weekly", time, days: days.split(",").map(Number) };
  if (day && days === "*" && /^(L|[1-9]|1\d|2[0-8])$/.test(day)) return { kind: "monthly", time, day };
  return { kind: "cron", cron };
}

export function whenOf(preset: Preset): When {
  if (preset.kind === "interval") return { cron: null, every_minutes: preset.amount * UNIT_MINUTES[preset.unit] };
  if (preset.kind === "cron") return { cron: preset.cron.trim(), every_minutes: null };
  const [hour, minute] = preset.time.split(":").map(Number);
  const day = preset.kind === "monthly" ? preset.day : "*";
  const days = preset.kind === "weekly" ? preset.days.toSorted().join(",") : preset.kind === "weekdays" ? "1-5" : "*";
  return { cron: `${minute} ${hour} ${day} * ${days}`, every_minutes: null };
}

/** "Weekdays at 06:00". The timing must be valid. */
export function describeTiming(timing: Timing): string {
  const preset = presetOf(timing);
  switch (preset.kind) {
    case "interval":
      return preset.amount === 1 ? `Every ${preset.unit}` : `Every ${preset.amount} ${preset.unit}s`;
    case "daily":
      return `Every day at ${preset.time}`;
    case "weekdays":
      return `Weekdays at ${preset.time}`;
    case "weekly": {
      const names = preset.days.map((day) => DAY_NAMES[day] ?? "");
      return `Every ${new Intl.ListFormat("en-GB").format(names)} at ${preset.time}`;
    }
    case "monthly":
      return `Monthly on ${preset.day === "L" ? "the last day" : `day ${preset.day}`} at ${preset.time}`;
    case "cron":
      return parseCron(preset.cron, timing.timezone).describe()?.replace(/\.$/, "") ?? preset.cron;
  }
}

/** One that has no name goes by its timing. */
export function nameOfSchedule(schedule: Timing & { name: string }): string {
  return schedule.name || describeTiming(schedule);
}
