import { expect } from "@playwright/test";
import { post, script } from "../server/kernel/testing/stages.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, trace } from "./support/run-screen.ts";

test("a write that was answered 502 asks whether it happened, and then for the answer that is needed", async ({
  page,
  user,
  service,
}) => {
  const [orders, chat] = [service.route(() => ({ status: 502, body: "Bad gateway" })), service.route()];
  const tell = post("tell", "", { arguments: { method: "POST", url: chat.url, body: "Order {{reply.body.id}}" } });
  await openRun(page, user, { name: "Order", stages: [post("order", orders.url, { retries: 3 }), tell] });
  const gate = page.getByRole("region", { name: "Waiting for an answer" });
  await expect(gate).toContainText("answered 502: Bad gateway");
  await gate.getByRole("button", { name: "It happened" }).click();
  await gate.getByLabel("Your answer").fill('{ "id": 41 }');
  await gate.getByRole("button", { name: "Answer and continue" }).click();
  await expect(progress(page)).toContainText("Completed");
  expect([orders.received.length, chat.received.map(({ body }) => body)]).toEqual([1, ["Order 41"]]);
});

test("a retried script shows its wait for a rate limit, and how its write differs", async ({ page, user, service }) => {
  const tickets = service.route((_request, count) => ({ body: count }));
  const orders = service.route((_request, count) =>
    count === 1 ? { status: 429, headers: { "retry-after": "1" } } : {},
  );
  const code = `(async () => {
    const { body: ticket } = await ctx.call("http_request", { url: "${tickets.url}" });
    await ctx.call("http_request", { method: "POST", url: "${orders.url}", body: { item: "Lamp", ticket } });
    if (ticket === 1) throw new Error("Something broke after the order");
    return ticket;
  })()`;
  await openRun(page, user, { name: "Order", stages: [script("order", code, { skills: ["http"], retries: 1 })] });
  const gate = page.getByRole("region", { name: "Waiting for an answer" });
  await expect(gate).toContainText("body.ticket was 1 and is now 2");
  await expect(trace(page)).toContainText(`Waiting 1 s for the rate limit of ${service.host}`);
  await gate.getByRole("button", { name: "Same call" }).click();
  await expect(progress(page)).toContainText("Completed");
  expect(orders.received).toHaveLength(2);
});

test("a long wait for a rate limit says when the run goes on", async ({ page, user, service }) => {
  const { url } = service.route(() => ({ status: 429, headers: { "retry-after": "600" } }));
  await openRun(page, user, { name: "Order", stages: [post("order", url)] });
  await expect(page.getByText(/Order waits for a service’s rate limit, and goes on/)).toBeVisible();
});
