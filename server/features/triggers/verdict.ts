import type { AppDefinition } from "../../../shared/app/definition.ts";
import { describeValues, evaluateCondition } from "../../../shared/language/condition.ts";
import type { NewRun } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findRunner, noSuchMember } from "../accounts/index.ts";
import { findAnyApp, loadDefinition, runningVersion } from "../apps/index.ts";
import { admitRun } from "../connects/index.ts";
import { createUpload, deleteUploads } from "../files/index.ts";
import { prepareUnattended, toNewRun, unattendedSource } from "../runs/index.ts";
import { requireVariables, type VariableSource, variableSource } from "../variables/index.ts";
import { answersOf, eventScope, type StoredEvent, withUploads } from "./answers.ts";
import type { EventRow, TriggerRow } from "./tables.ts";
import { variablesOfTrigger } from "./trigger-variables.ts";

/** A trigger, with what it would run now. */
export interface Target<Trigger extends TriggerRow = TriggerRow> {
  trigger: Trigger;
  owner: Actor;
  source: { appId: string; version: number; running: number; definition: AppDefinition };
  /** The events that share a target share one check of its connects and consent. */
  admit: typeof admitRun;
}

/** Refuses where its owner may no longer run the App. */
export async function targetOf<Trigger extends TriggerRow>(
  services: Services,
  trigger: Trigger,
): Promise<Target<Trigger>> {
  const owner = await findRunner(services.db, trigger.owner_id);
  if (!owner) throw noSuchMember();
  const source = await unattendedSource(services, owner, trigger.app_id, null, trigger.kind);
  let admission: ReturnType<typeof admitRun> | undefined;
  const admit: typeof admitRun = (db, skills, run) => {
    if (run.is_public) return admitRun(db, skills, run);
    admission ??= admitRun(db, skills, run);
    return admission;
  };
  return { trigger, owner, source, admit };
}

/** The caller of a plain webhook waits for a run, and is told that there is none. */
export function keepsWhilePaused({ kind, paused_for, is_plain }: TriggerRow): boolean {
  return kind === "webhook" && paused_for !== null && !is_plain;
}

/** For a trigger that `keepsWhilePaused`. It starts nothing, so its owner needs no right to the App. */
export async function keepingTarget<Trigger extends TriggerRow>(
  db: Db,
  trigger: Trigger,
): Promise<Target<Trigger> | undefined> {
  const [owner, app] = [await findRunner(db, trigger.owner_id), await findAnyApp(db, trigger.app_id)];
  if (!owner || !app || app.archived_at) return undefined;
  const version = runningVersion(app);
  const source = { appId: app.id, version, running: version, definition: await loadDefinition(db, app.id, version) };
  return { trigger, owner, source, admit: admitRun };
}

export type Verdict =
  /** `fetched` are the uploads that were made of links, for this run alone. */
  | { outcome: "started"; run: NewRun; fetched: string[] }
  | { outcome: "filtered"; reason: string }
  | { outcome: "kept"; reason: string; refusal: Refusal };

interface Judging {
  signal: AbortSignal;
  ignoresFilter?: boolean;
  startedBy?: string | null;
  /** It is not being replayed, which a pause does not prevent. */
  isArriving?: boolean;
}

/** What becomes of an event. It reads files and follows links, so call it outside a transaction. It stores no run. */
export async function judge(
  services: Services,
  { trigger, owner, source, admit }: Target,
  stored: StoredEvent & Pick<EventRow, "fed_by" | "is_public">,
  { signal, ignoresFilter, startedBy, isArriving }: Judging,
): Promise<Verdict> {
  const { db, skills } = services;
  const { fed_by, is_public } = stored;
  const fetched: string[] = [];
  try {
    const variables = variableSource(db);
    const reason = ignoresFilter ? undefined : await whyFiltered(trigger.condition, stored, variables);
    if (reason) return { outcome: "filtered", reason };
    if (isArriving && keepsWhilePaused(trigger)) throw new Refusal("forbidden", trigger.paused_for ?? "");
    const fields = source.definition.input_schema;
    const values = await requireVariables(variables, variablesOfTrigger({ mapping: trigger.mapping }), "input");
    const answers = await withUploads(services, fields, answersOf(trigger, fields, stored, values), {
      signal,
      async upload(file): Promise<string> {
        const { id } = await createUpload(db, owner.id, file);
        fetched.push(id);
        return id;
      },
    });
    const prepared = await prepareUnattended(services, owner, source, answers);
    // What a visitor wrote gains no connects by passing through another App.
    const launch = {
      ...prepared,
      started_by: startedBy,
      variables,
      fed_by,
      is_public,
      trigger: trigger.kind,
      automation_id: trigger.id,
    };
    const run = await toNewRun(db, skills.describe(is_public ? null : owner.id), launch, admit);
    // The caller of a plain webhook gets the failed run, and a visitor's run can never be let in.
    if (run.error && !trigger.is_plain && !is_public) throw new Refusal("forbidden", run.error.message);
    return { outcome: "started", run, fetched };
  } catch (error) {
    if (fetched.length > 0) await deleteUploads(db, fetched);
    if (!(error instanceof Refusal)) throw error;
    return { outcome: "kept", reason: error.message, refusal: error };
  }
}

/** Undefined for an event that passes. A condition that cannot be decided is refused, so that the event is kept. */
export async function whyFiltered(
  condition: string,
  stored: StoredEvent,
  variables: VariableSource,
): Promise<string | undefined> {
  const scope = eventScope(stored, await requireVariables(variables, variablesOfTrigger({ condition }), "when"));
  const holds = evaluateCondition(condition, scope);
  if (!holds.ok) throw invalidAt("when", `The filter cannot be decided. ${holds.issues[0]?.message}`);
  if (holds.value) return undefined;
  const values = describeValues(condition, scope).join(", ");
  return `It does not pass the filter.${values && ` In this event, ${values}.`}`;
}

/** What a kept event did not fit. It is tried again when either part changes. */
export function triedWith({ trigger, source }: Target): string {
  return `${trigger.revision} ${source.running}`;
}

/** The event is kept for want of its owner's connect or consent, which is no business of its sender's. */
export function lacksAccess(verdict: Verdict): boolean {
  return verdict.outcome === "kept" && verdict.refusal.code === "forbidden";
}
