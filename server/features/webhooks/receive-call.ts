import { unescape as percentDecode } from "node:querystring";
import { type Field, fieldKindOf, fieldName, isBlank } from "../../../shared/app/field.ts";
import { answerInJsonText } from "../../../shared/fields/json.ts";
import { isRecord, readNumber } from "../../../shared/json.ts";
import { LIMITS, TOO_MANY_FILES } from "../../../shared/limits.ts";
import { findRunByKey, type RunRow } from "../../kernel/index.ts";
import { blobChunks } from "../../platform/blobs/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { sendGuarded } from "../../platform/outbound/index.ts";
import { type Actor, invalidAt, Refusal, type Services, UnreadBody } from "../../platform/rpc/index.ts";
import { fileNameIn } from "../../tools/index.ts";
import { findUser } from "../accounts/index.ts";
import { createUpload, deleteUploads } from "../files/index.ts";
import { launchRun, prepareUnattended, unattendedSource } from "../runs/index.ts";
import { isOurLink, LINK_PATH, openArtifactLink } from "./artifact-links.ts";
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

type Value = string | PostedFile;

const TICKED = /^(?:on|true|yes|1)$/i;
const UNTICKED = /^(?:off|false|no|0|)$/i;
const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$/;
/** `tags[]` and `tags[0]` are `tags`. `period[from]` and `period.from` are one end of `period`. */
const NAME = /^([^[.]*)(?:\[\d*\]|\[(from|to)\]|\.(from|to))?$/;

/** A form sends only text. This gives each field the answer that JSON would have, and leaves the checking to the form. */
function formAnswers({ entries }: PostedForm, fields: readonly Field[], isFromPage: boolean): Record<string, unknown> {
  const byId = new Map(fields.map((field) => [field.id, field]));
  const answers = new Map<string, unknown>();
  const sent = new Map<string, Value[]>();
  for (const [name, value] of entries) {
    const [, id = "", bracketed, dotted] = NAME.exec(name) ?? [];
    const end = bracketed ?? dotted;
    const field = byId.get(id);
    if (!field || (end && fieldKindOf(field).holds !== "range")) {
      answers.set(name, null);
      continue;
    }
    const key = end ? `${id}.${end}` : id;
    const values = sent.get(key) ?? [];
    values.push(value);
    sent.set(key, values);
  }
  for (const field of fields) {
    // A page says that a box is not ticked by leaving it out. A program that leaves one out has not spoken of it.
    const hasBoxes = field.type === "boolean" || field.type === "multiselect";
    if (hasBoxes && !isFromPage && !sent.has(field.id) && field.default !== undefined) continue;
    const answer = answerTo(field, (suffix = "") => sent.get(field.id + suffix) ?? []);
    if (answer !== undefined) answers.set(field.id, answer);
  }
  return Object.fromEntries(answers);
}

function answerTo(field: Field, sent: (suffix?: string) => Value[]): unknown {
  function texts(suffix?: string): string[] {
    return sent(suffix).map((value) => {
      if (value instanceof PostedFile) throw misfit(field, `takes no file, but “${value.name}” was sent for it`);
      // A browser sends every line break as CR LF.
      return value.replaceAll("\r\n", "\n");
    });
  }
  function one<T>(values: T[]): T | undefined {
    const filled = [...new Set(values)].filter((value) => value !== "");
    if (filled.length > 1) throw misfit(field, `takes one answer, but ${filled.length} were sent`);
    return filled[0] ?? values[0];
  }

  switch (field.type) {
    case "text":
    case "textarea":
    case "select":
    case "radio":
      return one(texts());
    case "date":
      return one(texts())?.trim();
    case "number":
    case "slider":
      return numberIn(one(texts()));
    case "json": {
      const text = one(texts());
      return text && answerInJsonText(text);
    }
    case "multiselect":
      return texts().filter(Boolean);
    case "boolean": {
      // A hidden input often stands beside a check box, to send its "no".
      const words = texts().map((text) => text.trim());
      return (
        words.find((word) => !TICKED.test(word) && !UNTICKED.test(word)) ?? words.some((word) => TICKED.test(word))
      );
    }
    case "daterange": {
      const both = texts();
      const [from = both[0], to = both[1]] = [one(texts(".from")), one(texts(".to"))];
      if (both.length > 2) throw misfit(field, `takes two dates, but ${both.length} were sent`);
      return from === undefined && to === undefined ? undefined : { from: from ?? "", to: to ?? "" };
    }
    case "file":
      return field.multiple ? sent().filter((value) => value !== "") : one(sent());
  }
}

/** As a number input sends it. Anything else stays text, so that the form names the field. */
function numberIn(text: string | undefined): unknown {
  const match = NUMBER.exec(text?.trim() ?? "");
  if (!match) return text;
  const [, sign, whole = "", fraction, exponent = ""] = match;
  return readNumber(
    `${sign === "-" ? "-" : ""}${whole.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`,
  );
}

function misfit(field: Field, fault: string): Refusal {
  return invalidAt(`input.${field.id}`, `${fieldName(field)} ${fault}.`);
}

type Linked = Parameters<typeof createUpload>[2];

const MOST_LINKS = 20;

/** The caller is not the owner, so no private host is open to them. */
const RULES = { allowHosts: null, maxBodyMb: LIMITS.fileBytes / 1024 / 1024, timeoutMs: 120_000 };

/** Turns what each file field was sent, a file or a link, into an upload. `upload` returns its id. */
async function withUploads(
  services: Services,
  fields: readonly Field[],
  given: Record<string, unknown>,
  { upload, signal }: { upload(file: Linked): Promise<string>; signal: AbortSignal },
): Promise<Record<string, unknown>> {
  const answers = new Map(Object.entries(given));
  for (const field of fields) {
    const answer = answers.get(field.id);
    if (field.type !== "file" || isBlank(answer)) continue;
    const files: unknown[] = Array.isArray(answer) ? answer : [answer];
    if (files.length > LIMITS.filesInAField && files.some((file) => file instanceof PostedFile))
      throw new Refusal("too_large", TOO_MANY_FILES);
    try {
      if (files.filter((file) => !(file instanceof PostedFile)).length > MOST_LINKS)
        throw new Refusal("too_large", `One call takes at most ${MOST_LINKS} links for it.`);
      const ids = [];
      for (const file of files) {
        const posted = file instanceof PostedFile && { name: file.name, mime: file.mime, bytes: file.bytes() };
        ids.push(await upload(posted || (await fetchLink(services, file, signal))));
      }
      answers.set(field.id, field.multiple || Array.isArray(answer) ? ids : ids[0]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isLinked = files.some((file) => !(file instanceof PostedFile));
      const message = `${fieldName(field)}${isLinked ? " takes a link to a file." : ":"} ${error.message}`;
      throw invalidAt(`input.${field.id}`, message);
    }
  }
  return Object.fromEntries(answers);
}

async function fetchLink(services: Services, link: unknown, signal: AbortSignal): Promise<Linked> {
  const url = typeof link === "string" ? URL.parse(link) : null;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal(
      "invalid",
      "This is not an http or https address. A form can send the file itself, as multipart/form-data.",
    );
  const token = url.pathname.slice(LINK_PATH.length);
  if (url.pathname.startsWith(LINK_PATH) && isOurLink(services, token)) {
    const { name, mime, blob_hash } = await openArtifactLink(services, token);
    return { name, mime, bytes: blobChunks(services.db, blob_hash) };
  }
  const result = await sendGuarded({ method: "GET", url, headers: { "user-agent": "Stagecraft" }, signal }, RULES);
  // The guard's second sentence is advice for a run.
  if (result.kind !== "answered") throw new Refusal("invalid", `It cannot be read: ${result.reason.split(". ")[0]}.`);
  const { status, headers } = result.head;
  if (status >= 300) throw new Refusal("invalid", `${url.host} answered ${status}.`);
  const name = fileNameIn(headers) ?? percentDecode(url.pathname.split("/").at(-1) ?? "");
  return { name: name || "file", mime: headers["content-type"], bytes: result.body };
}
