import { expect } from "@playwright/test";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";
import type { Run } from "../../shared/run/run.ts";

/** Runs a script that returns the JavaScript expression `result`, then the later stages, up to the end or a gate. */
export async function produce(user: TestUser, artifacts: object[], result: string, ...later: object[]): Promise<Run> {
  const script_code = `export default () => (${result});`;
  const stages = [
    { id: "make", stage_type: "script", script_lang: "node", script_code, artifact_defs: artifacts },
    ...later,
  ];
  const app = await user.rest("POST", "/api/apps", { name: "Leads", stages });
  expect(app.body).toHaveProperty("id");
  const run = await user.rest("POST", `/api/apps/${app.body.id}/run?wait=60`, {});
  expect(run.body.error).toBeNull();
  return run.body;
}
