import { unescape as unescapeLogin } from "node:querystring";
import { z } from "zod";
import { sourceType } from "../../../shared/app/port-types.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { renderValue, TemplateFailure } from "../../../shared/language/template.ts";
import { withoutErrorPage } from "../../../shared/service-reply.ts";
import {
  type BodyTemplate,
  bodyIssues,
  type DeliveryAttempt,
  namesUsed,
  translateBody,
  variablesOfBody,
} from "../../../shared/webhooks.ts";
import { findArtifacts, type RunRow, runDuration, unmetIn } from "../../kernel/index.ts";
import { LOST } from "../../platform/config/index.ts";
import { contentToValue, loadContent } from "../../platform/content/index.ts";
import { storableText } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/index.ts";
import { exchange, redact, rulesFor } from "../../platform/outbound/index.ts";
import { Refusal, type Services, type WorkerServices } from "../../platform/rpc/index.ts";
import { decodeText } from "../../tools/index.ts";
import { clearAlert, raiseAlert, resolveAlert } from "../alerts/index.ts";
import { appsView, loadDefinition, runDefinition } from "../apps/index.ts";
import { artifactLink, type LinkGrant, linkedResults } from "../artifact-links/index.ts";
import { requireRun } from "../runs/index.ts";
import { deliverWithin, hookAt } from "../triggers/index.ts";
import { requireVariables, variableSource } from "../variables/index.ts";
import { DELIVER_WEBHOOK, hasGivenUp, scheduleIdOf } from "./deliveries.ts";
import type { DeliveryRow, WebhookRow } from "./tables.ts";

/** The pauses between its eight attempts. */
const BACK_OFF_SECONDS = [5, 30, 300, 1800, 7200, 18_000, 36_000];

interface Outcome {
  verdict: "delivered" | "again" | "failed";
  status: number | null;
  detail: string;
  /** Where a redirect points. It may hold the receiver's secret, so it is logged and never emailed. */
  location?: string;
}

const LIMITS = { maxBodyMb: 1, timeoutMs: 30_000 };
const LOGGED_CHARACTERS = 500;

function automatic(attempts: DeliveryAttempt[]): number {
  return attempts.filter(({ by_hand }) => !by_hand).length;
}

/**
 * Makes one attempt, logs it, and queues the next. A job that is run again after it was logged does nothing. One with
 * no `attempt` is a person's extra try.
 */
export async function deliverWebhook(services: WorkerServices, payload: unknown, signal: AbortSignal): Promise<void> {
  const { db } = services;
  const { id, attempt } = z.object({ id: z.string(), attempt: z.int().nullable() }).parse(payload);
  const delivery = await db.selectFrom("webhook_deliveries").selectAll().where("id", "=", id).executeTakeFirst();
  if (delivery?.status !== "pending" || (attempt !== null && automatic(delivery.attempts) !== attempt)) return;
  const webhook = await db
    .selectFrom("webhooks")
    .innerJoin(appsView, "apps.id", "app_id")
    .selectAll("webhooks")
    .select("archived_at")
    .where("webhooks.id", "=", delivery.webhook_id)
    .executeTakeFirst();
  if (!webhook) return;

  const by_hand = delivery.by_hand || attempt === null;
  const stopped = webhook.archived_at ? "The App is archived." : !webhook.enabled && !by_hand && "It was paused.";
  const outcome: Outcome = stopped
    ? { verdict: "failed", status: null, detail: `Not sent. ${stopped}` }
    : await send(services, webhook, { ...delivery, by_hand }, signal);
  // A worker that is stopping has learnt nothing about the receiver, so the job is left to another.
  if (outcome.status === null) signal.throwIfAborted();
  await record(services, webhook, { id, attempt }, outcome, !stopped);
}

async function send(
  services: WorkerServices,
  webhook: WebhookRow,
  delivery: DeliveryRow,
  signal: AbortSignal,
): Promise<Outcome> {
  const { db, secrets } = services;
  const run = await requireRun(db, delivery.run_id);
  const unsent = (why: string): Outcome => ({ verdict: "failed", status: null, detail: `Not sent. ${why}` });
  if (webhook.sealed_url === LOST)
    return unsent("Its address was not restored from the backup. Edit it to enter that.");
  if (run.is_restored && !delivery.by_hand) {
    return unsent("The run was restored from a backup, and the original may have sent this. If not, use Send again.");
  }
  const url = new URL(secrets.decrypt(webhook.sealed_url));
  try {
    const body = stringifyJson(await webhookBody(services, webhook, run, delivery.created_at));
    const headers = await signedHeaders(delivery.id, body, secrets.decrypt(webhook.sealed_secret));
    const hook = await hookAt(services, url);
    if (!hook) return await post(services, url, { headers, body }, { privateHosts: !run.is_public, signal });
    const receipt = await deliverWithin(services, hook, { url, headers, body, signal }, run);
    const runId = "run_id" in receipt && receipt.run_id;
    return runId
      ? { verdict: "delivered", status: 201, detail: `Started the run ${runId}.` }
      : { verdict: "delivered", status: 200, detail: "It was taken, and started no run." };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { verdict: error.code === "rate_limited" ? "again" : "failed", status: null, detail: error.message };
  }
}

async function record(
  { db, secrets, now }: WorkerServices,
  webhook: WebhookRow,
  { id, attempt }: { id: string; attempt: number | null },
  { verdict, status, detail, location }: Outcome,
  tellsOwner: boolean,
): Promise<void> {
  const pause = verdict === "again" && attempt !== null ? BACK_OFF_SECONDS[attempt] : undefined;
  const state = verdict !== "again" ? verdict : pause || attempt === null ? "pending" : "failed";
  const logged = storableText(location ? `${detail} That is ${location}` : detail);
  const made = { at: now().toISOString(), status, detail: logged, by_hand: attempt === null || undefined };
  const topic = `webhook:${webhook.id}`;
  await db.transaction().execute(async (trx) => {
    // Also keeps an extra try and an automatic one from overwriting each other.
    await trx.selectFrom("webhooks").select("id").where("id", "=", webhook.id).forNoKeyUpdate().execute();
    const delivery = await trx.selectFrom("webhook_deliveries").selectAll().where("id", "=", id).executeTakeFirst();
    if (!delivery || (delivery.status !== "pending" && state !== "delivered")) return;
    const nextAt = pause ? new Date(now().getTime() + pause * 1000) : delivery.next_attempt_at;
    await trx
      .updateTable("webhook_deliveries")
      .set({
        status: state,
        attempts: JSON.stringify([...delivery.attempts, made]),
        next_attempt_at: state === "pending" ? nextAt : null,
      })
      .where("id", "=", id)
      .execute();
    if (pause) await addJob(trx, DELIVER_WEBHOOK, { id, attempt: automatic(delivery.attempts) + 1 }, pause * 1000);
    if (state === "delivered" && delivery.by_hand && !(await hasGivenUp(trx, webhook.id)))
      await clearAlert(trx, topic, webhook.app_id);
    else if (state === "delivered") await resolveAlert(trx, topic);
    if (status === 410)
      await trx.updateTable("webhooks").set({ enabled: false }).where("id", "=", webhook.id).execute();
    // Whoever asked for it has seen a first attempt fail.
    const wasWatched = attempt === null || (delivery.by_hand && attempt === 0);
    if (state !== "failed" || !tellsOwner || wasWatched) return;
    const url = URL.parse(secrets.decrypt(webhook.sealed_url));
    await raiseAlert(trx, {
      owner_id: webhook.owner_id,
      automation_id: webhook.schedule_id ?? webhook.id,
      app_id: webhook.app_id,
      topic,
      kind: "not_delivered",
      title: `A webhook ${url ? `to ${url.host} ` : ""}was not delivered`,
      body: status === null ? detail : `It answered ${status}. ${detail}`,
      path: `/apps/${webhook.app_id}/settings?deliveries=${webhook.id}`,
    });
  });
}

/** As Standard Webhooks has them. */
async function signedHeaders(id: string, body: string, secret: string): Promise<Record<string, string>> {
  const { Webhook } = await import("standardwebhooks");
  const sentAt = new Date();
  return {
    "content-type": "application/json",
    "user-agent": "Stagecraft",
    "idempotency-key": id,
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, sentAt, body),
  };
}

/** A redirect is not followed, since that would turn the request into an empty GET. */
async function post(
  { settings }: Pick<Services, "settings">,
  url: URL,
  { body, ...message }: { headers: Record<string, string>; body: string },
  call: { privateHosts: boolean; signal: AbortSignal },
): Promise<Outcome> {
  const login = url.username && Buffer.from(unescapeLogin(`${url.username}:${url.password}`)).toString("base64");
  const headers = { ...message.headers, ...(login && { authorization: `Basic ${login}` }) };
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`it took over ${LIMITS.timeoutMs / 1000} s`)),
    LIMITS.timeoutMs,
  );
  const result = await exchange(
    { method: "POST", url, headers, body, signal: AbortSignal.any([call.signal, deadline.signal]) },
    rulesFor(call, { allowHosts: settings.allowHosts, ...LIMITS }),
  ).finally(() => clearTimeout(timer));

  if (!("head" in result)) return { verdict: "again", status: null, detail: `No answer: ${result.reason}.` };
  const { status, headers: answered } = result.head;
  if (status === 410) return { verdict: "failed", status, detail: "It wants no more, so the webhook is now paused." };
  if (status >= 300 && status < 400) {
    const target = answered.location && URL.parse(answered.location, url.origin + url.pathname);
    const detail = "It redirects, and redirects are not followed. Give the webhook the address that it redirects to.";
    return {
      verdict: "failed",
      status,
      detail,
      location: target ? target.href.slice(0, LOGGED_CHARACTERS) : undefined,
    };
  }
  const text = result.kind === "answered" && (await decodeText(result.body, answered["content-type"] ?? ""));
  const answer = redact(withoutErrorPage(text || ""), [login]);
  return { verdict: status < 300 ? "delivered" : "again", status, detail: answer.slice(0, LOGGED_CHARACTERS) };
}

const INLINE_BYTES = 1024 * 1024;

const pageOf = (origin: string, run: RunRow): string => `${origin}/apps/${run.app_id}/runs/${run.id}`;

/** The same on every attempt, since its links count from `queuedAt`. Refuses a template that this run cannot fill. */
async function webhookBody(
  services: WorkerServices,
  webhook: WebhookRow,
  run: RunRow,
  queuedAt: Date,
): Promise<unknown> {
  const { db, origin } = services;
  const grant = { origin, webhookId: webhook.id, from: queuedAt };
  if (webhook.body) return fillTemplate(services, grant, run, webhook.body, webhook.body_version);
  const { id, app_id, app_version, status, left_out, trigger, input, error, usage } = run;

  return {
    type: `run.${status}`,
    timestamp: run.ended_at?.toISOString(),
    data: {
      id,
      url: pageOf(origin, run),
      app_id,
      app_name: (await runDefinition(db, run)).name,
      app_version,
      status,
      left_out,
      unmet: await unmetIn(db, id),
      trigger,
      schedule_id: await scheduleIdOf(services, run),
      input,
      error,
      usage,
      duration_ms: runDuration(run),
      results: await linkedResults(services, grant, run),
    },
  };
}

async function fillTemplate(
  services: WorkerServices,
  grant: LinkGrant,
  run: RunRow,
  written: BodyTemplate,
  writtenFor: number,
): Promise<unknown> {
  const { db } = services;
  const definition = await runDefinition(db, run);
  const body = translateBody(written, await loadDefinition(db, run.app_id, writtenFor), definition);
  const vars = await requireVariables(variableSource(db, run.vars), variablesOfBody(body), "body");
  const [misfit] = bodyIssues(body, definition);
  if (misfit) throw new Refusal("invalid", `The webhook's body does not fit v${run.app_version}. ${misfit.message}`);

  const used = new Set(namesUsed(body));
  const stages: Record<string, object> = Object.create(null);
  const links: Record<string, object> = Object.create(null);
  for (const artifact of await findArtifacts(db, { run_id: run.id, role: "output" })) {
    const { id, stage_id, def_id, size, format } = artifact;
    const source = `${stage_id}.${def_id}`;
    links[stage_id] = { ...links[stage_id], [def_id]: artifactLink(services, grant, id) };
    if (!used.has(`stages.${source}`)) continue;
    if (size > INLINE_BYTES) {
      throw new Refusal("too_large", `${source} is over 1 MB, too large for a body. Send {{links.${source}}} instead.`);
    }
    const value = contentToValue(await loadContent(db, artifact), sourceType(definition, source) ?? { format });
    stages[stage_id] = { ...stages[stage_id], [def_id]: value };
  }
  const { id, status, left_out, app_version, error, input } = run;
  const facts = {
    id,
    status,
    left_out,
    unmet: await unmetIn(db, id),
    app_version,
    app_name: definition.name,
    error: error?.message,
    url: pageOf(grant.origin, run),
  };
  try {
    return renderValue(body, {
      values: { run: facts, input, stages, links, vars },
      now: (run.ended_at ?? grant.from).getTime(),
    });
  } catch (failure) {
    throw failure instanceof TemplateFailure ? new Refusal("invalid", failure.message) : failure;
  }
}
