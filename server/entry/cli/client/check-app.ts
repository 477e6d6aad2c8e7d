import { z } from "zod";
import {
  type CheckResult,
  type CheckSummary,
  checkRunSchema,
  describeObstacles,
} from "../../../../shared/checks/check-run.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { findApp, Remote } from "./remote.ts";
import { cancelOnInterrupt, printable, tell, wholeNumber } from "./terminal.ts";

const optionsSchema = z.object({
  version: wholeNumber("version"),
  repeats: wholeNumber("repeats"),
  json: z.boolean().optional(),
});

export async function checkApp(app: string, given: unknown): Promise<number> {
  const { json, ...request } = optionsSchema.parse(given);
  const remote = new Remote();
  const path = `/api/apps/${await findApp(remote, app)}/checks/run`;
  let run = await remote.json(checkRunSchema, "POST", `${path}?wait=1`, request);
  const own = `/api/check-runs/${run.id}`;
  cancelOnInterrupt(() => remote.send("POST", `${own}/cancel`));
  const say = json ? tell : (text: string): void => console.log(printable(text));

  for (const told = new Set<number>(); ; run = await remote.json(checkRunSchema, "GET", `${own}?wait=1`)) {
    for (const [index, result] of run.results.entries()) {
      if (told.has(index) || result.status === "pending" || result.status === "running") continue;
      told.add(index);
      say(describeResult(result, run.repeats, remote.origin));
    }
    if (run.status !== "running") break;
  }

  say(describeCounts(run));
  if (json) console.log(stringifyJson(run));
  if (run.failed + run.could_not_run > 0) return 1;
  return run.status === "completed" ? 0 : 2;
}

function describeCounts({ status, passed, failed, could_not_run, obstacles }: CheckSummary): string {
  const counts = [`${passed} passed`, `${failed} failed`];
  if (could_not_run > 0) counts.push(`${could_not_run} could not run (${describeObstacles(obstacles)})`);
  if (status === "cancelled") counts.push("and the rest were cancelled");
  return `${counts.join(", ")}.`;
}

function describeResult(result: CheckResult, repeats: number, origin: string): string {
  const { status, example_name, repeat, error, checks, execution_id } = result;
  const heading = `${status.replaceAll("_", " ")}: ${example_name}${repeats > 1 ? ` (${repeat} of ${repeats})` : ""}`;
  if (status !== "failed" && status !== "could_not_run") return heading;
  const reasons = error
    ? [error]
    : checks.flatMap(({ passed, artifact, reason }) => (passed ? [] : `${artifact}: ${reason}`));
  return [heading, ...reasons, ...(execution_id ? [`${origin}/runs/${execution_id}`] : [])].join("\n  ");
}
