import { afterAll, expect } from "vitest";
import type { JsonObject } from "../../../../shared/json.ts";
import { checkJson } from "../../../platform/content/check-json.ts";
import { ProviderApi } from "../../../tools/integration-api.ts";
import { BUILT_IN_PROVIDERS } from "../integrations.ts";
import { type ApiAnswer, startApiStandIn } from "./api-stand-in.ts";

/** Calls a provider's tool by itself, with no server, against answers given in order. */
export async function startToolRig() {
  const api = await startApiStandIn();
  afterAll(api.close);

  async function call(name: string, args: JsonObject, answers: ApiAnswer[]) {
    api.answer(answers);
    for (const provider of BUILT_IN_PROVIDERS) {
      const tool = provider.permissions.flatMap(({ tools }) => tools).find((each) => each.name === name);
      if (!tool) continue;
      expect(await checkJson(args, tool.parameters)).toMatchObject({ ok: true });
      const endpoints = Object.fromEntries(Object.keys(provider.endpoints).map((key) => [key, api.url]));
      const bearer = { secrets: [], token: async () => "token", replace: () => Promise.reject(new Error("refused")) };
      return tool.run(new ProviderApi({ ...provider, endpoints }, bearer, new AbortController().signal), args);
    }
    throw new Error(`No tool ${name}.`);
  }

  return { api, call };
}

export const bodies = (...all: unknown[]): ApiAnswer[] => all.map((body) => ({ body }));

/** A case's title starts with its tool. */
export const toolOf = (title: string) => title.split(" ")[0] ?? "";
