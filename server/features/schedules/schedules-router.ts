import { z } from "zod";
import { brokenSchedulesIn } from "../../../shared/app/breakage.ts";
import { runSchema } from "../../../shared/run/run.ts";
import { byApp, byId, memberRoute, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { brokenBySaving } from "../apps/index.ts";
import { runAfterWaiting, waitShape } from "../runs/index.ts";
import { sendUnsentEmails } from "./result-emails.ts";
import { createSchedule, deleteSchedule, updateSchedule } from "./save-schedule.ts";
import {
  controlSchedule,
  listSchedules,
  listTicks,
  readSchedule,
  requireSchedule,
  scheduleEditSchema,
  scheduleSchema,
  tickSchema,
} from "./schedules.ts";
import { runNow } from "./tick-schedules.ts";

const ALL = "/api/scheduled-tasks";
const ONE = `${ALL}/:id`;

export const schedulesRouter = router({
  list: memberRoute("GET", ALL, "List your schedules, and those of the Apps that you edit", { paged: true })
    .input(byApp.partial().extend(pageInput))
    .output(pageOf(scheduleSchema))
    .query(({ ctx, input }) => listSchedules(ctx, ctx.actor, input)),

  create: memberRoute("POST", ALL, "Schedule an App, to run as you or as itself", { status: 201 })
    .input(scheduleEditSchema.extend(byApp.shape))
    .output(scheduleSchema)
    .mutation(({ ctx, input }) => createSchedule(ctx, ctx.actor, input.app_id, input)),

  get: memberRoute("GET", ONE, "Read a schedule")
    .input(byId)
    .output(scheduleSchema)
    .query(({ ctx, input }) => readSchedule(ctx, ctx.actor, input.id)),

  update: memberRoute("PUT", ONE, "Change, pause, resume or hand over a schedule")
    .input(scheduleEditSchema.extend(byId.shape))
    .output(scheduleSchema)
    .mutation(({ ctx, input }) => updateSchedule(ctx, ctx.actor, input.id, input)),

  delete: memberRoute("DELETE", ONE, "Delete a schedule")
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => deleteSchedule(ctx.db, ctx.actor, input.id)),

  run: memberRoute("POST", `${ONE}/run`, "Run a schedule now", { token: ["run"], status: 201 })
    .input(byId.extend(waitShape))
    .output(runSchema)
    .mutation(async ({ ctx, input }) => runAfterWaiting(ctx, await runNow(ctx, ctx.actor, input.id), input.wait)),

  history: memberRoute("GET", `${ONE}/history`, "List what a schedule did each time", { token: ["read"], paged: true })
    .input(byId.extend(pageInput))
    .output(pageOf(tickSchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      listTicks(db, actor, (await requireSchedule(db, actor, input.id)).id, input),
    ),

  sendUnsentEmails: memberRoute("POST", `${ONE}/email`, "Email a run's results to those who have not had them")
    .input(byId.extend({ execution_id: z.string() }))
    .output(z.void())
    .mutation(async ({ ctx: { db, actor }, input }) =>
      sendUnsentEmails(db, await controlSchedule(db, actor, input.id), input.execution_id),
    ),

  brokenByDraft: memberRoute(
    "GET",
    "/api/apps/:app_id/draft/broken-schedules",
    "See which schedules and triggers saving the draft would break",
  )
    .input(byApp)
    .output(z.array(z.string()))
    .query(async ({ ctx, input }) => brokenSchedulesIn(await brokenBySaving(ctx, input.app_id))),

  brokenByVersion: memberRoute(
    "GET",
    "/api/apps/:app_id/versions/:version/broken-schedules",
    "See which schedules and triggers restoring a version would break",
  )
    .input(byApp.extend({ version: z.number().int() }))
    .output(z.array(z.string()))
    .query(async ({ ctx, input }) => brokenSchedulesIn(await brokenBySaving(ctx, input.app_id, input.version))),
});
