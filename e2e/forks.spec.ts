import { expect, type Locator, type Page } from "@playwright/test";
import { goalOf, setStage, stageOf, WRITTEN_SAMPLE } from "../shared/change/testing/sample-app.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";
import { box, panel, saveVersion, selectCard } from "./support/panel.ts";

const NAME = "Regional Leads";

function libraryCard(page: Page, shelf: string): Locator {
  return page.getByRole("region", { name: shelf }).getByRole("listitem", { name: NAME });
}

function openTab(page: Page, name: string | RegExp): Promise<void> {
  return page.getByRole("navigation", { name: NAME }).getByRole("link", { name }).click();
}

function changes(page: Page): Locator {
  return page.getByRole("list", { name: "Changes" }).getByRole("listitem");
}

async function addToGoal(page: Page, stage: string, words: string): Promise<void> {
  await selectCard(page, stage);
  await box(panel(page), "Goal").press("ControlOrMeta+End");
  await page.keyboard.insertText(words);
}

test("two people publish, fork, edit, pull through a clash, propose back, compare and restore", async ({
  page: forker,
  user,
  server,
  openAs,
}) => {
  const author = await server.addUser("Owner");
  const { id } = await author.trpc.apps.create.mutate({
    definition: { ...WRITTEN_SAMPLE, name: NAME, tags: ["regions"] },
  });
  const owner = await openAs(author);

  await test.step("publish and fork", async () => {
    await owner.goto(`/apps/${id}/settings`);
    await owner.getByRole("button", { name: "Publish", exact: true }).click();
    await expect(owner.getByRole("button", { name: "Unpublish" })).toBeVisible();
    await forker.goto("/");
    await forker.getByRole("navigation", { name: "Tags" }).getByRole("link", { name: "regions" }).click();
    await expect(forker.getByRole("region", { name: "Templates" }).getByRole("listitem")).toHaveCount(1);
    await libraryCard(forker, "Templates").getByRole("button", { name: "Fork" }).click();
  });

  await test.step("edit on both sides", async () => {
    await openTab(forker, "Design");
    await addToGoal(forker, "Find", " Prefer bakeries.");
    await saveVersion(forker, 2);
    await openTab(owner, "Design");
    await addToGoal(owner, "Find", " Prefer breweries.");
    await saveVersion(owner, 2);
    const definition = setStage("enrich", { retries: 2 })(await author.trpc.apps.get.query({ id }));
    await author.trpc.apps.update.mutate({ id, definition });
  });

  await test.step("pull with one clash", async () => {
    await forker.getByRole("link", { name: "Apps", exact: true }).click();
    await expect(libraryCard(forker, "Your apps")).toContainText(`${NAME} (fork)Fork of ${NAME}`);
    await expect(libraryCard(forker, "Templates")).toContainText("Team · 1 fork");
    await libraryCard(forker, "Your apps").getByRole("link", { name: "2 updates upstream" }).click();
    await expect(changes(forker)).toHaveText([/Find.*breweries/s, /Enrich.*0 → 2/]);
    await expectAccessible(forker);
    await forker.getByRole("button", { name: "Settle 1 clash and pull" }).click();
    await forker.getByRole("radio", { name: "Keep mine" }).check();
    await forker.getByRole("button", { name: "Pull", exact: true }).click();
    await expect(forker.getByText("This fork is up to date")).toBeVisible();
  });

  await test.step("propose back", async () => {
    const forkId = (await user.trpc.forks.list.query()).find(({ upstream }) => upstream.id === id)?.id ?? "";
    const definition = { ...(await user.trpc.apps.get.query({ id: forkId })), description: "Only for me." };
    await user.trpc.apps.update.mutate({ id: forkId, definition });
    await forker.reload();
    await forker.getByRole("link", { name: /^In this fork/ }).click();
    await forker.getByRole("checkbox", { name: /description/i }).click();
    await expect(changes(forker)).toHaveText([/bakeries/]);
    await forker.getByRole("button", { name: "Propose these changes" }).click();
    await forker.getByLabel("Note").fill("Bakeries answer more often.");
    await forker.getByRole("button", { name: "Send the proposal" }).click();
    await expect(forker.getByRole("button", { name: "Withdraw" })).toBeVisible();
    await forker.getByRole("link", { name: /^In this fork/ }).click();
    await expect(forker.getByRole("checkbox", { name: /description/i })).not.toBeChecked();
    await owner.getByRole("link", { name: "Apps", exact: true }).click();
    await owner.getByRole("link", { name: "1 proposal to review" }).click();
    await expect(owner.getByText("Bakeries answer more often.")).toBeVisible();
    await expect(changes(owner).getByRole("insertion")).toHaveText(["bakeries"]);
    await expectAccessible(owner);
    await owner.getByRole("button", { name: "Accept" }).click();
    await expect(owner.getByText(/accepted by Owner .* in v4/)).toBeVisible();
  });

  await test.step("compare and restore", async () => {
    await openTab(owner, "Versions");
    await expect(owner.getByRole("heading", { name: "v3 → v4" })).toBeVisible();
    await expect(changes(owner).getByRole("deletion")).toHaveText(["breweries"]);
    await owner.getByRole("button", { name: "Restore v3" }).click();
    await expect(owner.getByRole("heading", { name: "v4 → v5" })).toBeVisible();
  });

  await test.step("pull again", async () => {
    await forker.reload();
    await forker.getByRole("link", { name: /^From upstream 1 update/ }).click();
    await forker.getByRole("button", { name: "Pull", exact: true }).click();
    await expect(forker.getByText("This fork is up to date")).toBeVisible();
    const forks = await user.trpc.forks.list.query();
    const fork = await user.trpc.apps.get.query({ id: forks.find(({ upstream }) => upstream.id === id)?.id ?? "" });
    expect(goalOf(fork, "find")).toMatch(/Prefer breweries\.$/);
    expect(stageOf(fork, "enrich").retries).toBe(2);
  });

  // Later tests on this server would find it in their library.
  await author.trpc.apps.archive.mutate({ id });
});
