import { inject, onTestFinished } from "vitest";
import { addTestUser } from "../../server/entry/http/testing/test-user.ts";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { createLog } from "../../server/platform/config/log.ts";
import type { Environment } from "../../server/platform/config/settings.ts";
import { connect } from "../../server/platform/db/connect.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import { spawnStagecraft } from "../support/stagecraft-process.ts";

/** The settings that name the model to test. */
export function liveModel(): Environment {
  const { OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_MODEL } = process.env;
  if (!OPENAI_BASE_URL && !OPENAI_API_KEY) {
    throw new Error("Set OPENAI_BASE_URL, or OPENAI_API_KEY, to name the model to test. See docs/models.md.");
  }
  return { OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_MODEL };
}

/** The built product on an empty database, with the model that the environment names. It stops with the test. */
export async function startLiveProduct(env: Environment = {}): Promise<Runner> {
  const model = liveModel();
  const DATABASE_URL = await cloneDatabase(inject("postgresUrl"));
  const product = await spawnStagecraft(["start"], {
    DATABASE_URL,
    STAGECRAFT_SECRET: "a secret for tests",
    ...model,
    ...env,
  });
  const { db, close } = connect(DATABASE_URL, createLog("error"));
  onTestFinished(async () => {
    await product.stop();
    await close();
  });
  return new Runner(await addTestUser(db, product.url, "Admin", "admin"));
}
