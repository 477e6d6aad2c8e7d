import type { Locator, Page } from "@playwright/test";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";

/** The status line's badge and "Stage 2 of 4: name". */
export function progress(page: Page): Locator {
  return page.getByRole("status", { name: "Progress" });
}

export function trace(page: Page): Locator {
  return page.getByRole("region", { name: "Steps" });
}

export function results(page: Page): Locator {
  return page.getByRole("region", { name: "Results" });
}

/** Creates the App, starts it with no answers, and opens the run's page. */
export async function openRun(
  page: Page,
  user: TestUser,
  definition: object,
): Promise<{ appId: string; runId: string }> {
  const app = await user.trpc.apps.create.mutate({ definition });
  const run = await user.trpc.runs.start.mutate({ app_id: app.id });
  await page.goto(`/apps/${app.id}/runs/${run.id}`);
  return { appId: app.id, runId: run.id };
}
