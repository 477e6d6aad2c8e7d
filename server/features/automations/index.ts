import { sql } from "kysely";
import { minutesSchema } from "../../../shared/team/alert.ts";
import { publicLinkId } from "../../../shared/team/automation.ts";
import {
  automationSearchSchema,
  listedAutomationSchema,
  searchAutomations,
} from "../../../shared/team/automation-list.ts";
import type { Db } from "../../platform/db/index.ts";
import {
  byId,
  type Feature,
  memberRoute,
  numberedPageInput,
  pageOf,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import { alertsView, forgetAlerts, watching } from "../alerts/index.ts";
import { listAutomations } from "../apps/index.ts";
import { expectRuns, watchExpectedRuns } from "./expected-runs.ts";
import { listOpenAutomations } from "./list-automations.ts";
import { reportTrouble, watchReviews } from "./run-alerts.ts";

const expectationSchema = byId.extend({ expect_every_minutes: minutesSchema.nullable() });

const automationsRouter = router({
  list: memberRoute("GET", "/api/automations", "List all that runs unattended, with what needs attention first", {
    paged: true,
  })
    .input(automationSearchSchema.extend(numberedPageInput))
    .output(pageOf(listedAutomationSchema))
    .query(async ({ ctx, input }) => {
      const found = searchAutomations(await listOpenAutomations(ctx, ctx.actor), input);
      const start = Number(input.cursor ?? 0);
      const end = start + input.limit;
      return { items: found.slice(start, end), next_cursor: end < found.length ? String(end) : null };
    }),

  expect: memberRoute(
    "PUT",
    "/api/triggers/:id/expectation",
    "Have an alert raised when a trigger starts no run for a time",
  )
    .input(expectationSchema.strict())
    .output(expectationSchema)
    .mutation(async ({ ctx, input }) => {
      await expectRuns(ctx, ctx.actor, input.id, input.expect_every_minutes);
      return input;
    }),
});

export async function watchAutomations(services: Services): Promise<void> {
  const now = services.now();
  await watching(services.db, "reviews", (trx) => watchReviews(trx, now));
  await watching(services.db, "automations", async (trx) => {
    // Both are read before the automations, so that one which is made meanwhile is not taken for gone.
    const expected = await trx.selectFrom("expected_runs").select("automation_id").execute();
    const alerts = await alertsOfAutomations(trx);
    if (expected.length + alerts.length === 0) return;
    const all = new Map((await listAutomations({ ...services, db: trx }, {})).map((one) => [one.id, one]));
    const gone = expected.map(({ automation_id }) => automation_id).filter((id) => !all.has(id));
    await watchExpectedRuns(trx, all, now);
    await trx.deleteFrom("expected_runs").where(sql<boolean>`automation_id = any(${gone})`).execute();
    const orphans = alerts.filter(({ automation_id, owner_id }) => all.get(automation_id)?.owner_id !== owner_id);
    await forgetAlerts(
      trx,
      orphans.map(({ topic }) => topic),
    );
  });
}

/** Those that only a schedule, a trigger or a webhook that still exists can end. */
function alertsOfAutomations(db: Db): Promise<{ topic: string; automation_id: string; owner_id: string | null }[]> {
  return db
    .selectFrom(alertsView)
    .select(["topic", "automation_id", "owner_id"])
    .where(
      sql<boolean>`is_open and kind <> 'review_waiting' and not starts_with(automation_id, ${publicLinkId("app_")})`,
    )
    .$narrowType<{ automation_id: string }>()
    .execute();
}

export const automationsFeature = {
  topic: "Automations",
  routers: { automations: automationsRouter },
  sweeps: (services) => [{ everyMs: 10_000, run: () => watchAutomations(services) }],
  onRunEnded: reportTrouble,
  async prune(db, logsSince): Promise<void> {
    // A mark begins with its day. This is how those of deleted automations go.
    await db.deleteFrom("automation_standings").where("mark", "<", logsSince.toISOString()).execute();
  },
} satisfies Feature;
