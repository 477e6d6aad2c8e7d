import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { ShareFix } from "../../../shared/app/problem.ts";
import { type Gap, keyOfUse, type Use, usesOfApp } from "../../../shared/app/uses.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { ACTOR_COLUMNS, findRunner, isAppAccount, usersView } from "../accounts/index.ts";
import { requireTable } from "../stored-tables/index.ts";
import { type AppRow, editorIdsOf, findApp, requireApp, rightsOver, runningVersion } from "./access.ts";
import { editorEmailsOf } from "./sharing.ts";
import { loadDefinition } from "./versions/load-definition.ts";

type Runner = Actor & { isVisitor?: boolean };

interface Reached {
  use: Use;
  /** The App that names it, unless that is the first. */
  through?: AppRow;
}

/** Those who run an App, in the groups that a warning names. */
interface Audience {
  /** One stand-in for each role that may. */
  team: Runner[];
  /** The owner and the editors who may, and the App's own account once it has one. */
  named: Runner[];
  visitor?: Runner;
}

const LIST = new Intl.ListFormat("en");

/** What would fail for some of those who may run `app`, as far as `viewer` may know. An App that uses nothing costs no query. */
export async function findGaps(db: Db, viewer: Actor, app: AppRow, definition: AppDefinition): Promise<Gap[]> {
  const uses = usesOfApp(definition);
  // A token for one App is told nothing of other Apps.
  if (uses.length === 0 || viewer.token?.app_id) return [];
  const audience = rightsOver(app, viewer).edit ? await audienceOf(db, app) : undefined;
  const gaps: Gap[] = [];
  for (const named of uses) {
    for (const reached of await reachedFrom(db, viewer, [named])) {
      const found = await gapsAt(db, viewer, app, reached, audience);
      gaps.push(...found.map((gap) => ({ ...gap, use: keyOfUse(named) })));
    }
  }
  return gaps;
}

/** Whether `runner` may use the Apps and the tables at every depth below `app`. */
export async function mayUseAll(db: Db, runner: Actor, app: AppRow): Promise<boolean> {
  const uses = usesOfApp(await loadDefinition(db, app.id, runningVersion(app)));
  for (const { use, through } of await reachedFrom(db, runner, uses)) {
    // An App's own account lends a child App no table that the child's editors could not use.
    const borrower = use.kind === "table" && through && isAppAccount(runner.id) ? [{ ...runner, id: through.id }] : [];
    if ((await barredAmong(db, [runner, ...borrower], use)).length > 0) return false;
  }
  return true;
}

/** `uses`, and what is below them in the Apps that `person` can open. */
async function reachedFrom(db: Db, person: Actor, uses: Use[]): Promise<Reached[]> {
  const reached = new Map<string, Reached>(uses.map((use) => [keyOfUse(use), { use }]));
  // The loop also visits what it adds.
  for (const { use } of reached.values()) {
    if (use.kind !== "app") continue;
    const child = await findApp(db, person, use.id);
    if (!child || (use.version ?? 1) > child.current_version) continue;
    for (const below of usesOfApp(await loadDefinition(db, child.id, use.version ?? runningVersion(child)))) {
      if (!reached.has(keyOfUse(below))) reached.set(keyOfUse(below), { use: below, through: child });
    }
  }
  return [...reached.values()];
}

/** It asks what a run would ask, so that the two cannot disagree. */
async function mayUse(db: Db, runner: Runner, use: Use): Promise<boolean> {
  const request =
    use.kind === "app"
      ? requireApp(db, runner, use.id, "run")
      : requireTable(db, runner, use.id, use.writes ? "write" : "read");
  return (await unlessRefused<unknown>(request)) !== undefined;
}

function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
}

function anyMember(role: Actor["role"]): Runner {
  return { id: "", name: "", email: "", role };
}

async function audienceOf(db: Db, app: AppRow): Promise<Audience> {
  const editors = await db
    .selectFrom(usersView)
    .select(ACTOR_COLUMNS)
    .where("id", "in", await editorIdsOf(db, app.id))
    .where("removed_at", "is", null)
    .orderBy("name")
    .execute();
  const account = await findRunner(db, app.id);
  const owner = editors.find(({ id }) => id === app.owner_id);
  const mayRun = (runner: Actor): boolean => rightsOver(app, runner).run;
  return {
    team: app.shared_with_team ? [anyMember("member"), anyMember("admin")].filter(mayRun) : [],
    named: [...editors.filter(mayRun), ...(account ? [{ ...account, name: "the App’s own automations" }] : [])],
    visitor: app.public_link && owner ? { ...owner, isVisitor: true } : undefined,
  };
}

async function barredAmong(db: Db, runners: Runner[], use: Use): Promise<Runner[]> {
  const barred: Runner[] = [];
  for (const runner of runners) if (!(await mayUse(db, runner, use))) barred.push(runner);
  return barred;
}

/** The App or the table as the viewer finds it, and how to open it to those who lack it. */
interface Part {
  /** "runs the private App Enrich". */
  deed: string;
  owner: { id: string; name: string };
  toPeople(barred: Runner[]): Promise<ShareFix | undefined>;
  toVisitors?: ShareFix;
}

async function gapsAt(
  db: Db,
  viewer: Actor,
  app: AppRow,
  { use, through }: Reached,
  audience: Audience | undefined,
): Promise<Omit<Gap, "use">[]> {
  const part = use.kind === "app" ? await appPart(db, viewer, use.id) : await tablePart(db, viewer, use);
  const via = through ? `, by way of ${through.name}` : "";
  if (!part || !(await mayUse(db, viewer, use))) {
    // Validation tells of the stage's own tables.
    if (use.kind === "table" && !through) return [];
    const what = use.kind === "app" ? "runs an App" : "uses a table";
    const predicate = part
      ? `${part.deed}${via}, which you may not, so it will fail for you. Ask ${part.owner.name} to allow that.`
      : `${what} that is archived or not shared with you${via}, so it will fail for you.${app.owner_id === viewer.id ? "" : ` Ask ${app.owner_name} to share it.`}`;
    return [{ code: "not_shared_with_you", predicate }];
  }
  if (!audience) return [];
  const isOwn = part.owner.id === viewer.id;
  const gap = (whom: string, fix: ShareFix | undefined): Omit<Gap, "use"> => ({
    code: `${use.kind}_not_shared`,
    predicate: `${part.deed}${via}, so it will fail for ${whom}.${isOwn ? "" : ` Ask ${part.owner.name} to share it.`}`,
    ...(isOwn && fix && { fix }),
  });
  const gaps: Omit<Gap, "use">[] = [];
  const team = await barredAmong(db, audience.team, use);
  const barred = team.length > 0 ? team : await barredAmong(db, audience.named, use);
  if (barred.length > 0) {
    const whom = team.length > 0 ? "others in the team" : LIST.format(barred.map(({ name }) => name));
    gaps.push(gap(whom, await part.toPeople(barred)));
  }
  if (audience.visitor && !(await mayUse(db, audience.visitor, use))) {
    gaps.push(gap("visitors of the public link", part.toVisitors));
  }
  return gaps;
}

async function appPart(db: Db, viewer: Actor, id: string): Promise<Part | undefined> {
  const child = await unlessRefused(requireApp(db, viewer, id, "read"));
  if (!child) return undefined;
  const { name, shared_with_team, run_role } = child;
  const isOpenToAll = run_role === "everyone";
  async function toPeople(barred: Runner[]): Promise<ShareFix | undefined> {
    if (child && barred.some((runner) => !rightsOver(child, runner).run)) {
      // That would also open a public link which the role keeps closed.
      if (child.public_link) return undefined;
      return {
        kind: "share",
        label: `Let the whole team run ${name}`,
        app: { id, shared_with_team: true, run_role: "everyone" },
      };
    }
    const people = barred.filter(({ id, email }) => email !== id);
    // A new editor could stop the child's own automations.
    if (people.length === 0 || (await findRunner(db, id))) {
      return { kind: "share", label: `Share ${name} with the team`, app: { id, shared_with_team: true } };
    }
    const label = people.length === 1 ? `Make ${people[0]?.name} an editor of ${name}` : `Make them editors of ${name}`;
    return {
      kind: "share",
      label,
      app: { id, editors: [...(await editorEmailsOf(db, id)), ...people.map(({ email }) => email)] },
    };
  }
  return {
    deed: `runs the ${shared_with_team ? "" : "private "}App ${name}${isOpenToAll ? "" : ` (for ${run_role} only)`}`,
    owner: { id: child.owner_id, name: child.owner_name },
    toPeople,
  };
}

async function tablePart(db: Db, viewer: Actor, { id, writes }: Use & { kind: "table" }): Promise<Part | undefined> {
  const table = await unlessRefused(requireTable(db, viewer, id, "read"));
  if (!table) return undefined;
  const { name, visibility } = table;
  const verb = writes ? "change" : "read";
  return {
    deed: `${verb}s the ${visibility === "private" ? "private " : ""}table ${name}`,
    owner: { id: table.owner_id, name: table.owner_name },
    toPeople: async () => ({
      kind: "share",
      label: `Let the team ${verb} ${name}`,
      table: { id, visibility: "team", team_writes: writes },
    }),
    toVisitors: {
      kind: "share",
      label: `Let visitors ${verb} ${name}`,
      table: { id, visitors: writes ? "write" : "read" },
    },
  };
}
