import { peopleNamedBy } from "../../../shared/app/named-people.ts";
import { stageName } from "../../../shared/app/stage.ts";
import type { Db } from "../../platform/db/index.ts";
import { versionsInUseMentioning } from "../apps/index.ts";

/** The stages that name an address or a group, in the current or the live version of an App that is not archived. */
export async function stagesNaming(db: Db, name: string): Promise<{ app_id: string; stage_name: string }[]> {
  const stages = new Map<string, { app_id: string; stage_name: string }>();
  for (const { app_id, definition } of await versionsInUseMentioning(db, name)) {
    for (const stage of definition.stages.filter((each) => peopleNamedBy(each).includes(name)))
      stages.set(`${app_id} ${stage.uid}`, { app_id, stage_name: stageName(stage) });
  }
  return [...stages.values()];
}
