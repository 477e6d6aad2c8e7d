import { afterAll, describe, expect, it } from "vitest";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { startAgentBench } from "./testing/agent-bench.ts";

const bench = await startAgentBench();
afterAll(bench.close);

const LEADS = { id: "leads", format: "csv", columns: ["company", { name: "fit", type: "number" }] };
const ONE = { stage: { artifact_defs: [LEADS] } };
const TWO = { stage: { artifact_defs: [LEADS, { id: "constructor", format: "json" }] } };

function write(contents: Record<string, unknown>): Reply {
  return {
    calls: Object.entries(contents).map(([id, content]) => ({ name: "write_artifact", arguments: { id, content } })),
  };
}

describe.concurrent("delivering artifacts", () => {
  it("tells the model the artifact's columns, and sends a broken one back with the reasons", async () => {
    const work = await bench.run(["company,fit\nAcme,high", "company,fit\nAcme,9"], ONE);
    expect(work.model.requests[0]?.system).toMatch(/fit is a plain number.*\ncompany,fit/);
    expect(work.model.requests[1]?.last).toMatch(/fit.*high/);
    expect(await work.traced("repair")).toMatchObject([{ artifact: "leads", attempt: 1, limit: 2 }]);
    expect(await work.artifact("leads")).toContain("Acme,9");
  });

  it.each<[string, Reply]>([
    ["a reply", "company,fit\nAcme,high"],
    ["write_artifact", write({ leads: "company,fit\nAcme,high" })],
  ])("fails after two repairs of %s", async (_, reply) => {
    const { run, model } = await bench.run([reply], ONE);
    expect(run.error).toMatchObject({
      code: "artifact_format_mismatch",
      message: expect.stringMatching(/leads.*high/),
    });
    expect(model.requests).toHaveLength(3);
  });

  it("holds the last repair of a table to a schema of its rows", async () => {
    const work = await bench.run(
      ({ body }) => (body.response_format ? '{"rows":[{"company":"Acme, Inc","fit":9}]}' : "1. Acme"),
      ONE,
    );
    expect(work.model.requests.map(({ body }) => "response_format" in body)).toEqual([false, false, true]);
    expect(await work.artifact("leads")).toContain('"Acme, Inc",9');
  });

  it("makes the last repair without the schema on a server that refuses one", async () => {
    const refusal = { status: 400, error: { message: "Cannot build a grammar." } };
    const work = await bench.run(["1. Acme", "1. Acme", refusal, "company,fit\nAcme,9"], ONE);
    expect(work.model.requests[3]?.body).not.toHaveProperty("response_format");
    expect(await work.artifact("leads")).toContain("Acme,9");
  });

  it("does not take an empty reply for an artifact", async () => {
    expect(await (await bench.run(["<think>hm</think> ", "Here."])).artifact()).toBe("Here.");
  });

  it("prefers what write_artifact delivered to the closing reply", async () => {
    expect(await (await bench.run([write({ answer: "The text." }), "I wrote it."])).artifact()).toBe("The text.");
  });

  it("asks for an artifact that is missing, and takes JSON or rows sent as values", async () => {
    const script = [
      write({ leads: [{ company: "Acme", fit: 9 }] }),
      "Done.",
      write({ constructor: { n: 1 } }),
      "Done.",
    ];
    const work = await bench.run(script, TWO);
    expect(work.model.requests[2]?.last).toMatch(/"constructor".*not delivered/s);
    expect(await work.artifact("leads")).toContain("Acme,9");
    expect(JSON.parse(await work.artifact("constructor"))).toEqual({ n: 1 });
  });

  it("checks the arguments of write_artifact", async () => {
    const calls = [{ id: "other", content: "x" }, { id: "answer" }].map((args) => ({
      name: "write_artifact",
      arguments: args,
    }));
    const { model } = await bench.run([{ calls }, "Done."]);
    expect(model.requests[1]?.toolResults).toEqual([
      expect.stringMatching(/id: .*"answer"/),
      expect.stringMatching(/content: /),
    ]);
  });

  it("fails with the model's reason when it gives up", async () => {
    const work = await bench.run([{ calls: [{ name: "give_up", arguments: { reason: "No such city." } }] }]);
    expect(work.run.error).toMatchObject({ code: "agent_gave_up", message: expect.stringContaining("No such city.") });
    expect(await work.traced("tool")).toMatchObject([{ tool: "give_up" }]);
  });

  it("stops at max_steps", async () => {
    const { run, model } = await bench.run(({ turn }) => write({ answer: `Draft ${turn}` }), {
      stage: { max_steps: 4 },
    });
    expect(run.error?.code).toBe("step_limit");
    expect(model.requests).toHaveLength(4);
  });

  it("prices each step, and calls the model no more once the stage's budget cannot pay for a call", async () => {
    await bench.user.trpc.models.setPrice.mutate({ model: "priced", input_usd: 2, output_usd: 10 });
    const reply = {
      calls: [{ name: "write_artifact", arguments: { id: "answer", content: "x" } }],
      usage: { input: 100_000, output: 5000 },
    };
    const work = await bench.run([reply], { stage: { model: "priced", max_cost_usd: 0.6 } });
    expect(work.run).toMatchObject({ error: { code: "budget_exceeded" }, usage: { cost_usd: 0.5 } });
    expect(await work.traced("reply")).toMatchObject([{ usage: { cost_usd: 0.25 } }, { usage: { cost_usd: 0.25 } }]);
  });
});
