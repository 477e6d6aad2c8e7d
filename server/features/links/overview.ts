import type { RawBuilder } from "kysely";
import { publicLinkId } from "../../../shared/team/automation.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { appsView, loadDefinition, type Overview, runningVersion, type Standing } from "../apps/index.ts";
import { admitRun } from "../connects/index.ts";

/** One that is off has kept its address, and is listed as paused. The App's editors see it, as they see its runs. */
export async function linkOverview({ db, skills }: Services, ownerIds: RawBuilder<string>): Promise<Overview[]> {
  const rows = await db
    .selectFrom("public_links")
    .innerJoin(appsView, "apps.id", "app_id")
    .select(["app_id", "owner_id", "public_link", "run_role", "current_version", "live_version", "runs_per_day"])
    .where("token", "is not", null)
    .where("app_id", "in", ownerIds)
    .execute();
  return rows.map((row) => {
    const { app_id, owner_id, public_link: enabled, run_role } = row;
    return {
      ...{ kind: "public_link", id: publicLinkId(app_id), app_id, owner_id, enabled, revision: 0 },
      ...{ name: "Public link", path: `/apps/${app_id}/settings` },
      description: `Up to ${row.runs_per_day.toLocaleString("en")} ${row.runs_per_day === 1 ? "run" : "runs"} a day`,
      fault: run_role === "everyone" ? undefined : `It is closed while only ${run_role} may run this App.`,
      async check(): Promise<Standing> {
        const version = runningVersion(row);
        const definition = await loadDefinition(db, app_id, version);
        const run = { app_id, app_version: version, runner_id: owner_id, is_public: true, definition };
        const { error } = await admitRun(db, skills.describe(null), { ...run, willRun: () => true });
        return { version, problem: null, lacks: error?.message ?? null };
      },
    };
  });
}
