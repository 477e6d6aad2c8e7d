import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["e2e/live/*.test.ts"],
    globalSetup: "server/platform/db/testing/global-setup.ts",
    // The files share one model, whose server may answer one request at a time.
    fileParallelism: false,
    unstubEnvs: true,
    testTimeout: 30 * 60_000,
    hookTimeout: 120_000,
    reporters: "verbose",
    disableConsoleIntercept: true,
  },
});
