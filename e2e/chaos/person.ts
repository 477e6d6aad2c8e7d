import { setTimeout as sleep } from "node:timers/promises";
import type { ApiClient } from "../../server/entry/http/testing/api-client.ts";
import type { Gate, Run } from "../../shared/run/run.ts";
import { type Arrival, RERUN } from "./verdict.ts";
import { NOTE } from "./workload.ts";

/** A client retries what fails while the database is away. */
export async function untilAnswered(request: () => ReturnType<ApiClient["rest"]>) {
  for (let tries = 0; tries < 240; tries++) {
    const reply = await request().catch(() => undefined);
    if (reply && reply.status < 500) return reply;
    await sleep(500);
  }
  throw new Error("The server did not come back.");
}

/**
 * Starts a run and sees it through as a careful person would. They answer a gate by asking the service whether the
 * write arrived, and re-run a stage that three kills in a row have made look guilty. They send a first draft back.
 */
export async function seeThrough(
  client: ApiClient,
  app: string,
  tag: string,
  arrivals: Arrival[],
  answers: { done: number; retry: number; rerun: number },
  deadline: { at: number },
): Promise<Run> {
  const start = async (key: string, body: object) => {
    const reply = await untilAnswered(() =>
      client.rest("POST", `/api/apps/${app}/run`, body, { "Idempotency-Key": key }),
    );
    return `/api/app-executions/${reply.body.id}`;
  };
  const decide = ({ call, round }: Gate) => {
    if (!call) return round === 1 ? { action: "changes_requested", response: NOTE } : { action: "approved" };
    const action = arrivals.some(({ step }) => JSON.stringify(call).includes(`step=${step}`)) ? "done" : "retry";
    answers[action]++;
    return { action };
  };
  let path = await start(tag, { input: { tag } });
  for (;;) {
    const run: Run = (await untilAnswered(() => client.rest("GET", `${path}?wait=30`))).body;
    if (Date.now() > deadline.at) return run;
    if (run.error?.code === "worker_crashed") {
      answers.rerun++;
      arrivals.push({ step: RERUN });
      path = await start(run.id, { prior_execution_id: run.id, start_from_stage: run.error.stage_id });
    } else if (run.ended_at) return run;
    for (const gate of run.gates.filter(({ status }) => status === "pending")) {
      const answer = decide(gate);
      await untilAnswered(() => client.rest("POST", `${path}/gates/${gate.id}`, answer));
    }
  }
}
