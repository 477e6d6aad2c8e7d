import { expect, test } from "vitest";
import { formerZoneName, timeZones } from "./time-zones.ts";
import { timesAfter } from "./timing.ts";

test("a renamed zone is listed once, under today's name, and runs at the same times under both", () => {
  const zones = timeZones("Asia/Calcutta");
  expect(zones).toEqual(expect.arrayContaining(["UTC", "Asia/Kolkata", "Europe/Kyiv", "Asia/Ho_Chi_Minh"]));
  const times = (timezone: string) =>
    timesAfter({ cron: "0 9 1 * *", every_minutes: null, timezone }, new Date("2027-01-01"), 12);
  const renamed = zones.flatMap((zone) => [formerZoneName(zone) ?? []].flat().map((former) => ({ zone, former })));
  expect(renamed).toHaveLength(19);
  for (const { zone, former } of renamed) {
    expect(zones).not.toContain(former);
    expect(times(zone)).toEqual(times(former));
  }
});
