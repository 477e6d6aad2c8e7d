import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, adminRoute, memberRoute, router } from "../../platform/rpc/index.ts";
import { findEmailPreference, setEmailPreference } from "../accounts/index.ts";
import {
  findMailServer,
  mailFormSchema,
  mailServerSchema,
  removeMailServer,
  saveMailServer,
  sendThrough,
  toMailServer,
} from "./send-mail.ts";

const SERVER = "/api/mail/server";
const MINE = "/api/mail/preferences";

const serverReplySchema = z.object({ server: mailServerSchema.nullable() });
const preferencesSchema = z.object({
  wants_email: z.boolean(),
  available: z.boolean().describe("Whether the workspace has a mail server"),
});

async function readServer(db: Db): Promise<z.input<typeof serverReplySchema>> {
  return { server: (await findMailServer(db)) ?? null };
}

async function readPreferences(db: Db, actor: Actor): Promise<z.input<typeof preferencesSchema>> {
  const mine = await findEmailPreference(db, { id: actor.id });
  return { wants_email: mine?.wants_email ?? false, available: (await findMailServer(db)) !== undefined };
}

export const mailRouter = router({
  preferences: memberRoute("GET", MINE, "Read whether you get emails")
    .output(preferencesSchema)
    .query(({ ctx }) => readPreferences(ctx.db, ctx.actor)),

  setPreferences: memberRoute("PUT", MINE, "Turn your emails on or off")
    .input(preferencesSchema.pick({ wants_email: true }))
    .output(preferencesSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await setEmailPreference(db, actor.id, input.wants_email);
      return readPreferences(db, actor);
    }),

  server: adminRoute("GET", SERVER, "Read the mail server's settings")
    .output(serverReplySchema)
    .query(({ ctx }) => readServer(ctx.db)),

  saveServer: adminRoute("PUT", SERVER, "Set the mail server")
    .input(mailFormSchema)
    .output(serverReplySchema)
    .mutation(async ({ ctx, input }) => {
      await saveMailServer(ctx, ctx.actor, input);
      return readServer(ctx.db);
    }),

  removeServer: adminRoute("DELETE", SERVER, "Remove the mail server that was set here")
    .output(serverReplySchema)
    .mutation(async ({ ctx }) => {
      await removeMailServer(ctx.db, ctx.actor);
      return readServer(ctx.db);
    }),

  test: adminRoute("POST", `${SERVER}/test`, "Send yourself an email with these settings")
    .input(mailFormSchema)
    .output(z.object({ to: z.string(), error: z.string().nullable() }))
    .mutation(async ({ ctx, input }) => {
      const to = ctx.actor.email;
      const letter = { to, subject: "Stagecraft can send email", text: `This is a test from ${ctx.http.origin}.` };
      const fault = await sendThrough(ctx, await toMailServer(ctx, input), letter, ctx.http.signal);
      return { to, error: fault?.reason ?? null };
    }),
});
