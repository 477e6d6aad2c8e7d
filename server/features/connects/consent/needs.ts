import { sql } from "kysely";
import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import { refersTo, spellOut } from "../../../../shared/app/connect-ref.ts";
import { callableSkills } from "../../../../shared/app/reach.ts";
import { connectsOf } from "../../../../shared/app/stage-skills.ts";
import type { IntegrationView } from "../../../../shared/connects/integration.ts";
import type { Need, SignInNeed } from "../../../../shared/connects/readiness.ts";
import type { Db } from "../../../platform/db/index.ts";
import { secretKeysOf } from "../../../tools/index.ts";
import { auditView } from "../../audit/index.ts";
import type { PlacedStage } from "./app-tree.ts";
import type { SkillEdit } from "./grants.ts";

interface Wish {
  id: string;
  required: boolean;
  permission?: string;
}

/** The connects that these stages name or call, and where one person stands with each. */
export function needsOf(
  stages: PlacedStage[],
  skills: readonly SkillDescription[],
  providers: IntegrationView[],
): Need[] {
  const wishes = stages.flatMap((placed) => wishesOf(placed, skills));
  return [...new Set(wishes.map(({ id }) => id))].map((id) => {
    const own = wishes.filter((wish) => wish.id === id);
    const required = own.some((wish) => wish.required);
    const permissions = [...new Set(own.flatMap(({ permission }) => permission ?? []))];
    const provider = providers.find((known) => known.id === id) ?? null;
    const decisive = own.filter((wish) => wish.required === required).flatMap(({ permission }) => permission ?? []);
    return { id, provider, required, permissions, status: statusOf(provider, decisive) };
  });
}

function wishesOf({ definition, stage }: PlacedStage, skills: readonly SkillDescription[]): Wish[] {
  const refs = connectsOf(definition, stage);
  const named = refs.map((ref): Wish => {
    const { id, is_required } = spellOut(ref);
    const provider = skills.find(({ connect }) => connect && refersTo(ref, connect))?.connect?.provider;
    return { id: provider ?? id, required: is_required };
  });
  const called = callableSkills(definition, stage, skills).flatMap(({ connect }): Wish[] => {
    if (!connect) return [];
    const naming = refs.filter((ref) => refersTo(ref, connect));
    const required = naming.length === 0 || naming.some((ref) => spellOut(ref).is_required);
    return [{ id: connect.provider, required, permission: connect.permission?.id }];
  });
  return [...named, ...called];
}

function statusOf(provider: IntegrationView | null, permissions: string[]): Need["status"] {
  const connect = provider?.connect;
  if (!connect) return "missing";
  if (connect.lapsed) return "lapsed";
  return permissions.every((id) => connect.permissions.includes(id)) ? "ready" : "too_narrow";
}

/** The skills of these stages that act with a person's own sign-in, and whether this person has one. A visitor has none. */
export async function signInsOf(
  db: Db,
  stages: PlacedStage[],
  skills: readonly SkillDescription[],
  userId: string | null,
): Promise<SignInNeed[]> {
  const used = stages.flatMap(({ definition, stage }) => callableSkills(definition, stage, skills));
  const keys = new Map(used.flatMap(({ id, signInKey }) => (signInKey ? [[id, signInKey] as const] : [])));
  const held = keys.size > 0 && userId !== null ? await secretKeysOf(db, userId) : [];
  return [...keys].map(([skill, key]) => ({ skill, ready: held.some((row) => row.key === key) }));
}

/** Whoever signs in to a skill allows it, as it then stands, to use that sign-in. This leaves the edits that came later. */
export async function editsSinceSignIn(db: Db, userId: string, edits: SkillEdit[]): Promise<SkillEdit[]> {
  if (edits.length === 0) return edits;
  const signIns = await db
    .selectFrom(auditView)
    .select(["at", "detail"])
    .where("actor_id", "=", userId)
    // A literal, so that a prepared statement can use the partial index.
    .where("action", "=", sql.lit("skill.authorized"))
    .execute();
  return edits.filter(
    (edit) => !signIns.some(({ at, detail }) => detail.skill === edit.skill && at >= new Date(edit.at)),
  );
}
