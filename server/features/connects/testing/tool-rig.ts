import { afterAll, expect } from "vitest";
import type { JsonObject } from "../../../../shared/json.ts";
import { checkJson } from "../../../platform/content/check-json.ts";
import { ConnectFault, IntegrationApi } from "../../../tools/integration-api.ts";
import { INTEGRATIONS } from "../integrations.ts";
import { type ApiAnswer, startApiStandIn } from "./api-stand-in.ts";

/** Calls an integration's tool by itself, with no server, against answers given in order. */
export async function startToolRig() {
  const api = await startApiStandIn();
  afterAll(api.close);

  async function call(name: string, args: JsonObject, answers: ApiAnswer[]) {
    api.answer(answers);
    for (const integration of INTEGRATIONS) {
      const tool = integration.permissions.flatMap(({ tools }) => tools).find((each) => each.name === name);
      if (!tool) continue;
      expect(await checkJson(args, tool.parameters)).toMatchObject({ ok: true });
      const endpoints = Object.fromEntries(Object.keys(integration.endpoints).map((key) => [key, api.url]));
      const bearer = { secrets: [], token: async () => "token", replace: () => Promise.reject(new Error("refused")) };
      const { signal } = new AbortController();
      const principal = { userId: null, runId: null, appId: null, privateHosts: true };
      const made = { arguments: args, key: "key-1", signal, principal, ports: () => ({}) };
      const outcome = await tool.call({
        ...made,
        api: new IntegrationApi({ ...integration, endpoints }, bearer, signal),
      });
      if (outcome.status !== "ok") throw new ConnectFault(outcome.message);
      return outcome.value;
    }
    throw new Error(`No tool ${name}.`);
  }

  return { api, call };
}

export const bodies = (...all: unknown[]): ApiAnswer[] => all.map((body) => ({ body }));

/** A case's title starts with its tool. */
export const toolOf = (title: string) => title.split(" ")[0] ?? "";
