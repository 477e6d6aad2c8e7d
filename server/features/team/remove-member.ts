import pg from "pg";
import { z } from "zod";
import { type Dependent, shownDependentSchema } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, invalidAt, type Services } from "../../platform/rpc/index.ts";
import { closeAccount, findUser, holdLeaver, holdMember, listUsers, noSuchMember } from "../accounts/index.ts";
import { ownedApps, type Removal, settleApps } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { moveVisitorUploads } from "../files/index.ts";
import { handOverReviews } from "../reviews/index.ts";
import { followHeir, handOverRuns } from "../runs/index.ts";
import { withInheritedSkills } from "../skills/index.ts";
import { ownedTables, settleTables } from "../stored-tables/index.ts";
import { listDependents, shownTo, sightOf } from "./dependents.ts";
import { tellHeir } from "./handovers.ts";

export const holdingsSchema = z.object({
  shared_apps: z.int(),
  private_apps: z.int(),
  tables: z.int(),
  unfinished_runs: z.int(),
  heir_id: z.string(),
  dependents: z.array(shownDependentSchema),
});
type Holdings = z.output<typeof holdingsSchema>;

type Remover = Services & { actor: Actor };

const DEADLOCK = "40P01";
const TRIES = 3;

/** What `removeMember` would answer. What can go on depends on the heir's rights afterwards, so it tries those out. */
export async function previewRemoval(remover: Remover, id: string, heirId: string | undefined): Promise<Holdings> {
  const member = await findUser(remover.db, { id });
  if (!member) throw noSuchMember();
  const trx = await remover.db.startTransaction().execute();
  try {
    return (await beginRemoval({ ...remover, db: trx }, member, heirId)).holdings;
  } finally {
    await trx.rollback().execute();
  }
}

export async function removeMember(remover: Remover, id: string, heirId: string | undefined): Promise<Holdings> {
  const { db, skills } = remover;
  const holdings = await despiteDeadlocks(db, (trx) => remove({ ...remover, db: trx }, id, heirId));
  await skills.changed();
  // A request of theirs that was let in earlier may have stored its run just now, or a stage have opened a gate for them.
  await despiteDeadlocks(db, (trx) => followHeir({ ...remover, db: trx }, id));
  await handOverReviews(db, id, holdings.heir_id);
  return holdings;
}

async function remove(remover: Remover, id: string, heirId: string | undefined): Promise<Holdings> {
  const { db: trx, actor, features } = remover;
  const member = await holdLeaver(trx, id);
  const { removal, dependents, holdings } = await beginRemoval(remover, member, heirId);
  const { heir } = removal;
  if (!heirId && holdings.shared_apps + holdings.tables > 0) {
    const what = holdings.shared_apps > 0 ? `Apps that ${member.name} shares` : `tables of ${member.name}`;
    throw invalidAt("heir_id", `Choose another member to take over the ${what}.`);
  }
  await settleRuns(removal);
  await handOverReviews(trx, id, heir.id);
  for (const feature of features) await feature.onMemberRemoved?.(trx, removal);
  await moveVisitorUploads(trx, id, heir.id);
  await tellHeir(removal, dependents);
  const { heir_id: _, dependents: __, ...counts } = holdings;
  await recordAudit(trx, {
    actor,
    action: "team.member_removed",
    detail: { email: member.email, heir: heir.email, ...counts },
  });
  // Last, since it locks out the rows that refer to the member, whose writers may hold what the steps above need.
  await closeAccount(trx, actor, member);
  // It has also waited for the runs that were being stored.
  await settleRuns(removal);
  return holdings;
}

async function settleRuns(removal: Removal): Promise<void> {
  const { db, actor, member, heir } = removal;
  for (const [to, runs] of await handOverRuns(removal, member.id, heir))
    await recordAudit(db, { actor, action: "team.runs_handed_over", detail: { from: member.email, to, runs } });
}

/** Gives the heir the Apps and the tables, and asks the features what follows from that. */
async function beginRemoval(
  remover: Remover,
  member: Actor,
  heirId: string | undefined,
): Promise<{ removal: Removal; dependents: Dependent[]; holdings: Holdings }> {
  const { db: trx, actor } = remover;
  const heir = await chooseHeir(remover, member, heirId);
  // Taken first, or an admin could read the names of private Apps by trying themselves out as the heir.
  const sight = await sightOf(trx, actor);
  const { shared, own } = await ownedApps(trx, member.id);
  const tables = await ownedTables(trx, member.id);
  const passed = [...(await settleApps(trx, actor, member, heir)), ...(await settleTables(trx, actor, member, heir))];
  const appIds = passed.flatMap(({ app_id }) => app_id ?? []);
  const skills = await withInheritedSkills(remover, member.id, heir.id);
  const removal: Removal = { ...remover, skills, member, heir, appIds };
  const dependents = [...passed, ...(await listDependents(removal))];
  const holdings = {
    ...{ shared_apps: shared.length, private_apps: own.length, tables: tables.length, heir_id: heir.id },
    unfinished_runs: dependents.reduce((sum, { kind, count = 1 }) => (kind === "run" ? sum + count : sum), 0),
    dependents: shownTo(sight, dependents),
  };
  return { removal, dependents, holdings };
}

/** By default the admin who removes, or, for one who removes themselves, another admin. */
async function chooseHeir({ db, actor }: Remover, member: Actor, heirId: string | undefined): Promise<Actor> {
  const others = heirId || actor.id !== member.id ? [] : await listUsers(db);
  const id = heirId || (others.find((user) => user.role === "admin" && user.id !== member.id) ?? actor).id;
  if (id === member.id) throw invalidAt("heir_id", `Choose another member to take over from ${member.name}.`);
  return holdMember(db, id);
}

/** A removal locks rows of every kind, so it cannot keep to the order of each of their other writers. */
async function despiteDeadlocks<T>(db: Db, work: (trx: Db) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await db.transaction().execute(work);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError && error.code === DEADLOCK) || tries === TRIES) throw error;
    }
  }
}
