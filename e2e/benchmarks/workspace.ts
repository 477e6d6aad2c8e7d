import { Runner } from "../../server/kernel/testing/runner.ts";
import type { Environment } from "../../server/platform/config/settings.ts";
import { type ScriptedModel, startScriptedModel } from "../scripted-model/scripted-model.ts";
import { type BrowserServer, startBrowserServer } from "../support/browser-server.ts";
import { type LoopbackService, startLoopbackService } from "../support/loopback-service.ts";

export interface Workspace {
  server: BrowserServer;
  runner: Runner;
  model: ScriptedModel;
  service: LoopbackService;
}

/** A new `stagecraft start` on an empty database, with a scripted model and a service for its tools to call. */
export async function inWorkspace<T>(env: Environment, measure: (workspace: Workspace) => Promise<T>): Promise<T> {
  const [model, service] = await Promise.all([startScriptedModel(), startLoopbackService()]);
  const server = await startBrowserServer({
    OPENAI_BASE_URL: model.url,
    OPENAI_MODEL: "scripted",
    STAGECRAFT_ALLOW_HOSTS: service.host,
    STAGECRAFT_RATE_LIMIT: "0",
    ...env,
  });
  try {
    return await measure({ server, model, service, runner: new Runner(await server.addUser()) });
  } finally {
    await Promise.all([server.close(), model.close(), service.close()]);
  }
}
