import {
  type Options,
  type Script,
  type ScriptedModel,
  startScriptedModel,
} from "../../../../e2e/scripted-model/scripted-model.ts";
import type { Protocol } from "../../../../shared/models/provider.ts";
import { startTestServer } from "../../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../../entry/http/testing/test-user.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import type { Environment } from "../../../platform/config/settings.ts";
import { newId } from "../../../platform/db/column-values.ts";
import { WatchedRun } from "./watched-run.ts";

export const BENCH_KEY = "sk-bench-0123456789";

export interface Setup {
  /** Keys of the agent stage, which by default writes the Markdown artifact `answer`. */
  stage?: object;
  fields?: object[];
  input?: object;
  protocol?: Protocol;
  server?: Options;
}

type BenchRun = WatchedRun & { model: ScriptedModel };

interface AgentBench {
  user: TestUser;
  runner: Runner;
  start(script: Script, setup?: Setup): Promise<BenchRun>;
  /** Starts, and waits until the run ends or reaches a gate. */
  run(script: Script, setup?: Setup): Promise<BenchRun>;
  close(): Promise<void>;
}

/** Runs agent stages on the real product. Each gets a model server of its own, so tests can run side by side. */
export async function startAgentBench(env: Environment = {}): Promise<AgentBench> {
  const models: ScriptedModel[] = [];
  const server = await startTestServer(env);
  const user = await server.addUser("Admin", "admin");
  const runner = new Runner(user);

  async function start(script: Script, { stage, fields, input, protocol, server }: Setup = {}): Promise<BenchRun> {
    const model = await startScriptedModel(script, server);
    models.push(model);
    const connection = { name: newId("model"), base_url: model.url, protocol, api_key: BENCH_KEY, model: "scripted" };
    const { id: provider } = await user.trpc.models.saveProvider.mutate(connection);
    const artifact_defs = [{ id: "answer", format: "markdown" }];
    const stages = [{ id: "work", goal: "Do the work.", provider, artifact_defs, ...stage }];
    const run = await runner.start(await runner.save(stages, { input_schema: fields }), { input });
    return Object.assign(new WatchedRun(runner, run), { model });
  }

  return {
    user,
    runner,
    start,
    async run(script, setup): Promise<BenchRun> {
      const started = await start(script, setup);
      await started.settle();
      return started;
    },
    async close(): Promise<void> {
      await Promise.all([server.close(), ...models.map((model) => model.close())]);
    },
  };
}
