import { hash } from "node:crypto";
import { Readable } from "node:stream";
import type { Json } from "../../../../shared/json.ts";
import { TemplateFailure } from "../../../../shared/language/template.ts";
import { valueAsText, valueWithin } from "../../../../shared/language/values.ts";
import { keyOfEvent } from "../../../../shared/triggers/event-key.ts";
import { HOOK_METHODS, type Scheme } from "../../../../shared/triggers/webhook.ts";
import { languagesIn } from "../../../platform/content/index.ts";
import { type Db, storableText } from "../../../platform/db/index.ts";
import { invalidAt, Refusal, type Services } from "../../../platform/rpc/index.ts";
import { type Arrival, keyOf, type Receipt } from "../intake.ts";
import type { EventFile } from "../sources/source.ts";
import type { WebhookTrigger } from "../tables.ts";
import { findTrigger, HOOK_PATH, secretProblem, selectTriggers } from "../triggers.ts";
import { keepingTarget, keepsWhilePaused, type Target, targetOf } from "../verdict.ts";
import { byName } from "./posted-body.ts";
import { type HookRequest, type ReadBody, readBody, readBytes } from "./read-request.ts";
import { type RequestHeaders, secretHeaderOf, signatureFault, standardHeader } from "./signatures.ts";

/** A webhook, and what it runs or why its owner may no longer do that. */
export interface Hook {
  trigger: WebhookTrigger;
  target: Target<WebhookTrigger> | Refusal;
}

/** Slack's check of an address, which is no event. */
export interface Challenge {
  challenge: string;
}

/** What the route adds to the receiving of a call. Each may refuse it. */
interface Guards {
  /** The call is known to be the sender's. */
  onTrusted?(): void;
  /** Whether a refusal of it is to be logged. */
  mayLog?(refusal: Refusal): boolean;
}

const LONGEST_IDEMPOTENCY_KEY = 255;
/** A browser adds the first by itself, and would hand a member's session to the trigger's owner. */
const PRIVATE_HEADERS = ["cookie", "authorization", "proxy-authorization"];

export function noSuchAddress(): Refusal {
  return new Refusal("not_found", "There is no such webhook. Its address is mistyped, or it has been turned off.");
}

export async function findHook(db: Db, token: string): Promise<WebhookTrigger | undefined> {
  const trigger = await selectTriggers(db).where("token_hash", "=", hash("sha256", token)).executeTakeFirst();
  return trigger?.kind === "webhook" ? trigger : undefined;
}

/** The webhook of this server that `url` names. With no public address, a server has any number of names. */
export async function hookAt({ db, settings }: Services, url: URL): Promise<WebhookTrigger | undefined> {
  const isHere = url.origin === (settings.publicUrl ?? url.origin) && url.pathname.startsWith(HOOK_PATH);
  return isHere ? findHook(db, url.pathname.slice(HOOK_PATH.length)) : undefined;
}

export async function openHook(services: Services, trigger: WebhookTrigger): Promise<Hook> {
  const target = await targetOf(services, trigger).catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (!(target instanceof Refusal)) return { trigger, target };
  const latest = await findTrigger(services.db, trigger.id);
  // Its owner may have been removed since it was read.
  if (latest?.kind === "webhook" && latest.owner_id !== trigger.owner_id) return openHook(services, latest);
  return { trigger, target: (keepsWhilePaused(trigger) && (await keepingTarget(services.db, trigger))) || target };
}

/** A run's webhook to an address of this server, which never goes through the network. */
export async function deliverWithin(
  services: Services,
  trigger: WebhookTrigger,
  { url, headers, body, signal }: { url: URL; headers: RequestHeaders; body: string; signal: AbortSignal },
  from: NonNullable<Arrival["from"]>,
): Promise<Receipt | Challenge> {
  const chunks = (): AsyncIterable<Buffer> => Readable.from([Buffer.from(body)]);
  const request = {
    method: "POST",
    headers,
    query: [...url.searchParams],
    type: headers["content-type"] ?? "",
    chunks,
    signal,
  };
  return receiveHook(services, await openHook(services, trigger), request, { from });
}

/** Takes a call in, and logs it whatever becomes of it. */
export async function receiveHook(
  services: Services,
  { trigger, target }: Hook,
  request: HookRequest,
  { from, onTrusted, mayLog }: Guards & Pick<Arrival, "from">,
): Promise<Receipt | Challenge> {
  const { intake } = services;
  let arrival: Arrival | Challenge;
  try {
    if (target instanceof Refusal) throw target;
    requireMethod(trigger, request.method);
    const signed = await verified(services, trigger, request);
    onTrusted?.();
    if (from && [...from.fed_by, from.app_id].includes(trigger.app_id))
      throw new Refusal(
        "conflict",
        `This would start ${target.source.definition.name} again, in a circle without end.`,
      );
    arrival = await arrivalOf(trigger, request, await readBody(request, trigger, signed), services.now());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (mayLog?.(error) ?? true) await intake.refuse(services, trigger, error.message);
    // Why its owner may no longer run the App is no business of the caller's.
    throw error === target ? noSuchAddress() : error;
  }
  if ("challenge" in arrival) return arrival;
  const isIgnored = ({ field = "" }: EventFile): boolean =>
    trigger.is_plain &&
    trigger.config.ignore_unknown_keys === true &&
    !target.source.definition.input_schema.some(({ id }) => id === field.replace(/[[.].*/s, ""));
  const files = arrival.files?.filter((file) => !isIgnored(file));
  const receipt = await intake.admit(services, target, { ...arrival, files, from }, request.signal);
  if (receipt.refusal) throw receipt.refusal;
  if (receipt.outcome === "refused")
    throw new Refusal("conflict", "This webhook is paused. Send the event again later.");
  return receipt;
}

export function methodsOf({ is_plain, config }: WebhookTrigger): readonly string[] {
  return config.methods ?? (is_plain ? ["POST"] : HOOK_METHODS);
}

function requireMethod(trigger: WebhookTrigger, method: string): void {
  const methods = methodsOf(trigger);
  if (!methods.includes(method))
    throw new Refusal("method_not_allowed", `This webhook takes ${methods.join(", ")}, and not ${method}.`);
}

/** The bytes of a signed body. Nothing is made of them before their signature holds. */
async function verified(
  { secrets, now }: Services,
  trigger: WebhookTrigger,
  request: HookRequest,
): Promise<Buffer | undefined> {
  const { verify } = trigger.config;
  if (!verify) return undefined;
  const bytes = verify.scheme === "header" || !trigger.sealed_secret ? undefined : await readBytes(request, trigger);
  const secret = secrets.decrypt(trigger.sealed_secret ?? "");
  const fault =
    secretProblem(trigger) ?? signatureFault(verify, secret, request.headers, bytes ?? Buffer.alloc(0), now());
  if (fault) throw new Refusal("unauthorized", fault);
  return bytes;
}

async function arrivalOf(
  trigger: WebhookTrigger,
  request: HookRequest,
  read: ReadBody,
  now: Date,
): Promise<Arrival | Challenge> {
  const { method, query } = request;
  const { format, body, text, files = [] } = read;
  const { verify } = trigger.config;
  const said = (...path: string[]): string => valueAsText(valueWithin(body, path));
  if (verify?.scheme === "slack" && (said("type") === "url_verification" || said("ssl_check") === "1"))
    return { challenge: said("challenge") };

  const hidden = [...PRIVATE_HEADERS, verify?.scheme === "header" && secretHeaderOf(verify)];
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !hidden.includes(name)));
  const event = { method, headers, query: byName(query), format, body, ...(text !== undefined && { text }) };
  const sender = verify && SENDERS[verify.scheme](headers, said);
  const isListening = (trigger.listening_until ?? now) > now;
  const paused = isListening
    ? ({ outcome: "caught", reason: "It was caught as a sample, while the trigger was paused." } as const)
    : ({ outcome: "refused", reason: "The trigger was paused." } as const);
  return {
    event,
    files,
    title: sender?.title || said("type") || [method, format !== "none" && `(${format})`].filter(Boolean).join(" "),
    languages: languagesIn(headers["accept-language"]),
    ignored: sender?.ignored,
    aside: trigger.enabled || (keepsWhilePaused(trigger) && !isListening) ? undefined : paused,
    ...(await identityOf(trigger, event, read, sender?.id)),
  };
}

type Sender = (
  headers: RequestHeaders,
  said: (...path: string[]) => string,
) => { id?: string; title?: string; ignored?: string };

const titled = (kind: string, words: string): string => [kind, words].filter(Boolean).join(": ");

/** An `id` that is blank was expected, and is missing. */
const SENDERS: Record<Scheme, Sender> = {
  github: (headers, said) => ({
    id: headers["x-github-delivery"] ?? "",
    title: titled(
      [headers["x-github-event"], said("action")].filter(Boolean).join(" "),
      said("issue", "title") || said("pull_request", "title"),
    ),
    ignored: headers["x-github-event"] === "ping" ? "It is GitHub's test of the address." : undefined,
  }),
  stripe: (_, said) => ({ id: said("id") }),
  slack: (headers, said) => ({
    id: said("event_id") || said("trigger_id") || headers["x-slack-signature"],
    title: titled(said("event", "type") || said("command"), said("event", "text") || said("text")),
    // An App that answers in a channel would answer itself without end.
    ignored:
      said("event", "bot_id") && said("api_app_id") && said("event", "app_id") === said("api_app_id")
        ? "This Slack app wrote it itself."
        : undefined,
  }),
  standard: (headers) => ({ id: standardHeader(headers, "id") }),
  header: () => ({}),
};

/** By the trigger's own key, the scheme's, or an Idempotency-Key. Where an id was expected and is missing, by the content. */
async function identityOf(
  { config, address_id }: WebhookTrigger,
  event: { headers: RequestHeaders; query: Json } & Record<string, Json>,
  read: ReadBody,
  senderId: string | undefined,
): Promise<Pick<Arrival, "key" | "requestHash">> {
  const own = config.key?.trim() ? ownKey(config.key, event) : undefined;
  if (own) return { key: keyOf(`key ${config.key?.trim()}`, own) };
  if (senderId) return { key: keyOf("sender", senderId) };
  const given = event.headers["idempotency-key"];
  if (given && given.length > LONGEST_IDEMPOTENCY_KEY)
    throw invalidAt("idempotency_key", `An Idempotency-Key has at most ${LONGEST_IDEMPOTENCY_KEY} characters.`);
  if (given) return { key: keyOf(address_id ?? "", storableText(given)), requestHash: await read.digest() };
  if (own === undefined && senderId === undefined) return {};
  return { key: keyOf("content", `${await read.digest()} ${valueAsText(event.query)}`) };
}

function ownKey(template: string, event: Json): string {
  try {
    return keyOfEvent(template, event) ?? "";
  } catch (error) {
    if (error instanceof TemplateFailure) return "";
    throw error;
  }
}
