import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // No module keeps state, so the files of one worker can share their imports, which cost more than most tests.
    isolate: false,
    unstubEnvs: true,
    // One more than there are cores, since the crash tests mostly wait.
    maxWorkers: Math.min(4, availableParallelism() + 1),
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    projects: [
      { extends: true, test: { name: "unit", include: ["{shared,web,scripts}/**/*.test.{ts,tsx}"] } },
      {
        extends: true,
        test: {
          name: "integration",
          include: ["{server,e2e}/**/*.test.ts"],
          exclude: ["e2e/live/**"],
          globalSetup: "server/platform/db/testing/global-setup.ts",
        },
      },
    ],
  },
});
