import { isRecord } from "../../../shared/json.ts";
import { findRunByKey, type RunRow } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type Actor, Refusal, type Services, UnreadBody } from "../../platform/rpc/index.ts";
import { findUser } from "../accounts/index.ts";
import { createUpload, deleteUploads } from "../files/index.ts";
import { launchRun, prepareUnattended, unattendedSource } from "../runs/index.ts";
import { formAnswers } from "./form-answers.ts";
import { withUploads } from "./linked-files.ts";
import { PostedFile, PostedForm, readPosted } from "./posted-body.ts";
import type { IncomingRow } from "./tables.ts";

interface Call {
  /** JSON, or a request that is still to be read. */
  body: unknown;
  /** Its Idempotency-Key. */
  key: string | undefined;
  /** Of the browser that sent it, by which its text files are read. */
  languages?: string | null;
  /** A browser sent it, for a web page. */
  isFromPage?: boolean;
  /** The run of this server whose webhook it is. */
  from?: RunRow;
  signal: AbortSignal;
}

export function noSuchAddress(): Refusal {
  return new Refusal("not_found", "There is no such webhook. Its address is mistyped, or it has been turned off.");
}

/** Starts a run as the webhook's owner, and keeps the outcome for them to see. */
export async function receiveCall(
  services: Services,
  incoming: IncomingRow,
  call: Call,
): Promise<{ owner: Actor; runId: string }> {
  const { db, now } = services;
  const owner = await findUser(db, { id: incoming.owner_id });
  if (!owner) throw noSuchAddress();
  const note = (last_refusal: string | null): Promise<unknown> =>
    db
      .updateTable("incoming_webhooks")
      .set({ last_called_at: now(), last_refusal })
      .where("id", "=", incoming.id)
      .execute();
  try {
    const runId = await startCalled(services, owner, incoming, call);
    await note(null);
    return { owner, runId };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await note(storableText(error.message.slice(0, 1000)));
    // Why its owner may no longer run the App is no business of the caller's.
    throw error.code === "not_found" || error.code === "forbidden" ? noSuchAddress() : error;
  }
}

async function startCalled(services: Services, owner: Actor, incoming: IncomingRow, call: Call): Promise<string> {
  const { db } = services;
  const { key, from, languages, signal } = call;
  const source = await unattendedSource(services, owner, incoming.app_id, null);
  const body = call.body instanceof UnreadBody ? await readPosted(call.body) : call.body;
  if (!isRecord(body)) throw new Refusal("bad_request", "The body must be a JSON object or a form, keyed by field id.");
  const fed_by = from ? [...from.fed_by, from.app_id] : [];
  if (fed_by.includes(incoming.app_id)) {
    throw new Refusal("conflict", `This would start ${source.definition.name} again, in a circle without end.`);
  }
  // The prefix keeps a caller from reaching the owner's other runs by their keys.
  const once =
    key === undefined ? undefined : { idempotency_key: `${incoming.id} ${key}`, request_hash: await requestHash(body) };
  const repeated = once && (await findRepeat(db, incoming, once));
  if (repeated) return repeated;

  const fields = source.definition.input_schema;
  const ids = new Set(fields.map(({ id }) => id));
  const sent = body instanceof PostedForm ? formAnswers(body, fields, call.isFromPage ?? false) : body;
  const given = Object.fromEntries(Object.entries(sent).filter(([id]) => ids.has(id) || !incoming.ignore_unknown_keys));
  const uploads: string[] = [];
  let isStarted = false;
  try {
    const answers = await withUploads(services, fields, given, {
      signal,
      async upload(file): Promise<string> {
        const { id } = await createUpload(db, owner.id, { ...file, languages });
        uploads.push(id);
        return id;
      },
    });
    const prepared = await prepareUnattended(services, owner, source, answers);
    // What a visitor wrote gains no connects by passing through another App.
    const run = await launchRun(services, {
      ...prepared,
      ...once,
      fed_by,
      is_public: from?.is_public,
      trigger: "webhook",
    });
    isStarted = run.created;
    if (isStarted) return run.id;
  } finally {
    if (!isStarted && uploads.length > 0) await deleteUploads(db, uploads);
  }
  return startCalled(services, owner, incoming, { ...call, body });
}

/** A form that is sent again has a new boundary, and may have its names in another order. */
async function requestHash(body: unknown): Promise<string> {
  if (!(body instanceof PostedForm)) return fingerprint(body);
  const entries = [];
  for (const [name, value] of body.entries.toSorted(([a], [b]) => Number(a > b) - Number(a < b)))
    entries.push([name, value instanceof PostedFile ? { file: await value.digest() } : value]);
  return fingerprint(entries);
}

async function findRepeat(
  db: Db,
  { app_id, owner_id }: IncomingRow,
  { idempotency_key, request_hash }: { idempotency_key: string; request_hash: string },
): Promise<string | undefined> {
  const first = await findRunByKey(db, { runner_id: owner_id, app_id, idempotency_key });
  if (!first || first.request_hash === request_hash) return first?.id;
  throw new Refusal(
    "conflict",
    "This Idempotency-Key started a run with a different body. Use a new key for a new run.",
  );
}
