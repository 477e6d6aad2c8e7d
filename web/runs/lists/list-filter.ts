import type { z } from "zod";
import { addDays } from "../../../shared/fields/date.ts";
import type { RunScope, statusFilterSchema } from "../../../shared/run/run-filter.ts";
import type { Trigger } from "../../../shared/run/trigger.ts";

export const THE_APP = "app";

/** As the address holds it. */
export interface ListFilter {
  /** Words to look for. */
  q?: string;
  /** Only where the page is not an App's own. */
  app?: string;
  status?: z.output<typeof statusFilterSchema>;
  version?: number;
  /** An id, or `THE_APP`. */
  person?: string;
  trigger?: Trigger;
  /** The id of a schedule, a trigger or a public link. */
  automation?: string;
  /** The first and the last day, in the viewer's time zone. */
  from?: string;
  to?: string;
  tests?: true;
}

export function isNarrowed({ tests: _widens, ...filter }: ListFilter): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}

/** A check's runs are test runs, so asking for them is asking for those. */
export function showsTests({ tests, trigger }: ListFilter): boolean {
  return tests === true || trigger === "check";
}

export function scopeOf({ person, trigger, automation, from, to }: ListFilter, appId?: string): RunScope {
  const startOf = (day: string): string => new Date(`${day}T00:00`).toISOString();
  return {
    runner_id: person === THE_APP ? appId : person,
    trigger,
    automation_id: automation,
    since: from && startOf(from),
    before: to && startOf(addDays(to, 1)),
  };
}

/** A year that is still being typed, such as 0002, is no filter yet. */
export function isFilterDay(text: string): boolean {
  return /^(?!9999)[1-9]\d{3}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
}
