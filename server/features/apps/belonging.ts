import { z } from "zod";
import { type BelongsTo, belongsToSchema } from "../../../shared/team/automation.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { findRunner, isAppAccount, noSuchMember, openServiceAccount } from "../accounts/index.ts";
import { requireApp } from "./access.ts";

// What schedules, triggers and webhooks have in common: each belongs to a person, or to its App.

interface Owned {
  app_id: string;
  owner_id: string;
}

export const belongingShape = {
  belongs_to: belongsToSchema,
  revision: z.int().describe("Raised by every change"),
};

export const belongingEditShape = {
  belongs_to: belongsToSchema,
  expected_revision: z
    .int()
    .describe("The `revision` that was read. If it has changed since, this is refused with 409"),
};

export function belongingOf({ owner_id }: Pick<Owned, "owner_id">): BelongsTo {
  return isAppAccount(owner_id) ? "app" : "me";
}

/** To set up or start what belongs to an App, one must both edit the App and be allowed to run it. */
export async function requireControl(db: Db, actor: Actor, { app_id, owner_id }: Owned): Promise<void> {
  if (!isAppAccount(owner_id)) return;
  await requireApp(db, actor, app_id, "edit");
  await requireApp(db, actor, app_id, "run");
}

/** Whom something will belong to and run as, once `actor` has saved it. */
export async function chooseOwner(db: Db, actor: Actor, app_id: string, belongsTo: BelongsTo = "me"): Promise<Actor> {
  if (belongsTo === "me") return actor;
  const { id } = await requireApp(db, actor, app_id, "edit");
  await requireControl(db, actor, { app_id: id, owner_id: id });
  return openServiceAccount(db, id);
}

export async function ownerOf(db: Db, actor: Actor, { owner_id }: Pick<Owned, "owner_id">): Promise<Actor> {
  const owner = owner_id === actor.id ? actor : await findRunner(db, owner_id);
  if (!owner) throw noSuchMember();
  return owner;
}

/** How the audit log names an owner. */
export function auditedOwner(owner: Actor): string {
  return isAppAccount(owner.id) ? "The App" : owner.email;
}

export function changedMeanwhile(noun: string): Refusal {
  const message = `This ${noun} was changed after you opened it, so nothing was saved. Look at it again first.`;
  return new Refusal("conflict", message, [{ path: "expected_revision", message }]);
}

export function overLimit(owner: Pick<Owned, "owner_id">, most: number, nouns: string): Refusal {
  const has = isAppAccount(owner.owner_id)
    ? `This App has ${most} ${nouns} of its own`
    : `You have ${most} ${nouns} of this App`;
  return new Refusal("invalid", `${has}, which is the limit.`);
}
