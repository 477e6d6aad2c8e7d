import type { Models } from "../../agent/index.ts";
import { LOST, type LostKey } from "../../platform/config/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { createModels } from "./models.ts";
import { modelsRouter } from "./models-router.ts";

export { findOwnPrice } from "./models.ts";
export { loadProviders, type ModelServices } from "./providers.ts";

declare module "../../platform/rpc/context.ts" {
  interface Services {
    models: Models;
  }
}

export const modelsFeature = {
  services: async (platform) => ({ models: createModels(platform) }),
  topic: "Models",
  routers: { models: modelsRouter },
  async lostKeys(db): Promise<LostKey[]> {
    const lost = await db.selectFrom("model_providers").select("name").where("sealed_key", "=", LOST).execute();
    return lost.map(({ name }) => ({
      kind: "model",
      name: `The API key of the model provider “${name}”`,
      path: "/settings/models",
    }));
  },
} satisfies Feature;
