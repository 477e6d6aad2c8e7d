// The arithmetic of days, clocks and time zones. `Intl` knows the zones' rules.
import { type DateValue, instantOf } from "../../table/date-cell.ts";
import { cached } from "./signature.ts";

export interface CalendarDate {
  /** What the calendar and the clock show, as milliseconds since 1970 if that were UTC. */
  wall: number;
  precision: "month" | "day" | "time";
  /** Milliseconds ahead of UTC. Absent for a day, and for a time that does not say where it is. */
  offset?: number;
  /** Whose rules give the offset of another day. */
  zone?: string;
}

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

/** A month, a day and an hour are each of their own kind: none is always a whole number of the next. */
export const UNITS = {
  days: { of: "day", size: 1 },
  weeks: { of: "day", size: 7 },
  months: { of: "month", size: 1 },
  years: { of: "month", size: 12 },
  hours: { of: "time", size: 60 * MINUTE },
  minutes: { of: "time", size: MINUTE },
  seconds: { of: "time", size: 1000 },
} as const;
export type Unit = (typeof UNITS)[keyof typeof UNITS];

const offsetFormat = cached((timeZone) => new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }));

/** Abbreviations are not, as `Intl` takes BST for Bangladesh. */
export function isZone(name: string): boolean {
  try {
    return /^(?:UTC|GMT)$|\//i.test(name) && Boolean(offsetFormat(name));
  } catch {
    return false;
  }
}

function offsetAt(zone: string, instant: number): number {
  const [, sign, hours = 0, minutes = 0] =
    /GMT([+\u2212-])(\d\d):(\d\d)/.exec(offsetFormat(zone).format(instant)) ?? [];
  const size = (Number(hours) * 60 + Number(minutes)) * MINUTE;
  return sign === "+" ? size : 0 - size;
}

export function momentIn(zone: string, instant: number): CalendarDate {
  const offset = offsetAt(zone, instant);
  return { wall: instant + offset, precision: "time", offset, zone };
}

/** A time that the clocks skip moves on by the gap, and one that they show twice is the first. */
function wallTimeIn(zone: string, wall: number): CalendarDate {
  const before = offsetAt(zone, wall - DAY);
  const fits = (offset: number): boolean => offsetAt(zone, wall - offset) === offset;
  return momentIn(zone, wall - ([before, offsetAt(zone, wall + DAY)].find(fits) ?? before));
}

export function fromCell(date: DateValue, zone: string | undefined): CalendarDate {
  const wall = instantOf(date, false);
  if (!date.time) return { wall, precision: date.day.length > "2027-03".length ? "day" : "month", zone };
  return { wall, precision: "time", offset: date.zone ? wall - instantOf(date, true) : undefined, zone };
}

/** A time that names no zone is taken to be this one's, and a day stays that day. */
export function inZone(date: CalendarDate, zone: string | undefined): CalendarDate {
  if (zone === undefined) return date;
  if (date.precision !== "time") return { ...date, zone };
  return date.offset === undefined ? wallTimeIn(zone, date.wall) : momentIn(zone, date.wall - date.offset);
}

function addMonths(wall: number, months: number): number {
  const date = new Date(wall);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  return date.setUTCDate(Math.min(day, date.getUTCDate()));
}

const [FIRST, LAST] = [Date.parse("0001-01-02"), Date.parse("9999-12-31T23:59:59.999Z")];

/** Days and months keep the time on the clock, and hours are those that pass. Nothing past four-digit years. */
export function addTo(date: CalendarDate, count: number, { of, size }: Unit): CalendarDate | undefined {
  const { zone } = date;
  const amount = Math.round(count * size);
  const wall = of === "month" ? addMonths(date.wall, amount) : date.wall + amount * (of === "day" ? DAY : 1);
  if (!(wall >= FIRST && wall <= LAST)) return undefined;
  if (of !== "time") {
    return zone && date.precision === "time" && amount !== 0 ? wallTimeIn(zone, wall) : { ...date, wall };
  }
  if (!zone) return { ...date, wall, precision: "time" };
  const start = asTime(date, zone);
  return momentIn(zone, start.wall - (start.offset ?? 0) + amount);
}

/** A day stands for its start. */
function asTime(date: CalendarDate, zone: string | undefined): CalendarDate {
  return inZone({ ...date, precision: "time" }, zone);
}

/** Whole units, negative if `to` is earlier. As in a comparison, offsets count where both have one. */
export function unitsBetween(from: CalendarDate, to: CalendarDate, unit: Unit): number {
  const zone = from.zone ?? to.zone;
  if (unit.of === "time") {
    const start = asTime(from, zone);
    return whole((shownBeside(asTime(to, zone), start) - start.wall) / unit.size);
  }
  const [start, end] = [inZone(from, zone), inZone(to, zone)];
  const precisions = [start.precision, end.precision];
  const hasTimes = precisions.every((precision) => precision === "time");
  const cut = (wall: number): number => {
    const day = hasTimes ? wall : Math.floor(wall / DAY) * DAY;
    return precisions.includes("month") ? new Date(day).setUTCDate(1) : day;
  };
  const [a, b] = [cut(start.wall), cut(zone ? end.wall : shownBeside(end, start))];
  if (unit.of === "day") return whole((b - a) / DAY / unit.size);
  return whole((a <= b ? monthsBetween(a, b) : -monthsBetween(b, a)) / unit.size);
}

/** What the clock of `other` shows at `date`. */
function shownBeside(date: CalendarDate, other: CalendarDate): number {
  return date.offset === undefined || other.offset === undefined ? date.wall : date.wall - date.offset + other.offset;
}

function monthsBetween(earlier: number, later: number): number {
  const [a, b] = [new Date(earlier), new Date(later)];
  const months = (b.getUTCFullYear() - a.getUTCFullYear()) * 12 + b.getUTCMonth() - a.getUTCMonth();
  return addMonths(earlier, months) > later ? months - 1 : months;
}

/** Never minus zero. */
function whole(count: number): number {
  return Math.trunc(count) || 0;
}

/** `+02:00`. */
export function writeOffset(offset: number): string {
  return (offset < 0 ? "-" : "+") + new Date(Math.abs(offset)).toISOString().slice(11, 16);
}

/** As ISO 8601 has it, which services take and every operator reads. */
export function writeDate({ wall, precision, offset }: CalendarDate): string {
  const text = new Date(wall).toISOString();
  if (precision !== "time") return text.slice(0, precision === "day" ? 10 : 7);
  return text.replace(/(?:\.000)?Z$/, offset === undefined ? "" : offset === 0 ? "Z" : writeOffset(offset));
}
