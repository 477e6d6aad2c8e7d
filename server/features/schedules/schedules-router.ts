import { z } from "zod";
import { runSchema } from "../../../shared/run/run.ts";
import { memberProcedure, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { loadDefinition, loadDraft, requireApp } from "../apps/index.ts";
import { runAfterWaiting, waitShape } from "../runs/index.ts";
import { brokenSchedules } from "./broken-schedules.ts";
import { sendHeldEmails } from "./result-emails.ts";
import { createSchedule, updateSchedule } from "./save-schedule.ts";
import { scheduleEditSchema, scheduleSchema, tickSchema } from "./schedule-schemas.ts";
import { deleteSchedule, listSchedules, listTicks, readSchedule, requireSchedule } from "./schedules.ts";
import { runNow } from "./tick-schedules.ts";

const ALL = "/api/scheduled-tasks";
const ONE = `${ALL}/:id`;
const byId = z.object({ id: z.string() });
const byApp = z.object({ app_id: z.string() });

export const schedulesRouter = router({
  list: memberProcedure
    .meta({ rest: { method: "GET", path: ALL, paged: true, summary: "List your schedules" } })
    .input(byApp.partial().extend(pageInput))
    .output(pageOf(scheduleSchema))
    .query(({ ctx, input }) => listSchedules(ctx, ctx.actor, input)),

  create: memberProcedure
    .meta({ rest: { method: "POST", path: ALL, status: 201, summary: "Schedule an App, to run as you" } })
    .input(scheduleEditSchema.extend(byApp.shape))
    .output(scheduleSchema)
    .mutation(({ ctx, input }) => createSchedule(ctx, ctx.actor, input.app_id, input)),

  get: memberProcedure
    .meta({ rest: { method: "GET", path: ONE, summary: "Read a schedule" } })
    .input(byId)
    .output(scheduleSchema)
    .query(({ ctx, input }) => readSchedule(ctx, ctx.actor, input.id)),

  update: memberProcedure
    .meta({ rest: { method: "PUT", path: ONE, summary: "Change, pause or resume a schedule" } })
    .input(scheduleEditSchema.extend(byId.shape))
    .output(scheduleSchema)
    .mutation(({ ctx, input }) => updateSchedule(ctx, ctx.actor, input.id, input)),

  delete: memberProcedure
    .meta({ rest: { method: "DELETE", path: ONE, summary: "Delete a schedule" } })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => deleteSchedule(ctx.db, ctx.actor, input.id)),

  run: memberProcedure
    .meta({ token: ["run"], rest: { method: "POST", path: `${ONE}/run`, status: 201, summary: "Run a schedule now" } })
    .input(byId.extend(waitShape))
    .output(runSchema)
    .mutation(async ({ ctx, input }) => runAfterWaiting(ctx, await runNow(ctx, ctx.actor, input.id), input.wait)),

  history: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: `${ONE}/history`, paged: true, summary: "List what a schedule did each time" },
    })
    .input(byId.extend(pageInput))
    .output(pageOf(tickSchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      listTicks(db, (await requireSchedule(db, actor, input.id)).id, input),
    ),

  sendHeldEmails: memberProcedure
    .meta({ rest: { method: "POST", path: `${ONE}/email`, summary: "Email the results that a restore held back" } })
    .input(byId.extend({ execution_id: z.string() }))
    .output(z.void())
    .mutation(async ({ ctx: { db, actor }, input }) =>
      sendHeldEmails(db, await requireSchedule(db, actor, input.id), input.execution_id),
    ),

  brokenByDraft: memberProcedure
    .meta({
      rest: {
        method: "GET",
        path: "/api/apps/:app_id/draft/broken-schedules",
        summary: "See which schedules saving the draft would break",
      },
    })
    .input(byApp)
    .output(z.array(z.string()))
    .query(async ({ ctx, input }) => {
      const { id } = await requireApp(ctx.db, ctx.actor, input.app_id, "edit");
      return (await brokenSchedules(ctx, id, await loadDraft(ctx.db, id))).map(({ message }) => message);
    }),

  brokenByVersion: memberProcedure
    .meta({
      rest: {
        method: "GET",
        path: "/api/apps/:app_id/versions/:version/broken-schedules",
        summary: "See which schedules restoring a version would break",
      },
    })
    .input(byApp.extend({ version: z.number().int() }))
    .output(z.array(z.string()))
    .query(async ({ ctx, input }) => {
      const { id } = await requireApp(ctx.db, ctx.actor, input.app_id, "edit");
      const definition = await loadDefinition(ctx.db, id, input.version);
      return (await brokenSchedules(ctx, id, definition)).map(({ message }) => message);
    }),
});
