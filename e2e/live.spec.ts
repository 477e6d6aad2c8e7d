import { expect } from "@playwright/test";
import { Runner } from "../server/kernel/testing/runner.ts";
import { script } from "../server/kernel/testing/stages.ts";
import { newUid } from "../shared/app/ids.ts";
import { patchBetween } from "../shared/change/patch-between.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

test("an editor saves behind the live version, goes live and back, and a colleague's form follows", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const runner = new Runner(user);
  const examples = [{ id: "plain", name: "Plain", input: {}, checks: [] }];
  const id = await runner.save([script("say", "'one'")], { name: "Weekly report", examples });
  await user.trpc.apps.setAccess.mutate({ id, shared_with_team: true });
  await user.trpc.schedules.create.mutate({ app_id: id, name: "Mondays", cron: "0 9 * * 1" });
  const colleague = await openAs(await server.addUser("Bea"));
  await colleague.goto(`/apps/${id}/run`);

  await page.goto(`/apps/${id}/versions`);
  await page.getByRole("button", { name: "Keep v1 live" }).click();
  await page.getByRole("button", { name: "Go live", exact: true }).click();
  await expect(colleague.getByRole("button", { name: "v1 live" })).toBeVisible();

  const { definition } = await user.trpc.drafts.get.query({ app_id: id });
  const team = { uid: newUid(), id: "team", label: "Team name", type: "text", required: true } as const;
  const withTeam = {
    ...definition,
    input_schema: [team],
    examples: definition.examples.map((example) => ({ ...example, input: { team: "Ops" } })),
  };
  const edits = [{ id: newUid(), patch: patchBetween(definition, withTeam) }];
  await user.trpc.drafts.patch.mutate({ app_id: id, revision: null, edits });
  await page.getByRole("link", { name: "Design" }).click();
  await page.getByRole("button", { name: "Save v2" }).click();
  await expect(page.getByText("Runs stay on v1 until you go live with it.")).toBeVisible();
  await page.getByRole("button", { name: "Save and go live…" }).click();

  const dialog = page.getByRole("dialog", { name: "Go live with v2" });
  await expect(dialog.getByText("Going live will break 1 schedule")).toBeVisible();
  await expect(dialog.getByRole("list", { name: "Changes" })).toContainText("Team name");
  await dialog.getByRole("button", { name: "Check v2" }).click();
  await expect(dialog.getByText("1 check passed")).toBeVisible();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Cancel" }).click();

  await page.goto(`/apps/${id}/run`);
  await expect(page.getByText("This runs v1, which is live.")).toBeVisible();
  await expect(page.getByLabel("Team name")).toBeHidden();
  await page.getByRole("button", { name: "Go live with v2" }).click();
  await dialog.getByRole("button", { name: "Go live anyway" }).click();
  await expect(page.getByLabel("Team name")).toBeVisible();
  await expect(colleague.getByLabel("Team name")).toBeVisible();

  await page.getByRole("button", { name: "v2 live" }).click();
  await expect(page.getByText(/Set by Admin/)).toBeVisible();
  await page.getByRole("button", { name: "Go back to v1" }).click();
  await expect(page.getByRole("button", { name: "v1 live · v2 saved" })).toBeVisible();
  await expect(colleague.getByLabel("Team name")).toBeHidden();

  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("group", { name: "New in v2, which is not live" }).getByLabel("Team name").fill("Ops");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect.poll(async () => (await user.trpc.live.preview.query({ id })).breaks).toEqual([]);
  await colleague.getByRole("button", { name: "Run", exact: true }).click();
  await expect
    .poll(async () => (await user.trpc.runs.list.query({ app_id: id })).items[0])
    .toMatchObject({ app_version: 1, status: "completed" });
});

test("a save can leave the version before it live, and an editor who is overtaken is told", async ({ page, user }) => {
  const runner = new Runner(user);
  const id = await runner.save([script("say", "'one'")]);
  await runner.update(id, [script("say", "'two'")]);
  const { definition } = await user.trpc.drafts.get.query({ app_id: id });
  const edits = [{ id: newUid(), patch: patchBetween(definition, { ...definition, description: "Third" }) }];
  await user.trpc.drafts.patch.mutate({ app_id: id, revision: null, edits });
  await page.goto(`/apps/${id}/design`);
  await page.getByRole("button", { name: "Save v3" }).click();
  await page.getByLabel("Keep v2 live, and go live with this later").check();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.getByRole("button", { name: "v2 live · v3 saved" }).click();
  await page.getByRole("button", { name: "Go live with v3" }).click();
  await expect(page.getByText("Changes from v2, which runs now, to v3")).toBeVisible();

  await user.trpc.live.set.mutate({ id, live: { version: 1 } });
  await page.getByRole("button", { name: "Go live", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText("runs v1 by now");
  await expect(page.getByText("Changes from v1, which runs now, to v3")).toBeVisible();
  expect((await user.trpc.apps.get.query({ id })).live_version).toBe(1);
});
