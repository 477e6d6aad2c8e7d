import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { runSchema } from "../../../shared/run/run.ts";
import { withoutCallbackAddresses } from "../../kernel/index.ts";
import { languagesIn } from "../../platform/content/index.ts";
import { type Db, newId, storableText } from "../../platform/db/index.ts";
import {
  type Actor,
  byApp,
  type Context,
  memberRoute,
  publicRoute,
  Refusal,
  router,
  type Services,
  timestampSchema,
} from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import { auditedApp, requireApp } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { readRun, requireRun, waitForRun, waitShape } from "../runs/index.ts";
import { linkedResults } from "./artifact-links.ts";
import { noSuchAddress, receiveCall } from "./receive-call.ts";
import type { IncomingRow } from "./tables.ts";
import { resultSchema } from "./webhook-schemas.ts";

const INCOMING_PATH = "/api/hooks/";

const incomingSchema = z.object({
  url: z.string().nullable().describe("Whoever has it can start runs as you. Null while it is off, or hidden"),
  is_hidden: z.boolean().describe("It works, but a restore without the secret left no way to show its address"),
  ignore_unknown_keys: z.boolean(),
  last_called_at: timestampSchema.nullable(),
  last_refusal: z.string().nullable().describe("Why the last call started no run"),
});

export function findIncoming(db: Db, token: string): Promise<IncomingRow | undefined> {
  return db
    .selectFrom("incoming_webhooks")
    .selectAll()
    .where("token_hash", "=", hash("sha256", token))
    .executeTakeFirst();
}

/** The incoming webhook of this server that `url` names. With no public address, a server has any number of names. */
export async function incomingAt({ db, settings }: Services, url: URL): Promise<IncomingRow | undefined> {
  const isHere = url.origin === (settings.publicUrl ?? url.origin) && url.pathname.startsWith(INCOMING_PATH);
  return isHere ? findIncoming(db, url.pathname.slice(INCOMING_PATH.length)) : undefined;
}

async function readIncoming(
  { db, secrets, http }: Context,
  actor: Actor,
  appId: string,
): Promise<z.input<typeof incomingSchema>> {
  await requireApp(db, actor, appId, "read");
  const row = await db
    .selectFrom("incoming_webhooks")
    .selectAll()
    .where((eb) => eb.and({ app_id: appId, owner_id: actor.id }))
    .executeTakeFirst();
  if (!row)
    return { url: null, is_hidden: false, ignore_unknown_keys: false, last_called_at: null, last_refusal: null };
  const token = secrets.decrypt(row.sealed_token);
  return { ...row, url: token ? `${http.origin}${INCOMING_PATH}${token}` : null, is_hidden: !token };
}

/** Turns it on if it is off. `replace` gives it a new address, which also ends the links that the old one gave out. */
async function saveIncoming(
  { db, secrets }: Services,
  actor: Actor,
  { app_id, ignore_unknown_keys, replace }: { app_id: string; ignore_unknown_keys?: boolean; replace?: boolean },
): Promise<void> {
  await requireApp(db, actor, app_id, "run");
  const token = randomBytes(24).toString("hex");
  const address = { id: newId("inhook"), token_hash: hash("sha256", token), sealed_token: secrets.encrypt(token) };
  await audited(
    db,
    { actor, action: "sharing.incoming_saved", app: auditedApp(app_id), detail: { replace } },
    async (trx) => {
      await holdMember(trx, actor.id);
      await trx
        .insertInto("incoming_webhooks")
        .values({ ...address, app_id, owner_id: actor.id, ignore_unknown_keys })
        .onConflict((conflict) =>
          conflict
            .columns(["app_id", "owner_id"])
            .doUpdateSet({ app_id, ignore_unknown_keys, ...(replace && address) }),
        )
        .execute();
    },
  );
}

async function removeIncoming(db: Db, actor: Actor, app_id: string): Promise<void> {
  await requireApp(db, actor, app_id, "read");
  await audited(db, { actor, action: "sharing.incoming_removed", app: auditedApp(app_id) }, (trx) =>
    trx
      .deleteFrom("incoming_webhooks")
      .where((eb) => eb.and({ app_id, owner_id: actor.id }))
      .execute(),
  );
}

const MINE = "/api/apps/:app_id/incoming-webhook";

const callSchema = z.object({
  token: z.string(),
  input: z
    .unknown()
    .describe("The form's answers, by field id. A file field takes a link, or in a multipart form the file"),
  idempotency_key: z.string().min(1).max(255).transform(storableText).optional(),
  ...waitShape,
});
const calledSchema = runSchema.omit({ app_name: true, runner: true }).extend({ results: z.array(resultSchema) });

/** The caller may run the App but not read it, so they see none of its name, its goals and its gates. */
async function answerCall(ctx: Context, call: z.output<typeof callSchema>): Promise<z.input<typeof calledSchema>> {
  const { origin, signal } = ctx.http;
  const incoming = await findIncoming(ctx.db, call.token);
  if (!incoming) throw noSuchAddress();
  const { owner, runId } = await receiveCall(ctx, incoming, {
    body: call.input ?? {},
    key: call.idempotency_key,
    // Every browser names an origin in a POST, if only as "null".
    isFromPage: ctx.http.headers.has("origin"),
    languages: languagesIn(ctx.http.headers.get("accept-language") ?? undefined),
    signal,
  });
  await waitForRun(ctx, runId, call.wait);
  if (call.wait && !(await findIncoming(ctx.db, call.token))) {
    throw new Refusal(
      "not_found",
      "This address was replaced or turned off during the wait. The run was not cancelled.",
    );
  }
  const run = await readRun(ctx.db, owner, runId);
  const grant = { origin, webhookId: incoming.id, from: ctx.now() };
  return {
    ...run,
    stage_logs: run.stage_logs.map((log) => withoutCallbackAddresses({ ...log, goal_expanded: null })),
    gates: [],
    results: run.status === "completed" ? await linkedResults(ctx, grant, await requireRun(ctx.db, runId)) : [],
  };
}

export const incomingRouter = router({
  get: memberRoute("GET", MINE, "Read your incoming webhook for an App")
    .input(byApp)
    .output(incomingSchema)
    .query(({ ctx, input }) => readIncoming(ctx, ctx.actor, input.app_id)),

  save: memberRoute("PUT", MINE, "Turn your incoming webhook on, change it or replace it")
    .input(byApp.extend({ ignore_unknown_keys: z.boolean().optional(), replace: z.boolean().optional() }))
    .output(incomingSchema)
    .mutation(async ({ ctx, input }) => {
      await saveIncoming(ctx, ctx.actor, input);
      return readIncoming(ctx, ctx.actor, input.app_id);
    }),

  remove: memberRoute("DELETE", MINE, "Turn your incoming webhook off")
    .input(byApp)
    .output(incomingSchema)
    .mutation(async ({ ctx, input }) => {
      await removeIncoming(ctx.db, ctx.actor, input.app_id);
      return readIncoming(ctx, ctx.actor, input.app_id);
    }),

  receive: publicRoute("POST", `${INCOMING_PATH}:token`, "Start a run by an incoming webhook", {
    status: 201,
    body: "input",
    takesForms: true,
    headers: { "Idempotency-Key": "idempotency_key" },
  })
    .input(callSchema)
    .output(calledSchema)
    .mutation(({ ctx, input }) => answerCall(ctx, input)),
});
