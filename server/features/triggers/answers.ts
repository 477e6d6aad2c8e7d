import { unescape as percentDecode } from "node:querystring";
import { type Field, fieldKindOf, fieldName, isBlank } from "../../../shared/app/field.ts";
import { isExactNumber, isRecord, type Json, own } from "../../../shared/json.ts";
import { readableParts } from "../../../shared/language/parse-template.ts";
import { renderValue, TemplateFailure } from "../../../shared/language/template.ts";
import { lookUp, type Scope, valueAsText, valueWithin } from "../../../shared/language/values.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { answersFor, answersOn, DYNAMIC_DATES } from "../../../shared/schedules/saved-answers.ts";
import { EVENT } from "../../../shared/triggers/event-key.ts";
import { VARS, type Variables } from "../../../shared/variables.ts";
import { blobChunks } from "../../platform/blobs/index.ts";
import { today } from "../../platform/config/index.ts";
import { sendGuarded } from "../../platform/outbound/index.ts";
import { invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { fileNameIn } from "../../tools/index.ts";
import { isOurLink, LINK_PATH, openArtifactLink } from "../artifact-links/index.ts";
import type { createUpload } from "../files/index.ts";
import { formAnswers, numberIn, StoredFile, yesOrNoIn } from "./form-answers.ts";
import type { TriggerRow } from "./tables.ts";

/** An event whose files have been uploaded. */
export interface StoredEvent {
  event: Json;
  upload_ids: string[];
  received_at: Date;
}

type Answers = Record<string, unknown>;

/** The answers that an event gives to a form. A file field's holds `StoredFile`s and links. */
export function answersOf(
  trigger: TriggerRow,
  fields: readonly Field[],
  stored: StoredEvent,
  variables: Variables,
): Answers {
  const files = filesOf(stored);
  if (trigger.kind === "webhook" && trigger.is_plain)
    return plainAnswers(stored.event, files, fields, trigger.config.ignore_unknown_keys ?? false);

  const asFile = (value: unknown): unknown =>
    files.get(value) ??
    (typeof value === "string" && trigger.upload_ids.includes(value) ? new StoredFile(value, "") : value);
  const templates = trigger.mapping && answersFor(fields, trigger.mapping);
  const answers = fields.flatMap((field): [string, unknown][] => {
    const value = templates
      ? fill(field, templates, eventScope(stored, variables))
      : namesake(trigger, field, stored.event, files);
    if (value === undefined || value === null) return [];
    return [[field.id, field.type === "file" ? [value].flat().map(asFile) : fitted(field, value)]];
  });
  return Object.fromEntries(answers);
}

/** What a trigger's filter and mapping see. */
export function eventScope({ event, received_at }: StoredEvent, variables: Variables): Scope {
  return { values: { [EVENT]: event, [VARS]: variables }, now: received_at.getTime() };
}

/** By the very object that describes each in `event.files`. */
function filesOf({ event, upload_ids }: StoredEvent): Map<unknown, StoredFile> {
  return new Map(
    upload_ids.map((id, index) => {
      const described = valueWithin(event, ["files", String(index)]);
      return [described, new StoredFile(id, valueAsText(valueWithin(described, ["name"])))];
    }),
  );
}

function fill(field: Field, templates: Record<string, Json>, scope: Scope): unknown {
  const template = Object.hasOwn(templates, field.id) ? templates[field.id] : undefined;
  if (template === undefined) return undefined;
  if (Object.values(DYNAMIC_DATES).some((schema) => schema.safeParse(template).success))
    return answersOn(today(), [field], { [field.id]: template })[field.id];
  if (typeof template === "string" && lacksAll(template, scope)) return undefined;
  try {
    return renderValue(template, scope);
  } catch (error) {
    throw error instanceof TemplateFailure ? invalidAt(`input.${field.id}`, error.message) : error;
  }
}

/** The words and variables around the tags would pass for an answer. A block or a function has its own way with what is missing. */
function lacksAll(template: string, scope: Scope): boolean {
  const tags = readableParts(template)
    .filter((part) => part.kind !== "text")
    .filter(
      ({ kind, expression }) => kind !== "value" || expression.kind !== "name" || expression.reference.path[0] !== VARS,
    );
  return (
    tags.length > 0 &&
    tags.every(
      ({ kind, expression }) =>
        kind === "value" && expression.kind === "name" && lookUp(scope, expression.reference.path) === undefined,
    )
  );
}

function namesake({ kind }: TriggerRow, field: Field, event: Json, files: Map<unknown, StoredFile>): unknown {
  const posted = [...files.keys()].filter((file) => valueWithin(file, ["field"]) === field.id);
  if (posted.length > 0) return posted;
  const holder = kind === "webhook" ? valueWithin(event, ["body"]) : event;
  return isRecord(holder) ? own(holder, field.id) : undefined;
}

const MOMENT = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d/;

/** A sender chooses its own types, and forms and XML have only text. What has no one reading is left for the form to refuse. */
function fitted(field: Field, value: unknown): unknown {
  const dayOf = (given: unknown): unknown => (typeof given === "string" ? (MOMENT.exec(given)?.[1] ?? given) : given);
  switch (fieldKindOf(field).holds) {
    case "text":
      return valueAsText(value);
    case "list":
      return [value].flat().map(valueAsText).filter(Boolean);
    case "number":
      return typeof value === "string" ? numberIn(value) : value;
    case "boolean":
      return typeof value === "object" && !isExactNumber(value) ? value : yesOrNoIn(String(value));
    case "date":
      return dayOf(value);
    case "range":
      return isRecord(value) ? { from: dayOf(value.from), to: dayOf(value.to) } : value;
    case "json":
    case "file":
      return value;
  }
}

function plainAnswers(
  event: Json,
  files: Map<unknown, StoredFile>,
  fields: readonly Field[],
  ignoresUnknown: boolean,
): Answers {
  const body = valueWithin(event, ["body"]);
  if (!isRecord(body)) throw new Refusal("bad_request", "The body must be a JSON object or a form, keyed by field id.");
  let sent: Answers = body;
  if (valueWithin(event, ["format"]) === "form") {
    const entries = [
      ...Object.entries(body).flatMap(([name, texts]) =>
        [texts].flat().map((text): [string, string] => [name, String(text)]),
      ),
      ...[...files].map(([described, file]): [string, StoredFile] => [String(valueWithin(described, ["field"])), file]),
    ];
    // Every browser names an origin in a POST, if only as "null".
    sent = formAnswers(entries, fields, valueWithin(event, ["headers", "origin"]) !== undefined);
  }
  const ids = new Set(fields.map(({ id }) => id));
  return Object.fromEntries(Object.entries(sent).filter(([id]) => ids.has(id) || !ignoresUnknown));
}

type Linked = Parameters<typeof createUpload>[2];

const MOST_LINKS = 20;

/** The sender is not the owner, so no private host is open to them. */
const RULES = { allowHosts: null, maxBodyMb: LIMITS.fileBytes / 1024 / 1024, timeoutMs: 120_000 };

interface Fetcher {
  /** Returns the upload's id. Without it, links are not followed, and stand for themselves. */
  upload?(file: Linked): Promise<string>;
  signal: AbortSignal;
}

/** Gives each file field the ids of its uploads, for which links are fetched. */
export async function withUploads(
  services: Services,
  fields: readonly Field[],
  given: Answers,
  { upload, signal }: Fetcher,
): Promise<Answers> {
  const answers = new Map(Object.entries(given));
  for (const field of fields) {
    const answer = answers.get(field.id);
    if (field.type !== "file" || isBlank(answer)) continue;
    const files = [answer].flat().filter((file) => !isBlank(file));
    const links = files.filter((file) => !(file instanceof StoredFile));
    if (!field.multiple && files.length > 1)
      throw invalidAt(`input.${field.id}`, `${fieldName(field)} takes one file, but there are ${files.length}.`);
    try {
      if (links.length > MOST_LINKS)
        throw new Refusal("too_large", `One call takes at most ${MOST_LINKS} links for it.`);
      const ids = [];
      for (const file of files) {
        if (file instanceof StoredFile) ids.push(file.id);
        else
          ids.push(
            upload ? await upload(await fetchLink(services, requireLink(file), signal)) : requireLink(file).href,
          );
      }
      answers.set(field.id, field.multiple ? ids : ids[0]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw invalidAt(`input.${field.id}`, `${fieldName(field)} takes a link to a file. ${error.message}`);
    }
  }
  return Object.fromEntries(answers);
}

function requireLink(link: unknown): URL {
  const url = typeof link === "string" ? URL.parse(link) : null;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Refusal(
    "invalid",
    "This is not an http or https address. A form can send the file itself, as multipart/form-data.",
  );
}

async function fetchLink(services: Services, url: URL, signal: AbortSignal): Promise<Linked> {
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
