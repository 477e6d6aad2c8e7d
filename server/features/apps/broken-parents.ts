import { breakage } from "../../../shared/app/breakage.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { childAppFindings } from "../../../shared/app/validation/child-app.ts";
import { childAppOf } from "../../../shared/kinds/registry.ts";
import { type Caller, findApp } from "./access.ts";
import { runningMentions } from "./versions/load-definition.ts";

/** A warning for each App whose stage follows this one, and would no longer fit it. An agent adapts to the form. */
export async function brokenParents({ db, actor }: Caller, appId: string, child: AppDefinition): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const { app_id, definition: parent } of await runningMentions(db, appId)) {
    const [misfit] = parent.stages
      .flatMap((stage) => childAppOf(stage) ?? [])
      .filter((stage) => stage.app_id === appId && stage.app_version === undefined)
      .flatMap((stage) => [...childAppFindings(parent, stage, child)]);
    if (!misfit) continue;
    const seen = actor.token?.app_id ? undefined : await findApp(db, actor, app_id);
    const message = seen
      ? `The App “${seen.name}” runs this one, and does not fit this version. ${misfit.message}`
      : "An App that is not shared with you runs this one, and does not fit this version.";
    warnings.push(breakage("breaks_parent", message));
  }
  return warnings;
}
