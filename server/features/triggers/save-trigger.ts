import { hash, randomBytes } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { didYouMean, nearestName } from "../../../shared/app/nearest-name.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { type Json, jsonValue, sameJson } from "../../../shared/json.ts";
import { conditionReferences } from "../../../shared/language/condition.ts";
import type { Reference } from "../../../shared/language/syntax.ts";
import { templateReferences } from "../../../shared/language/template.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { formatPath, type Result } from "../../../shared/result.ts";
import type { SavedAnswer } from "../../../shared/schedules/saved-answers.ts";
import { EVENT, keyTemplate } from "../../../shared/triggers/event-key.ts";
import {
  mappingSchema,
  TRIGGER_KINDS,
  TRIGGER_LIMITS,
  type TriggerKind,
  type TriggerSetup,
  triggerSetupSchema,
} from "../../../shared/triggers/trigger.ts";
import type { WebhookConfig } from "../../../shared/triggers/webhook.ts";
import { VARS } from "../../../shared/variables.ts";
import { textsIn } from "../../../shared/webhooks.ts";
import { type Db, inTransaction, newId, storableJson, storableText } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import {
  auditedApp,
  belongingEditShape,
  belongingOf,
  changedMeanwhile,
  chooseOwner,
  loadDefinition,
  loadDraft,
  overLimit,
  requireApp,
  rightsOver,
  runningVersion,
} from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { setStandingRead } from "../connects/index.ts";
import { findUploads, withOwnFiles } from "../files/index.ts";
import { noticeTaking } from "../notices/index.ts";
import { requireVariables, variableSource } from "../variables/index.ts";
import { auditTrigger, savingAction } from "./audit-trigger.ts";
import {
  CREDENTIAL_HOLDER,
  CREDENTIALS_LOST,
  hasLostCredentials,
  keyRotation,
  sealCredentials,
  withCredentials,
} from "./credentials.ts";
import { look } from "./looks.ts";
import { moveTrigger, takeLastLook } from "./move-trigger.ts";
import { sourceOf } from "./sources/index.ts";
import type { TriggerRow } from "./tables.ts";
import { variablesOfTrigger } from "./trigger-variables.ts";
import { hasKept, retractNews, toAutomation } from "./triggers.ts";
import { secretFault } from "./webhook/signatures.ts";

const LONGEST_SETTINGS = 200_000;

export const triggerEditSchema = z
  .object({
    ...belongingEditShape,
    kind: z.enum(TRIGGER_KINDS),
    app_id: z.string(),
    name: z.string().trim().max(200).transform(storableText),
    enabled: z.boolean(),
    config: z
      .record(z.string(), jsonValue)
      .describe("By its kind. A change keeps the keys that it leaves out, and null removes one"),
    when: z.string().max(LIMITS.conditionCharacters).nullable(),
    input: z.record(z.string(), jsonValue).nullable(),
    mapping: mappingSchema.nullable(),
  })
  .partial();
export type TriggerEdit = z.output<typeof triggerEditSchema>;

type Saver = Services & { actor: Actor };

export async function createTrigger(
  saver: Saver,
  edit: TriggerEdit & { app_id: string; kind: TriggerKind },
): Promise<string> {
  const { db, actor } = saver;
  const { app_id, kind, name, enabled = true } = edit;
  const owner = await chooseOwner(db, actor, app_id, edit.belongs_to);
  const keys = { id: newId("trig"), app_id, owner_id: owner.id };
  const { reads, ...columns } = await checkEdit(saver, owner, { ...edit, enabled }, undefined);
  const timing = kind === "webhook" ? newAddress(saver) : { next_look_at: enabled ? saver.now() : null };
  await inTransaction(db, async (trx) => {
    await holdMember(trx, actor.id);
    await requireRoom(trx, keys, { isNew: true, turnsPlain: columns.is_plain });
    await trx
      .insertInto("triggers")
      .values({ ...keys, kind, name, enabled, mapping: null, ...columns, ...timing })
      .execute();
    await setStandingRead(trx, { trigger_id: keys.id, app_id, user_id: owner.id }, reads);
    await auditTrigger({ ...saver, db: trx }, keys.id, undefined);
  });
  return keys.id;
}

/** Changes what `edit` names and no more. Pausing checks nothing, so that a broken trigger can always be paused. */
export async function updateTrigger(
  saver: Saver,
  old: TriggerRow,
  edit: TriggerEdit,
  signal: AbortSignal,
): Promise<void> {
  const { db, actor, now } = saver;
  const { id, app_id, kind } = old;
  for (const key of ["kind", "app_id"] as const)
    if ((edit[key] ?? old[key]) !== old[key])
      throw invalidAt(key, "This cannot be changed. Add another trigger instead.");
  if ((edit.expected_revision ?? old.revision) !== old.revision) throw changedMeanwhile("trigger");
  const owner = await chooseOwner(db, actor, app_id, edit.belongs_to ?? belongingOf(old));
  const isHandedOver = owner.id !== old.owner_id;
  const enabled = edit.enabled ?? old.enabled;
  const isTouched = [edit.config, edit.when, edit.input, edit.mapping].some((value) => value !== undefined);
  const needsCheck = isTouched || (enabled && !old.enabled);
  const { reads, ...columns }: Partial<Columns> = needsCheck
    ? await checkEdit(saver, owner, { ...edit, app_id, kind, enabled }, old)
    : {};
  const isOther = needsCheck && columns.source !== old.source;
  const carried = isOther ? await leaveSource(saver, old, edit, signal) : undefined;
  const isMoved = isOther && !carried;
  if (isHandedOver && !isOther) await takeLastLook(saver, old, signal);

  const isDue = isMoved || isHandedOver || !old.enabled || edit.config !== undefined;
  await inTransaction(db, async (trx) => {
    if (isHandedOver) await holdMember(trx, actor.id);
    const turnsPlain = Boolean(columns.is_plain) && !old.is_plain;
    await requireRoom(trx, { id, app_id, owner_id: owner.id }, { isNew: isHandedOver, turnsPlain });
    const { numUpdatedRows } = await trx
      .updateTable("triggers")
      .set({
        ...{ name: edit.name, enabled, ...columns, revision: old.revision + 1 },
        ...(carried && { ...carried, looks: sql`looks + 1` }),
        ...(isMoved && { cursor: null, looked_at: null, looks: sql`looks + 1`, failures: 0, error: null }),
        paused_for: enabled ? null : undefined,
        next_look_at: kind === "webhook" || !enabled ? null : isDue ? now() : undefined,
      })
      .where((eb) => eb.and({ id, revision: old.revision }))
      .executeTakeFirst();
    if (numUpdatedRows === 0n) throw new Refusal("conflict", "This trigger was changed at the same moment. Try again.");
    if (isHandedOver) {
      await moveTrigger(trx, id, owner.id);
      await noticeTaking(trx, actor, toAutomation(old));
    }
    // Kept events may hold what it read before.
    if (needsCheck && (reads || !(await hasKept(trx, id))))
      await setStandingRead(trx, { trigger_id: id, app_id, user_id: owner.id }, reads);
    if (isMoved) await retractNews(trx, old, "failing");
    await auditTrigger({ ...saver, db: trx }, id, old);
  });
}

/**
 * The new source's first look marks all as seen, so the old one is looked at a last time. Where that cannot be done and
 * only a key in the address has changed, it is taken for the same source, and this gives what the trigger keeps.
 */
async function leaveSource(
  saver: Saver,
  old: TriggerRow,
  edit: TriggerEdit,
  signal: AbortSignal,
): Promise<{ source: string; cursor: string } | undefined> {
  if (old.kind === "webhook" || !old.looked_at) return undefined;
  if (old.enabled && old.failures === 0 && (await look(saver, old, signal)).error === null) return undefined;
  const before = withCredentials(saver.secrets, old);
  const after = readSetup(old.kind, { ...before.config, ...edit.config });
  const rotate = after.kind !== "webhook" && keyRotation(before, after);
  return rotate ? { source: old.source, cursor: storableJson(rotate(old.cursor)) } : undefined;
}

/** It also ends the links that the old address gave out. */
export async function replaceAddress(saver: Saver, trigger: TriggerRow): Promise<void> {
  const { db, actor } = saver;
  const { id, app_id, kind } = trigger;
  if (kind !== "webhook") throw new Refusal("invalid", "Only a webhook has an address.");
  await requireApp(db, actor, app_id, "run");
  await audited(
    db,
    { actor, action: savingAction(trigger), app: auditedApp(app_id), detail: { kind, replace: true } },
    (trx) => trx.updateTable("triggers").set(newAddress(saver)).where("id", "=", id).execute(),
  );
}

function newAddress({ secrets }: Services): Pick<TriggerRow, "address_id" | "token_hash" | "sealed_token"> {
  const token = randomBytes(24).toString("hex");
  return { address_id: newId("inhook"), token_hash: hash("sha256", token), sealed_token: secrets.encrypt(token) };
}

/** Among its owner's other triggers on the App. Saves that ask this take turns. */
async function requireRoom(
  trx: Db,
  { id, app_id, owner_id }: Pick<TriggerRow, "id" | "app_id" | "owner_id">,
  { isNew, turnsPlain }: { isNew: boolean; turnsPlain: boolean },
): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext(${`triggers ${app_id} ${owner_id}`}))`.execute(trx);
  const others = await trx
    .selectFrom("triggers")
    .select("is_plain")
    .where((eb) => eb.and({ app_id, owner_id }))
    .where("id", "<>", id)
    .execute();
  if (turnsPlain && others.some(({ is_plain }) => is_plain)) {
    const has =
      owner_id === app_id ? "This App has a plain webhook of its own" : "You have a plain webhook of this App";
    throw new Refusal("conflict", `${has} already.`);
  }
  if (isNew && others.length >= TRIGGER_LIMITS.triggers)
    throw overLimit({ owner_id }, TRIGGER_LIMITS.triggers, "triggers");
}

interface Columns
  extends Pick<TriggerRow, "is_plain" | "source">,
    Partial<Pick<TriggerRow, "condition" | "upload_ids" | "sealed_secret" | "reply_uids">> {
  config: string;
  mapping?: string | null;
  reads?: string;
}

async function checkEdit(
  saver: Saver,
  owner: Actor,
  edit: TriggerEdit & { app_id: string; kind: TriggerKind; enabled: boolean },
  old: TriggerRow | undefined,
): Promise<Columns> {
  const { db, actor } = saver;
  const { app_id, kind, when } = edit;
  if (storableJson([edit.config, edit.input, edit.mapping]).length > LONGEST_SETTINGS)
    throw new Refusal(
      "too_large",
      `A trigger's settings hold at most ${LONGEST_SETTINGS.toLocaleString("en")} characters.`,
    );
  const app = await requireApp(db, actor, app_id, "run");
  // An editor may map a field before saving it.
  const definitions = [
    await loadDefinition(db, app_id, runningVersion(app)),
    ...(rightsOver(app, actor).edit ? [await loadDraft(db, app_id)] : []),
  ];
  refuseVariables(edit.config ?? {});
  const setup = readSetup(kind, { ...(old && withCredentials(saver.secrets, old).config), ...edit.config });
  if (when) {
    requireEventNames("when", conditionReferences(when));
    await requireVariables(variableSource(db), variablesOfTrigger({ condition: when }), "when");
  }
  if ("key" in setup.config && setup.config.key?.trim())
    requireEventNames("config.key", templateReferences(keyTemplate(setup.config.key)), [EVENT]);

  // Whoever sends back all that they read has both, and means the one that they changed.
  const isByInput =
    edit.input !== undefined && (!old || edit.mapping === undefined || sameJson(edit.mapping, old.mapping));
  const mapping = isByInput ? edit.input && byUid(edit.input, definitions, old) : edit.mapping;
  const saved = mapping && (await withOwnFiles(db, owner.id, mapping, await checkMapping(saver, mapping, definitions)));
  const common = {
    condition: when === undefined ? undefined : storableText(when?.trim() ?? ""),
    ...(saved !== undefined && { mapping: saved && storableJson(saved.answers), upload_ids: saved?.upload_ids ?? [] }),
  };
  if (setup.kind === "webhook")
    return { ...common, ...checkWebhook(saver, setup.config, edit, definitions, old), source: "" };

  const holder = CREDENTIAL_HOLDER[setup.kind];
  if (old && holder && hasLostCredentials(old) && !edit.config?.[holder])
    throw invalidAt(`config.${holder}`, CREDENTIALS_LOST);
  const source = sourceOf(setup);
  await source.check(saver, owner);
  const isSame =
    old &&
    old.kind !== "webhook" &&
    sameJson(sourceOf(withCredentials(saver.secrets, old)).identity(), source.identity());
  const identity = isSame ? old.source : fingerprint(source.identity());
  // A backfill was asked for once. Moving a feed from http to https must not start it all again.
  const isSpent = old?.kind !== "webhook" && old?.config.backfill && old.looked_at && identity !== old.source;
  const sealed = sealCredentials(saver.secrets, setup);
  const config = storableJson({ ...sealed.config, ...(isSpent && { backfill: false }) });
  return { ...common, ...sealed, config, is_plain: false, source: identity, reads: await source.reads(saver, owner) };
}

/** A source's settings are no templates, so a variable there would be sent as it is written. */
function refuseVariables(config: Record<string, Json>): void {
  for (const [key, value] of Object.entries(config)) {
    if (textsIn(value).some((text) => /\{\{\s*(?:\w+\(\s*)?vars\s*[.[]/.test(text)))
      throw invalidAt(`config.${key}`, "A trigger’s source cannot read variables. Write the value itself here.");
  }
}

function readSetup(kind: TriggerKind, config: Record<string, unknown>): TriggerSetup {
  const given = Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
  const parsed = triggerSetupSchema.safeParse({ kind, config: given });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => ({
    path: formatPath(path),
    message: message.endsWith("received undefined") ? "This is required." : message,
  }));
  throw new Refusal("invalid", `The trigger is not valid. ${issues[0]?.path}: ${issues[0]?.message}`, issues);
}

/** A key may name no variable, since a change to that would make every event new again. */
export function requireEventNames(path: string, references: Result<Reference[]>, heads = [EVENT, VARS]): void {
  if (!references.ok) throw invalidAt(path, references.issues.map(({ message }) => message).join(" "));
  const other = references.value.find((reference) => !heads.includes(reference.path[0] ?? ""))?.path;
  if (other)
    throw invalidAt(
      path,
      `There is nothing called \`${other[0]}\` here. Every name begins with \`${heads.join("` or `")}\`.`,
    );
}

function byUid(input: Record<string, Json>, definitions: AppDefinition[], old: TriggerRow | undefined): SavedAnswer[] {
  const fields = definitions.flatMap(({ input_schema }) => input_schema);
  return Object.entries(input).flatMap(([id, value]) => {
    // What was read can be sent back, though its field has gone.
    const field = fields.find((each) => each.id === id) ?? old?.mapping?.find((each) => each.id === id);
    if (field) return value === null ? [] : { uid: field.uid, id, value };
    const hint = didYouMean(nearestName(id, new Set(fields.map((each) => each.id))));
    throw invalidAt(`input.${id}`, `The form has no field \`${id}\`.${hint}`);
  });
}

/** Refuses a template that cannot be read. Returns the ids of the caller's uploads that file fields name. */
export async function checkMapping(
  { db, actor }: Pick<Saver, "db" | "actor">,
  mapping: SavedAnswer[] | null,
  definitions: AppDefinition[],
): Promise<string[]> {
  const variables = variableSource(db);
  for (const answer of mapping ?? []) {
    const path = `input.${answer.id}`;
    for (const text of textsIn(answer.value)) requireEventNames(path, templateReferences(text));
    await requireVariables(variables, variablesOfTrigger({ mapping: [answer] }), path);
  }
  const files = new Set(
    definitions.flatMap(({ input_schema }) =>
      input_schema.flatMap((field) => (field.type === "file" ? field.uid : [])),
    ),
  );
  const named = (mapping ?? []).flatMap(({ uid, value }) => (files.has(uid) ? textsIn(value) : []));
  return (await findUploads(db, actor.id, named)).map(({ id }) => id);
}

function checkWebhook(
  { secrets }: Services,
  config: WebhookConfig,
  edit: TriggerEdit & { enabled: boolean },
  definitions: AppDefinition[],
  old: TriggerRow | undefined,
): Omit<Columns, "source"> {
  const { verify, reply, plain = false } = config;
  if (plain && reply)
    throw invalidAt("config.reply", "A plain webhook answers with the execution. Turn `plain` off first.");
  if (plain && (edit.input ?? edit.mapping) && Object.keys(edit.input ?? edit.mapping ?? {}).length > 0)
    throw invalidAt("input", "A plain webhook's body fills the form. To map it, turn `plain` off.");

  const isSameScheme = old?.kind === "webhook" && old.config.verify?.scheme === verify?.scheme;
  const saved = verify && isSameScheme ? old.sealed_secret : null;
  const sealed_secret = verify?.secret ? secrets.encrypt(verify.secret) : saved;
  const fault = verify?.secret && secretFault(verify.scheme, verify.secret);
  if (fault) throw invalidAt("config.verify.secret", fault);
  if (verify && edit.enabled && !sealed_secret)
    throw invalidAt("config.verify.secret", "Enter the secret that the sender signs with.");
  return {
    config: storableJson({ ...config, verify: verify && { ...verify, secret: undefined } }),
    sealed_secret,
    is_plain: plain,
    reply_uids: !reply ? null : edit.config?.reply ? replyUids(reply.from, definitions) : undefined,
  };
}

function replyUids(from: string, definitions: AppDefinition[]): string[] {
  const artifacts = definitions.flatMap((definition) =>
    definition.stages.flatMap((stage) =>
      outputsOf(definition, stage).map(({ id, uid }) => ({ name: `${stage.id}.${id}`, uids: [stage.uid, uid] })),
    ),
  );
  const found = artifacts.find(({ name }) => name === from);
  if (found) return found.uids;
  const hint = didYouMean(nearestName(from, new Set(artifacts.map(({ name }) => name))));
  throw invalidAt("config.reply.from", `This App has no artifact \`${from}\`.${hint}`);
}
