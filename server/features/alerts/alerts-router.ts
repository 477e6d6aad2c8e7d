import { z } from "zod";
import { alertSettingsSchema } from "../../../shared/team/alert.ts";
import type { Db } from "../../platform/db/index.ts";
import { byApp, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { namesOfUsers } from "../accounts/index.ts";
import { requireApp } from "../apps/index.ts";
import { canPostToSlack } from "../connects/index.ts";
import { findSettings, saveSettings, settingsPath, unreachedOf } from "./settings.ts";
import { asMarkdown, noteSlackWorks, send } from "./slack-posts.ts";

const PATH = "/api/apps/:app_id/alerts";

const factsShape = {
  slack: z.object({
    connect: z.string().nullable().describe("The shared connect that posts"),
    lacks: z.string().nullable().describe("Why nothing can be posted"),
    error: z.string().nullable().describe("Why the last alert was not posted"),
  }),
  unreached: z.array(z.string()).describe("Those who are named, and get nothing since they cannot open the App"),
};
const replySchema = alertSettingsSchema.extend(factsShape);

/** A reply's facts are taken back and ignored, so that read, edit, write works. */
const editSchema = z.strictObject({
  ...alertSettingsSchema.partial().shape,
  ...byApp.shape,
  slack: z.unknown().optional(),
  unreached: z.unknown().optional(),
});

async function readSettings(db: Db, appId: string): Promise<z.output<typeof replySchema>> {
  const { slack_error: error, ...settings } = await findSettings(db, appId);
  const able = await canPostToSlack(db, appId);
  const outsiders = (await unreachedOf(db, appId, settings.people)).map(({ id }) => id);
  return {
    ...settings,
    slack: { connect: able.ok ? able.name : null, lacks: able.ok ? null : able.reason, error },
    unreached: await namesOfUsers(db, [...new Set(outsiders)]),
  };
}

export const alertsRouter = router({
  get: memberRoute("GET", PATH, "Read who gets an App's alerts, and which")
    .input(byApp)
    .output(replySchema)
    .query(async ({ ctx: { db, actor }, input }) =>
      readSettings(db, (await requireApp(db, actor, input.app_id, "edit")).id),
    ),

  set: memberRoute("PUT", PATH, "Change who gets an App's alerts, and which")
    .input(editSchema)
    .output(replySchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      const { id } = await requireApp(db, actor, input.app_id, "edit");
      await saveSettings(db, actor, id, input);
      return readSettings(db, id);
    }),

  test: memberRoute("POST", `${PATH}/test`, "Post a test alert to the App's Slack channel, or to another")
    .input(byApp.extend({ slack_channel: alertSettingsSchema.shape.slack_channel.optional() }))
    .output(z.object({ slack_channel: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const { db, actor, http } = ctx;
      const app = await requireApp(db, actor, input.app_id, "edit");
      const saved = (await findSettings(db, app.id)).slack_channel;
      const slack_channel = input.slack_channel ?? saved;
      if (slack_channel === null) throw new Refusal("conflict", "Name a Slack channel first.");
      const text = [
        `**Test:** ${asMarkdown(`${actor.name} is checking that the alerts of ${app.name} arrive here.`)}`,
        `[Open it in Stagecraft](${http.origin}${settingsPath(app.id)})`,
      ].join("\n");
      const outcome = await send(ctx, app.id, slack_channel, text);
      if (outcome.status !== "ok") throw new Refusal("conflict", outcome.message);
      if (slack_channel === saved) await noteSlackWorks(db, app.id);
      return { slack_channel };
    }),
});
