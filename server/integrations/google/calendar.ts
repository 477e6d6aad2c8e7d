import { z } from "zod";
import { type ApiCall, defineTool, limitArgument, pageArgument, segment, succeeded } from "../../tools/index.ts";

const DAY_MS = 86_400_000;

/** Google wants a time with an offset. */
const moment = z
  .string()
  .refine(
    (text) => z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success,
    "Write a date like 2027-03-15, or a time like 2027-03-15T09:00:00+01:00.",
  );

/** An all-day event has a date in place of a time. */
const timeSchema = z.object({ date: z.string().optional(), dateTime: z.string().optional() }).default({});

const pageSchema = z.object({
  timeZone: z.string().optional(),
  nextPageToken: z.string().optional(),
  items: z
    .array(
      z.object({
        id: z.string(),
        summary: z.string().default(""),
        description: z.string().default(""),
        location: z.string().default(""),
        htmlLink: z.string().default(""),
        start: timeSchema,
        end: timeSchema,
        attendees: z.array(z.object({ email: z.string().optional() })).default([]),
      }),
    )
    .default([]),
});

export const listEvents = defineTool({
  name: "calendar_list_events",
  description: "Lists events of the runner's Google Calendar in order of time, with each repeat of a series by itself.",
  parameters: z.strictObject({
    from: moment.optional().describe("A date (its start in UTC) or a time with its offset. Now when left out."),
    to: moment.optional().describe("A date (its end in UTC) or a time with its offset. No end when left out."),
    query: z.string().optional().describe("Words to look for."),
    calendar: z.string().default("primary").describe("A calendar's id. The runner's own when left out."),
    limit: limitArgument("events", 50, 250),
    page: pageArgument,
  }),
  async call({ from, to, query, calendar, limit, page }, { api }: ApiCall) {
    // A page token is only good with the same query, so "now" travels along with it.
    const [, pagedFrom, pageToken] = /^(.+?Z) (.+)$/.exec(page ?? "") ?? [];
    const timeMin = pagedFrom ?? new Date(from ?? Date.now()).toISOString();
    const timeMax = to && new Date(Date.parse(to) + (to.includes("T") ? 0 : DAY_MS)).toISOString();
    const found = await api.ask(
      {
        to: "calendar",
        path: `/calendar/v3/calendars/${segment(calendar)}/events`,
        query: {
          timeMin,
          timeMax,
          q: query,
          singleEvents: true,
          orderBy: "startTime",
          maxResults: limit,
          pageToken: pageToken ?? page,
        },
      },
      pageSchema,
    );
    const events = found.items.map(({ id, summary, description, location, htmlLink, start, end, attendees }) => ({
      id,
      title: summary,
      start: start.dateTime ?? start.date ?? null,
      end: end.dateTime ?? lastDay(end.date),
      all_day: start.dateTime === undefined,
      location,
      description,
      attendees: attendees.flatMap(({ email }) => email ?? []),
      url: htmlLink,
    }));
    return succeeded({
      events,
      time_zone: found.timeZone ?? null,
      next_page: found.nextPageToken ? `${timeMin} ${found.nextPageToken}` : null,
    });
  },
});

/** Google gives the day after an all-day event as its end. */
function lastDay(end: string | undefined): string | null {
  return end ? new Date(Date.parse(end) - DAY_MS).toISOString().slice(0, 10) : null;
}
