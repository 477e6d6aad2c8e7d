import { expect } from "@playwright/test";
import { numbers, post, review, takes } from "../server/kernel/testing/stages.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress } from "./support/run-screen.ts";

const EACH = { ...takes({ rows: "load.out" }), for_each: { over: "rows" } };

test("calls of unknown outcome are answered together, some from the run's page and the rest from the Inbox", async ({
  page,
  user,
  service,
}) => {
  const { url, received } = service.route((_request, count) => (count <= 6 ? { status: 502 } : {}));
  const send = post("send", url, { ...EACH, arguments: { method: "POST", url, body: "Order {{item.n}}" } });
  const { appId, runId } = await openRun(page, user, { name: "Orders", stages: [numbers("load", 6), send] });
  await expect(page.getByText("5 more like this are waiting for you")).toBeVisible();
  await page.getByRole("button", { name: "Answer together…" }).click();
  const dialog = page.getByRole("dialog", { name: "Answer 6 calls to http_request together" });
  const boxes = dialog.getByRole("listitem").getByRole("checkbox");
  await expect(dialog.getByRole("listitem").nth(5)).toContainText("Order 6");
  await boxes.nth(2).click();
  await boxes.nth(5).click({ modifiers: ["Shift"] });
  await dialog.getByRole("button", { name: "Run them again (2)" }).click();
  await expect(page.getByText("Answered 2 calls.")).toBeVisible();

  await page.goto("/inbox");
  await page.getByRole("list", { name: "Waiting for you" }).getByRole("link").first().click();
  await expect(page.getByText("3 more like this are waiting for you")).toBeVisible();
  await page.getByRole("button", { name: "Answer together…" }).click();
  await page.getByRole("button", { name: "They happened (4)" }).click();
  await expect(page.getByText("Answered 4 calls.")).toBeVisible();
  await page.goto(`/apps/${appId}/runs/${runId}`);
  await expect(progress(page)).toContainText("Completed");
  expect(
    received
      .slice(6)
      .map(({ body }) => body)
      .sort(),
  ).toEqual(["Order 1", "Order 2"]);
});

test("a review that has been edited is left out when the others are approved together", async ({ page, user }) => {
  const look = review("look", { ...EACH, for_each: { over: "rows", batch_size: 2 } });
  await openRun(page, user, { name: "Leads", stages: [numbers("load", 6), look] });
  await expect(page.getByText("2 more like this are waiting for you")).toBeVisible();
  await page.getByRole("button", { name: "Add a row" }).click();
  await page.getByRole("button", { name: "Answer together…" }).click();
  const dialog = page.getByRole("dialog", { name: "Answer 3 reviews together" });
  await expect(dialog.getByRole("listitem").filter({ hasText: "Edited" }).getByRole("checkbox")).toBeDisabled();
  await dialog.getByRole("button", { name: "Approve (2)" }).click();
  await expect(page.getByText("Answered 2 reviews.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Answer together…" })).toBeHidden();
  await expect(page.getByRole("region", { name: "Review", exact: true })).toBeVisible();
});

test("the list stays open while someone else answers its gates, and says so when none is left", async ({
  page,
  user,
}) => {
  const { runId } = await openRun(page, user, { name: "Leads", stages: [numbers("load", 3), review("look", EACH)] });
  await expect(page.getByText("2 more like this are waiting for you")).toBeVisible();
  await page.getByRole("button", { name: "Answer together…" }).click();
  const dialog = page.getByRole("dialog", { name: "Answer 3 reviews together" });
  await expect(dialog).toBeVisible();
  for (const { id } of (await user.trpc.runs.get.query({ id: runId })).gates)
    await user.trpc.gates.answer.mutate({ id: runId, gate: id, action: "approved" });
  await expect(page.getByText("waiting for you")).toHaveCount(0);
  await dialog.getByRole("button", { name: "Reject (3)" }).click();
  await page.getByRole("button", { name: "Reject and stop" }).click();
  await expect(dialog.getByText("This is no longer waiting")).toBeVisible();
});
