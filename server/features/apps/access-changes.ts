import { z } from "zod";
import type { ShareFix } from "../../../shared/app/problem.ts";
import { gapFindings, usesOfApp } from "../../../shared/app/uses.ts";
import type { Automation } from "../../../shared/team/automation.ts";
import { type Db, inTransaction } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { ACTOR_COLUMNS, findRunner, isAppAccount, usersView } from "../accounts/index.ts";
import {
  type AppRow,
  editorIdsOf,
  type FeatureCaller,
  findApp,
  loadApp,
  lockApp,
  requireApp,
  rightsOver,
  runningVersion,
} from "./access.ts";
import { listAutomations } from "./automations.ts";
import { findGaps, mayUseAll } from "./gaps.ts";
import { archiveApp, handOverApp } from "./ownership.ts";
import { endsLink, shareApp, sharingSchema } from "./sharing.ts";
import { loadDefinition, runningMentions } from "./versions/load-definition.ts";

// What a change of access breaks is found by making it, and asking the same questions before and after. So no rule of
// access is written a second time here. For a warning, the transaction is then rolled back.

type Changer = FeatureCaller & Pick<Services, "secrets">;
type StoredApp = Omit<AppRow, "is_editor">;

export const lossSchema = z.object({
  kind: z.enum([
    "people",
    "automations",
    "parent",
    "stage",
    "forks",
    "gallery",
    "share_links",
    "public_link",
    "alerts",
  ]),
  message: z.string(),
  fix: z.custom<ShareFix>().meta({ type: "object" }).optional().describe("What to share, so that the stage works"),
});
export type Loss = z.output<typeof lossSchema>;

export interface AccessChange {
  before: StoredApp;
  after: StoredApp;
  replacesLink: boolean;
  /** Those who could open it, and no longer can. */
  shutOut: Actor[];
}

/** An automation that a change of access has stopped, or has let go on. */
export interface Affected {
  automation: Automation;
  /** Why it has stopped. Absent when it works again. */
  stop?: { cause: string; canOpen: boolean };
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** What of the feature's own a change of access would close. */
    accessLosses?(db: Db, change: AccessChange): Promise<Loss[]>;
    /** In the transaction of the change. */
    onAutomationAffected?(trx: Db, actor: Actor, affected: Affected): Promise<void>;
  }
}

/** Makes a change to who may use an App, and tells those whose automations it stops. */
export function changeAccess<T>(caller: Changer, appId: string, change: (locked: Changer) => Promise<T>): Promise<T> {
  return inTransaction(caller.db, async (db) => {
    const { actor, features } = caller;
    const locked = { ...caller, db };
    const app = await requireApp(db, actor, appId, "own");
    await lockApp(db, app.id);
    const automations = await automationsOf(locked, [app, ...(await parentsOf(db, app.id))]);
    const before = await workingAmong(db, automations);
    const result = await change(locked);
    const after = await workingAmong(db, automations);
    for (const automation of automations.filter((each) => before.has(each) !== after.has(each))) {
      const stop = before.has(automation) ? await stopOf(db, actor, app, automation) : undefined;
      for (const feature of features) await feature.onAutomationAffected?.(db, actor, { automation, stop });
    }
    return result;
  });
}

async function stopOf(db: Db, actor: Actor, app: AppRow, { app_id, owner_id }: Automation): Promise<Affected["stop"]> {
  const owner = await findRunner(db, owner_id);
  const own = owner && (await findApp(db, owner, app_id));
  const deed = (await loadApp(db, app.id)).archived_at ? "archived" : "changed who may use";
  const reason = isAppAccount(owner_id)
    ? " What belongs to an App may use only the Apps and tables that all its editors may."
    : "";
  const cause = `${actor.name} ${deed} ${app.name}${app_id === app.id ? "" : ", which its App runs"}.${reason}`;
  return { cause, canOpen: own !== undefined && own.archived_at === null };
}

/** The Apps whose running versions run this one, at any depth. */
async function parentsOf(db: Db, appId: string): Promise<StoredApp[]> {
  const ids = new Set([appId]);
  const parents: StoredApp[] = [];
  // The loop also visits what it adds.
  for (const id of ids) {
    for (const { app_id, definition } of await runningMentions(db, id)) {
      if (ids.has(app_id) || !usesOfApp(definition).some((use) => use.id === id)) continue;
      ids.add(app_id);
      parents.push(await loadApp(db, app_id));
    }
  }
  return parents;
}

async function automationsOf(caller: Changer, apps: StoredApp[]): Promise<Automation[]> {
  const automations: Automation[] = [];
  for (const { id } of apps) automations.push(...(await listAutomations(caller, { app_id: id })));
  return automations.filter(({ kind, enabled }) => enabled && kind !== "public_link");
}

async function workingAmong(db: Db, automations: Automation[]): Promise<Set<Automation>> {
  const known = new Map<string, boolean>();
  const working = new Set<Automation>();
  for (const automation of automations) {
    const key = [automation.kind, automation.app_id, automation.owner_id].join(" ");
    known.set(key, known.get(key) ?? (await works(db, automation)));
    if (known.get(key)) working.add(automation);
  }
  return working;
}

/** A webhook sends failed runs too, so it stops only when its owner has no more runs. */
async function works(db: Db, { kind, app_id, owner_id }: Automation): Promise<boolean> {
  const owner = await findRunner(db, owner_id);
  const app = owner && (await findApp(db, owner, app_id));
  if (!owner || !app || !rightsOver(app, owner).run) return false;
  return kind === "webhook" || mayUseAll(db, owner, app);
}

export const plannedChangeSchema = sharingSchema.extend({
  owner_id: z.string().optional().describe("Of a member to hand it to"),
  archive: z.boolean().optional(),
  replace_link: z.boolean().optional(),
});

/** What a change would break. Nothing is changed. */
export async function foreseeLosses(caller: Changer, planned: z.output<typeof plannedChangeSchema>): Promise<Loss[]> {
  const { owner_id, archive, replace_link = false, ...sharing } = planned;
  const { actor, features } = caller;
  const db = await caller.db.startTransaction().execute();
  try {
    const trial = { ...caller, db };
    const app = await requireApp(db, actor, sharing.id, "own");
    await lockApp(db, app.id);
    const members = await listMembers(db);
    const parents = await parentsOf(db, app.id);
    const automations = await automationsOf(trial, [app, ...parents]);
    const before = await standingOf(trial, app.id, members, automations);
    // The address is kept in the trial, so that its visitors can still be counted.
    const isEnded = endsLink(app, sharing);
    await shareApp(trial, isEnded ? { ...sharing, public_link: false } : sharing);
    if (owner_id !== undefined) await handOverApp(db, actor, app.id, owner_id);
    if (archive) await archiveApp(db, actor, app.id);
    const after = await standingOf(trial, app.id, members, automations);
    const lost = (right: "opens" | "runs"): Actor[] => before[right].filter((member) => !after[right].includes(member));
    const losses = [
      ...peopleLosses(actor, lost("opens"), lost("runs"), archive === true),
      ...automationLosses(
        actor,
        members,
        automations.filter((each) => before.working.has(each) && !after.working.has(each)),
      ),
      ...(await parentLosses(db, actor, members, parents, lost("runs"))),
      ...after.faults.filter(({ message }) => !before.faults.some((fault) => fault.message === message)),
      ...(await forkLosses(db, app.id, lost("opens"))),
      ...(app.published_at && (archive || !after.app.published_at) ? [GALLERY_LOSS] : []),
    ];
    const change = { before: app, after: after.app, replacesLink: replace_link || isEnded, shutOut: lost("opens") };
    for (const feature of features) losses.push(...((await feature.accessLosses?.(db, change)) ?? []));
    return losses;
  } finally {
    await db.rollback().execute();
  }
}

const GALLERY_LOSS: Loss = { kind: "gallery", message: "It leaves the team’s gallery of templates." };

function listMembers(db: Db): Promise<Actor[]> {
  return db
    .selectFrom(usersView)
    .select(ACTOR_COLUMNS)
    .where("removed_at", "is", null)
    .where("is_service", "=", false)
    .orderBy("name")
    .execute();
}

interface People {
  opens: Actor[];
  runs: Actor[];
}

async function peopleOf(db: Db, app: StoredApp, members: Actor[]): Promise<People> {
  const editors = new Set(await editorIdsOf(db, app.id));
  const opens = members.filter(({ id }) => app.archived_at === null && (app.shared_with_team || editors.has(id)));
  return {
    opens,
    runs: opens.filter((member) => rightsOver({ ...app, is_editor: editors.has(member.id) }, member).run),
  };
}

async function standingOf(
  { db, actor }: Changer,
  appId: string,
  members: Actor[],
  automations: Automation[],
): Promise<People & { app: StoredApp; working: Set<Automation>; faults: Loss[] }> {
  const app = await requireApp(db, actor, appId, "read").catch(() => requireApp(db, actor, appId, "own"));
  const definition = await loadDefinition(db, app.id, runningVersion(app));
  const gaps = await findGaps(db, actor, app, definition);
  const faults = definition.stages
    .flatMap((stage) => gapFindings(definition, stage, gaps))
    .map(({ message, fix }): Loss => ({ kind: "stage", message, ...(fix?.kind === "share" && { fix }) }));
  return { app, faults, working: await workingAmong(db, automations), ...(await peopleOf(db, app, members)) };
}

const LIST = new Intl.ListFormat("en");
const MOST_NAMED = 5;

function namesOf(people: Actor[], actor: Actor): string {
  const names = people.map(({ id, name }) => (id === actor.id ? "you" : name));
  const named = names.length > MOST_NAMED ? MOST_NAMED - 1 : MOST_NAMED;
  return LIST.format([...names.slice(0, named), ...(names.length > named ? [`${names.length - named} others`] : [])]);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function peopleLosses(actor: Actor, shutOut: Actor[], stopped: Actor[], isArchived: boolean): Loss[] {
  const others = shutOut.filter(({ id }) => id !== actor.id);
  const watching = isArchived ? [] : stopped.filter((member) => !shutOut.includes(member));
  const messages = [
    others.length > 0 && `${namesOf(others, actor)} can no longer open it. Their own runs still open.`,
    watching.length > 0 && `It can no longer be run by ${namesOf(watching, actor)}.`,
  ];
  return messages.flatMap((message): Loss[] => (message ? [{ kind: "people", message }] : []));
}

/** By owner and in numbers, since what a member calls their schedule is their own business. */
function automationLosses(actor: Actor, members: Actor[], stopped: Automation[]): Loss[] {
  const holderOf = ({ owner_id }: Automation): string => (isAppAccount(owner_id) ? "" : owner_id);
  return [...new Set(stopped.map(holderOf))].map((holder) => {
    const own = stopped.filter((automation) => holderOf(automation) === holder);
    const kinds = [...new Set(own.map(({ kind }) => kind))];
    const things = LIST.format(kinds.map((kind) => counted(own.filter((each) => each.kind === kind).length, kind)));
    const name = members.find(({ id }) => id === holder)?.name;
    const message =
      holder === actor.id
        ? `${things} of yours will stop.`
        : name
          ? `${things} of ${name} will stop. They will be told.`
          : `${things} of the team will stop. What belongs to an App may use only the Apps and tables that all its editors may.`;
    return { kind: "automations", message };
  });
}

async function parentLosses(
  db: Db,
  actor: Actor,
  members: Actor[],
  parents: StoredApp[],
  stopped: Actor[],
): Promise<Loss[]> {
  const messages: string[] = [];
  const unseen: Actor[][] = [];
  for (const parent of parents) {
    const failing = (await peopleOf(db, parent, members)).runs.filter((member) => stopped.includes(member));
    if (failing.length === 0) continue;
    const visitors =
      parent.public_link && failing.some(({ id }) => id === parent.owner_id) ? ", and for its visitors" : "";
    if (await findApp(db, actor, parent.id)) {
      messages.push(`The App ${parent.name} runs this one, and will fail for ${namesOf(failing, actor)}${visitors}.`);
    } else unseen.push(failing);
  }
  if (unseen.length > 0) {
    const whom = namesOf([...new Set(unseen.flat())], actor);
    messages.push(
      `This one is run by ${counted(unseen.length, "App")} that you cannot see, which will fail for ${whom}.`,
    );
  }
  return messages.map((message) => ({ kind: "parent", message }));
}

async function forkLosses(db: Db, appId: string, shutOut: Actor[]): Promise<Loss[]> {
  const forks = await db
    .selectFrom("apps")
    .select("owner_id")
    .where("upstream_id", "=", appId)
    .where("archived_at", "is", null)
    .execute();
  const count = forks.filter(({ owner_id }) => shutOut.some(({ id }) => id === owner_id)).length;
  return count === 0
    ? []
    : [{ kind: "forks", message: `${counted(count, "fork")} will still run, but cannot pull or propose.` }];
}
