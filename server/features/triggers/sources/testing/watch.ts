import { type LookReport, lookReportSchema } from "../../../../../shared/triggers/trigger.ts";
import type { Runner } from "../../../../kernel/testing/runner.ts";
import { script } from "../../../../kernel/testing/stages.ts";
import type { Db } from "../../../../platform/db/index.ts";

/** A trigger on an App of its own, whose form takes one text: what `label` makes of each event. */
export async function watch(db: Db, runner: Runner, kind: "feed" | "poll", config: object, label = "{{event.title}}") {
  const input_schema = [{ id: "label", type: "text" }];
  const app_id = await runner.save([script("idle", "1", { run_if: "false" })], { input_schema });
  const request = { app_id, kind, config, input: { label }, enabled: false };
  const saved = await runner.client.rest("POST", "/api/triggers", request);
  // Turned on like this it is not due, so the first look is the test's own.
  await db.updateTable("triggers").set({ enabled: true }).where("app_id", "=", app_id).execute();
  const path = `/api/triggers/${saved.body.id}`;
  const look = async (): Promise<LookReport> => lookReportSchema.parse(await runner.call("POST", `${path}/poll`));

  /** The labels of the runs that one look starts, in order, or else why it failed. */
  async function news(): Promise<unknown[] | string> {
    const { execution_ids, error } = await look();
    return error ?? Promise.all(execution_ids.map(async (id) => (await runner.read({ id })).input.label));
  }
  return { saved, path, look, news };
}
