import { sql } from "kysely";
import { type Db, storableJson } from "../../platform/db/index.ts";
import { Refusal, type Services } from "../../platform/rpc/index.ts";
import { findRunner, noSuchMember } from "../accounts/index.ts";
import type { AppRow, Overview, Standing } from "../apps/index.ts";
import { auditView } from "../audit/index.ts";
import { connectsView } from "../connects/index.ts";

// Whether an automation could run depends on its App, the Apps below that, skills, tables, connects and consent, and
// takes many statements to find. So it is kept. One whose own settings or App have changed is looked at again at once.
// After any other change in the workspace a list looks at a few, and says that the rest are stale.

const RECHECKED_AT_ONCE = 25;

export type Subject = Overview & { app: AppRow | undefined };
type Known = Standing & { is_stale: boolean };

export async function standingsOf(services: Services, subjects: Subject[]): Promise<Map<string, Known>> {
  const { db } = services;
  const mark = await markOf(db);
  const rows = await db
    .selectFrom("automation_standings")
    .selectAll()
    .where(sql<boolean>`automation_id = any(${subjects.map(({ id }) => id)})`)
    .execute();
  const stored = new Map(rows.map((row) => [row.automation_id, row]));
  const known = new Map<string, Known>();
  const [changed, troubled, sound]: [Subject[], Subject[], Subject[]] = [[], [], []];
  for (const subject of subjects.filter(({ check }) => check)) {
    const row = stored.get(subject.id);
    if (row) known.set(subject.id, { ...row, is_stale: row.mark !== mark });
    if (row?.stamp !== stampOf(subject)) changed.push(subject);
    else if (row.mark !== mark) (row.problem || row.lacks ? troubled : sound).push(subject);
  }
  const markOfRow = ({ id }: Subject): string => stored.get(id)?.mark ?? "";
  const oldest = [...troubled, ...sound].sort((a, b) => markOfRow(a).localeCompare(markOfRow(b)));

  const found = [];
  for (const subject of [...changed, ...oldest.slice(0, RECHECKED_AT_ONCE)]) {
    const standing = await check(services, subject);
    known.set(subject.id, { ...standing, is_stale: false });
    found.push({ ...standing, automation_id: subject.id, app_id: subject.app_id, stamp: stampOf(subject), mark });
  }
  if (found.length > 0) {
    await sql`
      insert into automation_standings
      select * from json_populate_recordset(null::automation_standings, ${storableJson(found)}) order by automation_id
      on conflict (automation_id) do update set (version, problem, lacks, stamp, mark) =
        (excluded.version, excluded.problem, excluded.lacks, excluded.stamp, excluded.mark)
    `.execute(db);
  }
  return known;
}

function stampOf({ owner_id, revision, app }: Subject): string {
  const { current_version, live_version, run_role, archived_at } = app ?? {};
  return JSON.stringify([owner_id, revision, current_version, live_version, run_role, archived_at]);
}

/** Whatever people change is audited. A connect's lapse is not, and a saved date may stop fitting as time passes. */
async function markOf(db: Db): Promise<string> {
  const { rows } = await sql<{ mark: string }>`
    select concat_ws(' ',
      to_char(now() at time zone 'UTC', 'YYYY-MM-DD HH24'),
      (select lpad(max(id)::text, 19, '0') from ${auditView} where action <> 'connect.used'),
      (select count(*) from ${connectsView} where lapsed)
    ) as mark
  `.execute(db);
  return rows[0]?.mark ?? "";
}

async function check(services: Services, subject: Subject): Promise<Standing> {
  try {
    const owner = await findRunner(services.db, subject.owner_id);
    if (!owner) throw noSuchMember();
    return (await subject.check?.(owner)) ?? { version: null, problem: null, lacks: null };
  } catch (error) {
    if (error instanceof Refusal) return { version: null, problem: error.message, lacks: null };
    throw error;
  }
}
