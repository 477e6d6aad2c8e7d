import { describeLeftOut } from "../../../shared/run/run.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { type RunRow, runDuration } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { loadApp } from "../apps/index.ts";
import { WATCHED_MS } from "../mail/index.ts";
import { notify } from "./notices.ts";

/** Tells the runner of a run that failed or left items out, unless they are taken to have seen it. */
export async function noticeTrouble(db: Db, run: RunRow): Promise<void> {
  if (run.is_test || run.parent_run_id || (!isUnattended(run) && runDuration(run) <= WATCHED_MS)) return;
  const trouble = troubleOf(run);
  if (!trouble) return;
  const { kind, ending, body } = trouble;
  const app = await loadApp(db, run.app_id);
  await notify(db, {
    user_id: run.runner_id,
    app_id: run.app_id,
    topic: `${kind}:${run.app_id}:${run.trigger}`,
    kind,
    title: `${app.name} ${ending}, started ${TRIGGERS[run.trigger].phrase}`,
    body,
    path: `/apps/${run.app_id}/runs/${run.id}`,
  });
}

function isUnattended({ trigger }: RunRow): boolean {
  return trigger === "schedule" || trigger === "webhook" || trigger === "public_link";
}

function troubleOf(run: RunRow): { kind: "failure" | "left_out"; ending: string; body: string } | undefined {
  if (run.status === "failed") return { kind: "failure", ending: "failed", body: run.error?.message ?? "" };
  if (run.status !== "completed" || run.left_out === 0) return undefined;
  const body = `The run completed, but ${describeLeftOut(run.left_out)}. Open it to see what failed, and to try again.`;
  return { kind: "left_out", ending: "left items out", body };
}
