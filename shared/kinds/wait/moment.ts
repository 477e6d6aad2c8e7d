import { LIMITS } from "../../limits.ts";
import { ok, type Result, refused } from "../../result.ts";
import { instantOf, isMonth, readDate } from "../../table/date-cell.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
export const LONGEST_WAIT_MS = LIMITS.waitDays * DAY_MS;

export function isTimeZone(zone: string): boolean {
  try {
    return offsetAt(0, zone) !== undefined;
  } catch {
    return false;
  }
}

/** The moment that a wait's `until` names. A day means its start. */
export function readMoment(written: string, zone: string = "UTC", now: number): Result<number> {
  const text = written.trim();
  const refusal = (message: string): Result<never> => refused({ path: "", message });
  const date = readDate(text, undefined);
  if (date && "fault" in date) return refusal(`${date.fault}.`);
  if (!date || isMonth(date)) {
    const given = text ? `“${text.slice(0, 100)}” is not a date or a time` : "The time is empty";
    return refusal(`${given}. Write one like 2027-03-15 or 2027-03-15 09:00.`);
  }
  const onClock = instantOf(date, true);
  // The offset is that at the moment itself, which may lie across a change of the clocks from the first guess.
  const moment = date.zone ? onClock : onClock - offsetAt(onClock - offsetAt(onClock, zone), zone);
  return moment - now > LONGEST_WAIT_MS
    ? refusal(`${text} is more than ${LIMITS.waitDays} days away, which is the limit.`)
    : ok(moment);
}

function offsetAt(moment: number, timeZone: string): number {
  const name = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(moment);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(name) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
