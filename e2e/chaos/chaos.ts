import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ApiClient, createApiClient } from "../../server/entry/http/testing/api-client.ts";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { useEmbeddedPostgres } from "../../server/platform/db/embedded/embedded-postgres.ts";
import type { Run } from "../../shared/run/run.ts";
import { startScriptedModel } from "../scripted-model/scripted-model.ts";
import { startLoopbackService } from "../support/loopback-service.ts";
import { runStagecraft, type StagecraftProcess, spawnStagecraft } from "../support/stagecraft-process.ts";
import { type BlowCounts, crashPostgres, cutConnections, describeBlow, planBlows } from "./blows.ts";
import { seeThrough, untilAnswered } from "./person.ts";
import { type Arrival, faultsIn } from "./verdict.ts";
import { EVENT, modelReply, STEPS, saveWorkload, tagOf } from "./workload.ts";

export interface ChaosOptions extends BlowCounts {
  runs: number;
}

/** A run that has not ended by this long after the last blow is stuck. */
const SETTLE_MS = 180_000;
const CALL_MS = 40;

/** Sends runs through two workers while dealing blows to them and to Postgres, and reports what went wrong. */
export async function runChaos(options: ChaosOptions, progress: (line: string) => void = () => {}) {
  const arrivals = new Map<string, Arrival[]>();
  const arrive = async (tag: string, arrival: Arrival) => {
    arrivals.get(tag)?.push({ ...arrival, at: Date.now() });
    await sleep(CALL_MS);
  };
  let stranger: ApiClient;
  const service = await startLoopbackService();
  const route = service.route(async ({ path, key }) => {
    const query = new URL(path, service.url).searchParams;
    // At once, so that the call races the start of its wait. One that never gets through leaves its run stuck.
    const back = URL.parse(query.get("back") ?? "");
    if (back) void untilAnswered(() => stranger.rest("POST", back.pathname, EVENT)).catch(() => undefined);
    await arrive(query.get("tag") ?? "", { step: query.get("step") ?? "", key });
    return undefined;
  });
  const model = await startScriptedModel(async (request) => {
    await arrive(tagOf(request), { step: `model${request.turn}` });
    return modelReply(route.url, request);
  });

  const dataDir = await mkdtemp(join(tmpdir(), "stagecraft-chaos-"));
  const postgres = await useEmbeddedPostgres({ dataDir, postgres: "auto" });
  const env = {
    DATABASE_URL: postgres.url,
    STAGECRAFT_SECRET: "a secret for chaos",
    STAGECRAFT_ALLOW_HOSTS: service.host,
    STAGECRAFT_RATE_LIMIT: "0",
    OPENAI_BASE_URL: model.url,
    OPENAI_MODEL: "scripted",
  };
  const processes: StagecraftProcess[] = [];
  try {
    processes.push(await spawnStagecraft(["start", "--no-worker"], env));
    await runStagecraft(["users", "add", "chaos@example.com"], env);
    const token = (await runStagecraft(["tokens", "create", "chaos@example.com"], env)).stdout.trim();
    const client = createApiClient(processes[0]?.url ?? "", { authorization: `Bearer ${token}` });
    stranger = createApiClient(processes[0]?.url ?? "");
    const app = await saveWorkload(new Runner(client), route.url);
    processes.push(...(await Promise.all([1, 2].map(() => spawnStagecraft(["worker"], env)))));

    const answers = { done: 0, retry: 0, rerun: 0 };
    const deadline = { at: Number.POSITIVE_INFINITY };
    const ends: Promise<{ tag: string; run: Run }>[] = [];
    const blows = planBlows(options);
    for (const [index, blow] of blows.entries()) {
      while (ends.length < (options.runs * (index + 1)) / blows.length) {
        const tag = `t${ends.length}`;
        const log: Arrival[] = [];
        arrivals.set(tag, log);
        ends.push(seeThrough(client, app, tag, log, answers, deadline).then((run) => ({ tag, run })));
      }
      await sleep(blow.afterMs);
      progress(`${index + 1}/${blows.length}: ${describeBlow(blow)}`);
      if (blow.target === "postgres") {
        await crashPostgres(dataDir);
        await untilAnswered(() => client.rest("GET", "/api/apps"));
      } else if (blow.target === "connections") {
        await cutConnections(postgres.url);
      } else {
        await processes[blow.target]?.stop("SIGKILL");
        processes[blow.target] = await spawnStagecraft(["worker"], env);
      }
    }
    deadline.at = Date.now() + SETTLE_MS;

    const results = await Promise.all(ends);
    const faults = results.flatMap(({ tag, run }) => {
      const log = arrivals.get(tag) ?? [];
      const steps = log.map(({ step, at }) => (at ? `${step} at ${at - (log[0]?.at ?? 0)} ms` : step)).join(", ");
      return (run.status === "completed" ? faultsIn(log) : [`${run.status}: ${run.error?.message}`]).map(
        (fault) => `${tag}: ${fault} (${steps})`,
      );
    });
    return {
      completed: results.filter(({ run }) => run.status === "completed").length,
      callsCutShortAndResent:
        [...arrivals.values()].flat().length - answers.rerun - results.length * STEPS.flat().length,
      writesConfirmedByPerson: answers.done,
      writesRetriedByPerson: answers.retry,
      rerunAfterThreeKills: answers.rerun,
      faults,
    };
  } finally {
    await Promise.all(processes.map((process) => process.stop("SIGKILL")));
    await Promise.all([service.close(), model.close(), postgres.release()]);
    await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
  }
}
