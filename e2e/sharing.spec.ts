import { expect } from "@playwright/test";
import { LIST_CITIES } from "./fixtures/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

test("sharing says what would break, and a private child App is shared in one click", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const teammate = await server.addUser("Mia");
  const { apps } = user.trpc;
  const child = await apps.create.mutate({ definition: { name: "City list", stages: [LIST_CITIES] } });
  const stage = {
    id: "fetch",
    name: "Fetch",
    stage_type: "app",
    app_id: child.id,
    artifact_defs: LIST_CITIES.artifact_defs,
  };
  const { id } = await apps.create.mutate({ definition: { name: "Route plan", stages: [stage] } });
  const team = page.getByRole("switch", { name: "Share with the team" });
  const dialog = page.getByRole("dialog");

  await page.goto(`/apps/${id}/settings`);
  await page.getByRole("button", { name: "Who can run it" }).press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Escape");
  await team.click();
  await expect(dialog).toContainText("Fetch runs the private App City list, so it will fail for others in the team.");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Share it" }).click();
  await expect(team).toBeChecked();
  await page.getByRole("switch", { name: "Public link" }).click();
  await expect(page.getByLabel("Address of the form")).toBeVisible();
  expect(await apps.get.query({ id })).toMatchObject({
    shared_with_team: true,
    public_link: true,
    run_role: "everyone",
  });

  const theirs = await openAs(teammate);
  await theirs.goto(`/apps/${id}/run`);
  await expect(theirs.getByText("Fetch runs an App that is archived or not shared with you")).toBeVisible();

  await page.goto(`/apps/${id}/design`);
  const fix = page.getByRole("button", { name: "Share City list with the team" });
  await page.getByRole("button", { name: /1 warning/ }).click();
  await fix.click();
  await expect(fix).toBeHidden();
  await teammate.trpc.schedules.create.mutate({ app_id: id, every_minutes: 60 });
  const run = await teammate.trpc.runs.start.mutate({ app_id: id, wait: 50 });

  await page.goto(`/apps/${child.id}/settings`);
  await team.click();
  await expect(dialog).toContainText("1 schedule of Mia will stop");
  await expect(dialog).toContainText("The App Route plan runs this one");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(team).toBeChecked();

  // Later tests on this server would find them in their library.
  for (const app of [id, child.id]) await apps.archive.mutate({ id: app });
  await theirs.goto("/inbox");
  await theirs.getByRole("link", { name: /has stopped/ }).click();
  await expect(theirs).toHaveURL("/automations");
  await theirs.goto(`/apps/${id}/runs`);
  await theirs.locator(`a[href*="${run.id}"]`).first().click();
  await expect(theirs).toHaveURL(new RegExp(run.id));
  await theirs.reload();
  await expect(theirs.getByText("Oslo")).toBeVisible();
});
