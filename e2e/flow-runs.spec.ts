import { expect } from "@playwright/test";
import { agent, numbers, review, script, takes, wait } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, trace } from "./support/run-screen.ts";

test("a draft is sent back, its changes are shown, and a run that was never approved says so", async ({
  page,
  user,
  model,
}) => {
  model.script(["It will rain on Monday.", "It will snow on Monday."]);
  const repeat = { from: "draft", max_rounds: 2, on_limit: "continue" };
  await openRun(page, user, {
    name: "Forecast",
    stages: [agent("draft", { skills: ["http"] }), review("check", { repeat })],
  });
  const sendBack = page.getByRole("button", { name: "Request changes" });
  const note = page.getByRole("textbox", { name: "Note" });
  await sendBack.click();
  await expect(note).toBeFocused();
  await note.fill("Make it colder");
  await sendBack.click();

  const round = page.getByRole("region", { name: "Round", exact: true });
  await expect(round).toContainText("This is the last round");
  await expect(round).toContainText("Make it colder");
  await expect(page.getByRole("region", { name: "Review", exact: true }).getByRole("insertion")).toHaveText("snow");
  await expectAccessible(page);
  await note.fill("Colder still");
  await sendBack.click();
  await expect(progress(page)).toContainText("Completed, not approved");
  await expect(page.getByText("Check was never approved")).toBeVisible();

  await expect(page.getByRole("tab", { name: "Effects" })).toBeInViewport({ ratio: 1 });
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(page.getByRole("deletion")).toHaveText("rain");
  await page.getByRole("tab", { name: "Trace" }).click();
  await page.getByRole("button", { name: "Previous round" }).click();
  await page.reload();
  await expect(trace(page)).toContainText("Went on to round 2: changes were requested");
});

test("each item shows its own route, and a group's reviews are one list in the Inbox", async ({ page, user }) => {
  const routes = [{ id: "big", when: "item.n > 1" }, { id: "small" }];
  const { runId } = await openRun(page, user, {
    name: "Orders",
    stages: [
      numbers("load", 4),
      {
        id: "sort",
        stage_type: "route",
        routes,
        ...takes({ rows: "load.out" }),
        for_each: { over: "rows", through: "check" },
      },
      script("file", "0", { ...takes(), after: ["sort.small"] }),
      script("quote", "ctx.item.n * 10", { ...takes(), after: ["sort.big"] }),
      review("check"),
    ],
  });
  await expect(page.getByRole("navigation", { name: "Items to review" })).toContainText("3 left");
  await page.getByRole("list", { name: "Items" }).getByRole("button", { name: /Row 1/ }).click();
  await expect(trace(page)).toContainText("on a route that was not taken");
  await page.getByRole("group", { name: /^Sort/ }).click();
  await expect(trace(page)).toContainText("Took the route Small");
  await expectAccessible(page);

  await page.goto("/inbox");
  await page.getByRole("link", { name: /Orders.*3 reviews/ }).click();
  await expect(page.getByText("1 of 3")).toBeVisible();
  await page.getByRole("button", { name: "Approve and continue" }).click();
  await expect(page.getByText("2 of 3").locator("..")).toBeFocused();
  await page.getByRole("button", { name: "Answer together…" }).click();
  await page.getByRole("button", { name: "Approve (2)" }).click();
  await expect(page.getByText("Answered 2 reviews.")).toBeVisible();
  await page.goto(`/runs/${runId}`);
  await expect(progress(page)).toContainText("Completed");
});

test("a run that waits says for what, and goes on when told to", async ({ page, user }) => {
  const hold = wait("hold", { callback: true, wait_ms: 3 * 24 * 60 * 60 * 1000 });
  await openRun(page, user, { name: "Reply", stages: [script("ask", "1"), hold] });
  const waiting = page.getByRole("region", { name: "Hold is waiting" });
  await expect(waiting).toContainText("Hold waits for a callback, until");
  await expect(waiting.getByRole("textbox")).toHaveValue(/\/api\/callbacks\//);
  await expect(progress(page)).toContainText("Waiting");
  await waiting.getByRole("button", { name: "Go on now" }).click();
  await expect(progress(page)).toContainText("Completed");
  await expect(trace(page)).toContainText("chose to go on without waiting");
});

test("a retry of a group starts where its items failed, and asks again once only rejected ones are left", async ({
  page,
  user,
}) => {
  const for_each = { over: "rows", through: "send", on_error: "skip", concurrency: 1 };
  const stages = (send: string) => [
    numbers("load", 2),
    script("draft", "ctx.item.n * 10", { ...takes({ rows: "load.out" }), for_each }),
    review("check"),
    script("send", send),
  ];
  for (const [send, button, from] of [
    ["ctx.nothing.here", "Retry the failed items", "Send"],
    ["1", "Ask again about the rejected items", "Check"],
  ] as const) {
    await openRun(page, user, { name: "Outreach", stages: stages(send) });
    await expect(page.getByText("item 1: 1 · 2 left")).toBeVisible();
    await expect(page.getByText("Rejecting leaves out only this item.")).toBeVisible();
    await page.getByRole("button", { name: "Reject", exact: true }).click();
    await expect(page.getByText("item 2: 2")).toBeVisible();
    await page.getByRole("button", { name: "Approve and continue" }).click();
    await page.getByRole("button", { name: button }).click();
    await expect(page.getByLabel("Start from").locator("option:checked")).toHaveText(from);
    await expect(page.getByText("Load, Draft (2 items)")).toBeVisible();
  }
});

test("a parent waits for its child's reviewer, who confirms a rejection that stops the other items", async ({
  page,
  user,
}) => {
  const check = review("check", { ...takes({ rows: "load.out" }), for_each: { over: "rows" } });
  const child = await user.trpc.apps.create.mutate({
    definition: { name: "Rows", stages: [numbers("load", 3), check] },
  });
  await openRun(page, user, { name: "Boss", stages: [{ id: "call", stage_type: "app", app_id: child.id }] });
  await expect(progress(page)).toContainText("Waiting for you");
  await expect(page.getByText("2 more like this")).toBeVisible();
  await page.getByRole("button", { name: "Reject", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("stops the whole run, and withdraws 2 other open reviews");
  await page.getByRole("button", { name: "Reject and stop" }).click();
  await expect(progress(page)).toContainText("Failed");
});
