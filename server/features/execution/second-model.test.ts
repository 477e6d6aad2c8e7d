import { describe, expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import type { CheckRun } from "../../../shared/checks/check-run.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, script } from "../../kernel/testing/stages.ts";

const { runner, user, model } = await startRig();

const CHANGED = "Its second model worked on it, and has been changed.";
const BUSY = { status: 503, headers: { "retry-after": "0" }, error: { message: "Overloaded" } };

function stagesWith(fallback: object | undefined): Record<string, unknown>[] {
  return [agent("write", { model: "first", fallback }), script("last", "1", { after: ["write"] })];
}

function serve(first: "up" | "down"): void {
  model.script(({ body }) => (first === "down" && body.model === "first" ? BUSY : `By ${body.model}.`));
}

async function whyRedone(prior: Run): Promise<string | undefined> {
  const { reused, reasons } = await runner.call("GET", `/api/app-executions/${prior.id}/rerun?start_from_stage=last`);
  return reused.includes("write") ? undefined : reasons[0]?.message;
}

describe("a re-run", () => {
  test("keeps what the first model wrote, whatever becomes of the second", async () => {
    serve("up");
    const run = await runner.saveAndRun(stagesWith({ model: "second" }));
    await runner.update(run.app_id, stagesWith({ model: "third" }));
    expect(await whyRedone(run)).toBeUndefined();
  });

  test("keeps what the second model wrote only while the stage names it, also through another re-run", async () => {
    serve("down");
    const run = await runner.saveAndRun(stagesWith({ model: "second" }));
    serve("up");
    const again = await runner.rerun(run, { start_from_stage: "last" });
    expect(await runner.output(again, "write")).toBe("By second.");
    for (const fallback of [{ model: "third" }, undefined]) {
      await runner.update(run.app_id, stagesWith(fallback));
      expect([await whyRedone(run), await whyRedone(again)]).toEqual([CHANGED, CHANGED]);
    }
  });

  test("redoes it once the second provider's own model is another", async () => {
    const spare = { name: "Spare", base_url: model.url, model: "second" };
    const { id } = await user.trpc.models.saveProvider.mutate(spare);
    serve("down");
    const run = await runner.saveAndRun(stagesWith({ provider: id }));
    expect(await whyRedone(run)).toBeUndefined();
    await user.trpc.models.saveProvider.mutate({ ...spare, id, model: "third" });
    expect(await whyRedone(run)).toBe(CHANGED);
  });

  test("keeps it when the first server cannot even say which model it has", async () => {
    const stopped = await startScriptedModel();
    await stopped.close();
    const { id } = await user.trpc.models.saveProvider.mutate({ name: "Stopped", base_url: stopped.url });
    onTestFinished(() => user.trpc.models.removeProvider.mutate({ id }));
    serve("up");
    const [, last = {}] = stagesWith(undefined);
    const run = await runner.saveAndRun([agent("write", { provider: id, fallback: { model: "second" } }), last]);
    expect(await runner.output(run, "write")).toBe("By second.");
    expect(await whyRedone(run)).toBeUndefined();
  });
});

test("a check reuses what the first model wrote, and never what the second did", async () => {
  const app = await runner.save(stagesWith({ model: "second" }), { examples: [{ id: "one" }] });
  async function isReused(): Promise<boolean | undefined> {
    const check: CheckRun = await runner.call("POST", `/api/apps/${app}/checks/run?wait=50`, {});
    return check.results[0]?.reused_stages.includes("write");
  }
  serve("down");
  await isReused();
  expect(model.requests.at(-1)?.body.model).toBe("second");
  serve("up");
  expect([await isReused(), await isReused()]).toEqual([false, true]);
});

test("a reply is charged at the price of the model that wrote it, with its cached input at that rate", async () => {
  await user.trpc.models.setPrice.mutate({ model: "first", input_usd: 500, output_usd: 500 });
  await user.trpc.models.setPrice.mutate({ model: "cheap", input_usd: 10, cached_input_usd: 1, output_usd: 100 });
  const usage = { prompt_tokens: 1000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 800 } };
  const chunks = [{ choices: [{ delta: { content: "A note." }, finish_reason: "stop" }] }, { choices: [], usage }];
  model.script(({ body }) => (body.model === "first" ? BUSY : { chunks }));
  const run = await runner.saveAndRun(stagesWith({ model: "cheap" }));
  expect(run.usage.cost_usd).toBeCloseTo((200 * 10 + 800 * 1 + 10 * 100) / 1_000_000, 9);
});

test("a second model travels with an export and a fork", async () => {
  const fallback = { provider: "elsewhere", model: "second" };
  const app = await runner.save(stagesWith(fallback));
  const imported = await runner.call("POST", "/api/apps", await runner.call("GET", `/api/apps/${app}/export`));
  const forked = await runner.call("POST", `/api/apps/${app}/fork`, {});
  for (const { id } of [imported, forked]) {
    expect((await runner.call("GET", `/api/apps/${id}`)).stages[0].fallback).toEqual(fallback);
  }
});
