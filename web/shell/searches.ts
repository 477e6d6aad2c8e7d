import { z } from "zod";
import { checkedEditionSchema } from "../../shared/checks/check-run.ts";
import { statusFilterSchema } from "../../shared/run/run-filter.ts";
import { triggerSchema } from "../../shared/run/trigger.ts";
import { AUDIT_AREAS } from "../../shared/team/audit-areas.ts";
import { AUTOMATION_KINDS } from "../../shared/team/automation.ts";
import { LOCAL_PATH } from "../../shared/team/sign-in.ts";
import { isFilterDay } from "../runs/lists/list-filter.ts";

/** A part of an address that does not parse is left out, so that an old or mistyped link still opens its page. */
function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

// The router reads `?q=2027` as a number.
const text = lenient(z.union([z.string(), z.number().transform(String)]));

const runPlace = z.object({
  stage: text,
  at: text,
  item: lenient(z.int().min(1)),
  tab: lenient(z.enum(["trace", "input", "output", "changes", "timeline", "effects"])),
});

const day = lenient(z.iso.date().refine(isFilterDay));

const runList = z.object({
  q: text,
  status: lenient(statusFilterSchema),
  version: lenient(z.int32().min(1)),
  person: text,
  trigger: lenient(triggerSchema),
  automation: text,
  from: day,
  to: day,
  tests: lenient(z.literal(true)),
});

const edition = lenient(z.union([z.int().min(1), z.enum(["draft", "upstream"])]));

export const SEARCHES = {
  signIn: z.object({ next: lenient(z.string().regex(LOCAL_PATH)), failure: text }),
  settings: z.object({
    area: lenient(z.enum(AUDIT_AREAS)),
    person: text,
    from: day,
    to: day,
    skill: text,
    handover: text,
    add: lenient(z.enum(["instructions", "script", "http", "mcp"])),
    signed: lenient(z.enum(["denied", "expired", "failed"])),
  }),
  reference: z.object({ q: text, topic: text, route: text }),
  automations: z.object({
    q: text,
    app: text,
    kind: lenient(z.enum(AUTOMATION_KINDS)),
    state: lenient(z.enum(["attention", "active", "paused", "problem", "lacks_connect"])),
    whose: lenient(z.enum(["app", "me"])),
  }),
  schedules: z.object({ schedule: text, email: text, edit: lenient(z.literal(true)) }),
  trigger: z.object({ tab: lenient(z.literal("settings")), outcome: text, event: text }),
  tables: z.object({ archived: lenient(z.literal(true)) }),
  table: z.object({ q: text, sort: text, descending: lenient(z.literal(true)) }),
  appSettings: z.object({ deliveries: text }),
  oneTimeLink: z.object({ token: text }),
  library: z.object({ show: lenient(z.enum(["mine", "team", "archived"])), q: text, tag: text }),
  forks: z.object({ show: lenient(z.enum(["updates", "changes"])), proposal: text }),
  runTab: runPlace.extend({ run: text, answers: text }),
  design: z.object({ stage: text, setting: text, run: text, tested: text, trigger: text, schedule: text }),
  runList,
  allRuns: runList.extend({ app: text }),
  compareRuns: z.object({ a: text, b: text }),
  run: runPlace.extend({ rerun: text, revision: text }),
  app: z.object({ chat: text }),
  newChat: z.object({ build: lenient(z.literal(true)) }),
  checks: z.object({
    from: lenient(checkedEditionSchema.or(z.literal("none"))),
    to: lenient(checkedEditionSchema),
    example: text,
    repeat: lenient(z.int().min(1)),
  }),
  versions: z.object({
    from: edition,
    to: edition,
    version: lenient(z.int().min(1)),
    view: lenient(z.enum(["sides", "json"])),
    stage: text,
  }),
};
