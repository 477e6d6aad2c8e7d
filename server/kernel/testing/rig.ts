import { afterAll } from "vitest";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import { startLoopbackService } from "../../../e2e/support/loopback-service.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { Runner } from "./runner.ts";

/** The product, a model and an outside service, for one test file. Call it at the top of the file. */
export async function startRig(env: Environment = {}, options: Parameters<typeof startTestServer>[1] = {}) {
  const model = await startScriptedModel();
  const service = await startLoopbackService();
  const server = await startTestServer(
    { OPENAI_BASE_URL: model.url, STAGECRAFT_ALLOW_HOSTS: service.host, ...env },
    options,
  );
  const user = await server.addUser("Runner", "admin");
  afterAll(async () => {
    await Promise.all([model.close(), service.close()]);
    await server.close();
  });
  return { model, service, server, user, runner: new Runner(user) };
}
