import { createHmac, timingSafeEqual } from "node:crypto";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { isRecord, parseJsonText, stringifyJson } from "../../../../shared/json.ts";
import { valueAsText } from "../../../../shared/language/values.ts";
import { hasEnded, runSchema, runStatusSchema } from "../../../../shared/run/run.ts";
import { OUTCOMES } from "../../../../shared/triggers/trigger.ts";
import { usualWaitSeconds } from "../../../../shared/triggers/webhook.ts";
import { escapeSlackText } from "../../../integrations/slack/index.ts";
import {
  type ArtifactRow,
  findArtifacts,
  findRun,
  gatesView,
  hasPaused,
  RUN_CHANNELS,
  type RunRow,
  withoutCallbackAddresses,
} from "../../../kernel/index.ts";
import { readBlob } from "../../../platform/blobs/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import { type Context, Refusal } from "../../../platform/rpc/index.ts";
import { runDefinition } from "../../apps/index.ts";
import { linkedResults, resultSchema } from "../../artifact-links/index.ts";
import { personOf } from "../../connects/index.ts";
import { readRun, sendArtifact, waitForRun, waitUntil } from "../../runs/index.ts";
import type { Receipt } from "../intake.ts";
import type { WebhookTrigger } from "../tables.ts";
import { HOOK_PATH, replyIn } from "../triggers.ts";
import { findHook } from "./receive-hook.ts";

interface Call {
  ctx: Context;
  reply: FastifyReply;
  trigger: WebhookTrigger;
  token: string;
}

export const acknowledgementSchema = z.object({
  outcome: z.enum(OUTCOMES),
  event_id: z.string(),
  execution_id: z.string().nullable(),
  reason: z.string().optional().describe("Of a kept event: why it does not fit the form"),
});

export const pendingSchema = z.object({
  execution_id: z.string(),
  status: runStatusSchema,
  url: z.string().describe("The run's page"),
  reply_url: z.string().describe("Answers as the call would have, with no token. It is also the Location"),
});

export const calledSchema = runSchema
  .omit({ app_name: true, runner: true, belongs_to_app: true, can_open: true, started_by: true, automation_id: true })
  .extend({ results: z.array(resultSchema) });

export function acknowledge({ reply, trigger }: Call, { outcome, event_id, run_id, misfit }: Receipt): FastifyReply {
  // Slack would show the body to whoever typed a command.
  if (trigger.config.verify?.scheme === "slack") return reply.send();
  const answer = { outcome, event_id, execution_id: run_id };
  return outcome === "kept" ? reply.status(202).send({ ...answer, reason: misfit }) : reply.send(answer);
}

/** The caller may run the App but not read it, so they see none of its name, its goals and its gates. */
export async function sendExecution(call: Call, runId: string, wait: number | undefined): Promise<FastifyReply> {
  const { ctx, reply, trigger } = call;
  await waitForRun(ctx, runId, wait);
  if (wait) await requireStillThere(call);
  const row = await requireKept(ctx, runId);
  const run = await readRun(ctx.db, await personOf(ctx.db, row.runner_id), runId);
  const grant = { origin: ctx.http.origin, webhookId: trigger.address_id ?? "", from: ctx.now() };
  const called = calledSchema.parse({
    ...run,
    stage_logs: run.stage_logs.map((log) => withoutCallbackAddresses({ ...log, goal_expanded: null })),
    gates: [],
    results: run.status === "completed" ? await linkedResults(ctx, grant, row) : [],
  });
  return reply.status(201).type("application/json").send(stringifyJson(called));
}

/** Answers as soon as the artifact exists, while later stages go on. */
export async function sendReply(call: Call, runId: string, wait: number | undefined): Promise<FastifyReply> {
  const { ctx, reply, trigger, token } = call;
  const { db, http } = ctx;
  const { verify, reply: wanted } = trigger.config;
  const first = await requireKept(ctx, runId);
  const definition = await runDefinition(db, first);
  const [stage_id, def_id] = replyIn(trigger, definition) ?? [];
  const findReply = async (): Promise<ArtifactRow | undefined> =>
    stage_id && def_id
      ? (await findArtifacts(db, { run_id: runId, stage_id, role: "output" })).find(
          (artifact) => artifact.def_id === def_id,
        )
      : undefined;

  const seconds = wait ?? wanted?.wait_seconds ?? usualWaitSeconds(verify?.scheme);
  await waitUntil(
    ctx,
    { channel: RUN_CHANNELS.events, id: runId, seconds },
    async () =>
      Boolean(await findReply()) || ((await hasPaused(db, runId)) && isHeldUp(ctx, runId, definition, stage_id)),
  );
  await requireStillThere(call);
  // In this order, so that a run which has ended has all its artifacts.
  const { status, app_id } = await requireKept(ctx, runId);
  const artifact = await findReply();
  reply.header("stagecraft-execution-id", runId);
  const message = artifact && verify?.scheme === "slack" ? await slackMessage(db, artifact) : undefined;
  if (message !== undefined)
    return reply
      .status(wanted?.status ?? 200)
      .type("text/plain; charset=utf-8")
      .send(message);
  if (artifact) return sendArtifact(reply.status(wanted?.status ?? 200), db, artifact);
  if (status === "completed" && stage_id) return reply.status(204).send();
  if (hasEnded(status)) {
    const message =
      status === "completed"
        ? "The App has nothing to reply with."
        : `The run ${status === "failed" ? status : "was cancelled"} before it had a reply.`;
    return reply.status(500).send({ code: "no_reply", message, issues: [] });
  }
  const reply_url = `${http.origin}${HOOK_PATH}${token}/runs/${runId}.${signReply(ctx, runId)}`;
  return reply
    .status(202)
    .header("location", reply_url)
    .send({ execution_id: runId, status, url: `${http.origin}/apps/${app_id}/runs/${runId}`, reply_url });
}

/** Whoever takes a webhook over knows its address and its runs' ids. Only the caller has this. */
function signReply({ secrets }: Pick<Context, "secrets">, runId: string): string {
  return createHmac("sha256", secrets.derive("webhook replies")).update(runId).digest("base64url");
}

export function isSignedReply(ctx: Pick<Context, "secrets">, runId: string, signature: string): boolean {
  const [given, right] = [Buffer.from(signature), Buffer.from(signReply(ctx, runId))];
  return given.length === right.length && timingSafeEqual(given, right);
}

/** Of a run that has ended or has a gate open: whether that is what stands in this stage's way. */
async function isHeldUp(ctx: Context, runId: string, definition: AppDefinition, stageId = ""): Promise<boolean> {
  const graph = graphOf(definition);
  const stage = graph.byId.get(stageId);
  if (!stage || hasEnded((await requireKept(ctx, runId)).status)) return true;
  const before = [stage, ...graph.upstreamOf(stage)].map(({ id }) => id);
  const gates = await ctx.db
    .selectFrom(gatesView)
    .select(["run_id", "stage_id"])
    .where((eb) => eb.and({ root_run_id: runId, status: "pending" }))
    .execute();
  return gates.some(
    ({ run_id, stage_id }) => run_id !== runId || stage_id.split(/[#/]/).some((id) => before.includes(id)),
  );
}

const LONGEST_MESSAGE_BYTES = 1024 * 1024;

/** Slack takes plain text or a message's JSON. Undefined for an artifact that is not text. */
async function slackMessage(db: Db, { format, size, blob_hash }: ArtifactRow): Promise<string | undefined> {
  if (format === "file" || format === "image" || size > LONGEST_MESSAGE_BYTES) return undefined;
  const stored = (await readBlob(db, blob_hash)).toString();
  const value = format === "json" ? parseJsonText(stored) : stored;
  return isRecord(value) ? undefined : escapeSlackText(valueAsText(value));
}

async function requireStillThere({ ctx, token }: Call): Promise<void> {
  if (await findHook(ctx.db, token)) return;
  throw new Refusal("not_found", "This address was replaced or turned off during the wait. The run was not cancelled.");
}

async function requireKept({ db }: Context, runId: string): Promise<RunRow> {
  const run = await findRun(db, runId);
  if (run) return run;
  throw new Refusal("conflict", "This event started a run before, which has been deleted since.");
}
