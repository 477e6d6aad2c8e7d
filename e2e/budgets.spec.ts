import { expect } from "@playwright/test";
import { recordPersonSpending } from "../server/features/budgets/spending.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

test("a budget for every person shows what each has spent of it", async ({ page, user, server }) => {
  const spent = { Light: 1.25, Heavy: 5, Exempt: 7 };
  for (const [name, cost] of Object.entries(spent)) {
    const { id } = (await server.addUser(name)).actor;
    await recordPersonSpending(server.db, id, cost);
    if (name === "Exempt") await user.trpc.budgets.set.mutate({ scope: "person", subject_id: id, limit_usd: 50 });
  }
  await user.trpc.budgets.set.mutate({ scope: "person", limit_usd: 5 });
  try {
    await page.goto("/settings/budgets");
    const rows = page.getByRole("list", { name: "Spending under the budget for Every person" }).getByRole("listitem");
    await expect(rows).toContainText(["HeavyUsed up$5.00 spent of $5.00", "Light$1.25 spent of $5.00"]);
    await expect(rows.filter({ hasText: "Exempt" })).toHaveCount(0);
    await expectAccessible(page);
  } finally {
    await user.trpc.budgets.set.mutate({ scope: "person", limit_usd: null });
  }
});
