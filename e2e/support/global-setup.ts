import { buildServer, buildWeb } from "../../scripts/build.js";
import { startTestPostgres } from "../../server/platform/db/testing/test-postgres.ts";

export default async function setup(): Promise<() => Promise<void>> {
  buildServer();
  buildWeb();
  const postgres = await startTestPostgres();
  process.env.TEST_POSTGRES_URL = postgres.url;
  return postgres.stop;
}
