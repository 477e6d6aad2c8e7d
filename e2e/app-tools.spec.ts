import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { draftOf, panel, selectCard } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

test("another App is picked as an agent's tool", async ({ page, user }) => {
  const stages = [{ id: "work", name: "Work", goal: "Answer the customer's question about an order." }];
  const child = await user.trpc.apps.create.mutate({ definition: { name: "Order lookup", stages } });
  const id = await openDesign(page, user, { name: "Support", stages });
  await selectCard(page, "Work");
  const side = panel(page);

  await side.getByRole("button", { name: "Add an App as a tool" }).click();
  await expect(page.getByRole("menu")).not.toContainText("Support");
  await page.getByRole("menu").getByText("Order lookup").click();
  await expect(side.getByRole("switch", { name: "Ask before each write" })).toBeVisible();
  await expect(page.getByText("Can call 1 App.")).toBeVisible();
  await expect.poll(async () => (await draftOf(page, user, id)).stages).toMatchObject([{ apps: [child.id] }]);
  await expectAccessible(page);

  await side.getByRole("button", { name: "Remove Order lookup" }).click();
  await expect(page.getByText("Can call 1 App.")).toBeHidden();
});
