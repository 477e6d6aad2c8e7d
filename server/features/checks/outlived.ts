import type { Services } from "../../platform/rpc/index.ts";
import { Workspace } from "../reruns/reuse.ts";
import type { CheckRunRow } from "./tables.ts";

/** Tells whether a skill, a model or a child App that a check run used has changed since. Make one for each request. */
export function outlivedIn(services: Services): (row: CheckRunRow) => Promise<boolean> {
  const workspaces = new Map<string, Workspace>();
  return async ({ id, runner_id, status }) => {
    if (status === "running") return false;
    const used = await services.db
      .selectFrom("check_run_uses")
      .select("resource")
      .where("check_run_id", "=", id)
      .execute();
    const workspace = workspaces.get(runner_id) ?? (await Workspace.open(services, runner_id));
    workspaces.set(runner_id, workspace);
    return (await workspace.changeIn(used.map(({ resource }) => resource))) !== undefined;
  };
}
