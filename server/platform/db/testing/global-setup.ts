import type { TestProject } from "vitest/node";
import { buildServer } from "../../../../scripts/build.js";
import { startTestPostgres } from "./test-postgres.ts";

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  // Sandbox runners and worker threads load from dist/.
  buildServer();
  const postgres = await startTestPostgres();
  project.provide("postgresUrl", postgres.url);
  return postgres.stop;
}
