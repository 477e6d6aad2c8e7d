import { afterAll, describe, expect, it } from "vitest";
import { dataRows } from "../../../e2e/scripted-model/data-rows.ts";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import type { ModelRequest } from "../../../e2e/scripted-model/request.ts";
import type { Traits } from "../../../e2e/scripted-model/traits.ts";
import { startLoopbackService } from "../../../e2e/support/loopback-service.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { startAgentBench } from "./testing/agent-bench.ts";

const lines = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `Line ${at} of ${name} says little.`).join("\n");
const service = await startLoopbackService();
const site = service.route(({ path }) => {
  const [name, count] = path.split("/").slice(2);
  return { headers: { "content-type": "text/plain" }, body: Buffer.from(lines(name, Number(count))) };
});
const bench = await startAgentBench({ STAGECRAFT_ALLOW_HOSTS: service.host });
afterAll(() => Promise.all([bench.close(), service.close()]));

const calling = (name: string, args: object): Reply => ({ calls: [{ name, arguments: args }] });
const essay = (words: number) => ({
  fields: [{ id: "essay", label: "Essay", type: "textarea" }],
  input: { essay: "one two ".repeat(words / 2) },
  stage: { goal: "Summarize this essay: {{essay}}" },
});

const CUTTING: Traits["context"][] = [
  { tokens: 4096, cuts: "half", statedBy: "ollama" },
  { tokens: 4096, cuts: "half" },
  { tokens: 4000, cuts: "to size" },
];

describe.concurrent("input that the server would cut", () => {
  it.each(CUTTING)("fails with a remedy, even just past %j", async (context) => {
    const { run } = await bench.run(["Short."], { ...essay(4200), server: { context } });
    expect(run).toMatchObject({ artifacts: [], error: { code: "model_error" } });
    expect(run.error?.message).toMatch(/would be cut.*reads only 4,0\d\d.*OLLAMA_CONTEXT_LENGTH.*the field “essay”/);
  });

  it.each(CUTTING)("is not found in a prompt that fits %j", async (context) => {
    const work = await bench.run(["Short."], { ...essay(2400), server: { context } });
    expect([await work.artifact(), await work.traced("notice")]).toEqual(["Short.", []]);
  });

  it("counts the tools' definitions", async () => {
    const server = { context: { tokens: 2048, cuts: "to size", statedBy: "ollama" } } as const;
    const { stage, ...form } = essay(1400);
    expect((await bench.run(["Short."], { ...form, stage, server })).run.status).toBe("completed");
    const { run } = await bench.run(["Short."], {
      ...form,
      stage: { ...stage, skills: ["http", "web-fetch"] },
      server,
    });
    expect(run.error?.message).toMatch(/would be cut/);
  });

  it.each<Traits["context"]>([
    { tokens: 16_384, cuts: "to size" },
    { tokens: 16_384, cuts: "half", statedBy: "list" },
  ])("is found from the count, and its reply paid for but not used, past %j", async (context) => {
    const { run } = await bench.run(["Short."], { ...essay(20_000), server: { context } });
    expect(run).toMatchObject({ artifacts: [], error: { message: expect.stringMatching(/reads only 16,384/) } });
    expect(run.usage.output_tokens).toBeGreaterThan(1);
  });

  it("is found when the reply pushed it out", async () => {
    const reply = { text: "Long.", usage: { input: 2600, output: 1600 } };
    const { run } = await bench.run([reply], { ...essay(2400), server: { context: CUTTING[0] } });
    expect(run.error?.message).toMatch(/would be cut/);
  });

  it("is not read into a text that the estimate overrates", async () => {
    const { stage, fields } = essay(0);
    const reply = { text: "Short.", usage: { input: 2500, output: 2 } };
    const input = { essay: "Это просто небольшое предложение. ".repeat(300) };
    const work = await bench.run([reply], { stage, fields, input, server: { context: CUTTING[0] } });
    expect(await work.artifact()).toBe("Short.");
  });

  it.each([{ skills: ["http"] }, { artifact_defs: [{ id: "answer", format: "json" }] }])(
    "is refused once by a server without native tools, for %j",
    async (keys) => {
      const { stage, ...form } = essay(9000);
      const server = { tools: "dropped", context: { tokens: 8192, statedBy: "list" } } as const;
      const { run, model } = await bench.run(["Short."], { ...form, stage: { ...stage, ...keys }, server });
      expect([run.error?.message, model.requests.length]).toEqual([expect.stringMatching(/too long.*essay/), 1]);
    },
  );

  it.each([4000, 12_000])("names a field of %i words, however the goal inserts it", async (half) => {
    const form = { ...essay(half * 2), stage: { goal: "Summarize: {{input.essay}}" } };
    const { run } = await bench.run(["Short."], { ...form, server: { context: CUTTING[0] } });
    expect(run.error?.message).toContain("the field “essay”");
  });

  it("is not got round by showing the first page of a longer file", async () => {
    const { run, model } = await bench.run(["Nothing was decided."], {
      fields: [{ id: "doc", type: "file", format: "markdown" }],
      input: { doc: await uploadFile(bench.user, "doc.txt", lines("the minutes", 3000)) },
      server: { context: { tokens: 8192, statedBy: "list" } },
    });
    expect([run.error?.message, model.requests]).toEqual([expect.stringMatching(/too long.*8,192.*“doc”/), []]);
  });

  it("is not read into a count that leaves out what was cached", async () => {
    const work = await bench.run([{ text: "Short.", usage: { input: 300, output: 2 } }], essay(6000));
    expect(await work.artifact()).toBe("Short.");
  });

  it("goes through as soon as the context has been raised", async () => {
    const context = { tokens: 4096, cuts: "half" as const };
    const work = await bench.run(["Short."], { ...essay(5000), server: { context } });
    expect(work.run.status).toBe("failed");
    context.tokens = 32_768;
    const again = await bench.runner.run(work.run.app_id, { input: essay(5000).input });
    expect(again.status).toBe("completed");
  });
});

describe.concurrent("a long loop", () => {
  const fetching = (name: string, count: number) => calling("http_request", { url: `${site.url}/${name}/${count}` });
  const tokensOf = ({ body }: ModelRequest) => JSON.stringify(body).length / 4;

  it.each<Traits["context"]>([...CUTTING, { tokens: 4096, statedBy: "list" }])(
    "pages out old results, which can be read again, to stay within %j",
    async (context) => {
      const work = await bench.run(
        ({ turn, toolResults, last }) => {
          if (turn < 8) return fetching(`part${turn}`, 80);
          const again = /read_artifact with (\{.*\})/.exec(toolResults[0] ?? "")?.[1] ?? "";
          return turn === 8 ? { calls: [{ name: "read_artifact", arguments: again }] } : last;
        },
        { stage: { skills: ["http"] }, server: { context } },
      );
      expect(await work.artifact()).toContain("Line 0 of part0");
      expect(Math.max(...work.model.requests.map(tokensOf))).toBeLessThan(4000);
      expect(work.model.requests.every(({ prompt }) => prompt === "Do the work.")).toBe(true);
      expect(await work.traced("notice")).toMatchObject([{ text: expect.stringMatching(/put aside/) }]);
    },
  );

  it("makes room when a server refuses a prompt that its stated size allows", async () => {
    const work = await bench.run(
      (request) => {
        if (tokensOf(request) > 3000) return { status: 400, error: { message: "The prompt is too long." } };
        return request.turn < 6 ? fetching("part", 80) : "Done.";
      },
      { stage: { skills: ["http"] } },
    );
    expect(await work.artifact()).toBe("Done.");
  });

  it("sends a budget's limit on output again once it has made room", async () => {
    await bench.user.trpc.models.setPrice.mutate({ model: "priced", input_usd: 0, output_usd: 100 });
    const { model, run } = await bench.run(
      (request) => {
        if (tokensOf(request) > 3000) return { status: 400, error: { message: "The prompt is too long." } };
        return request.turn < 5 ? fetching("part", 80) : "Done.";
      },
      { stage: { skills: ["http"], model: "priced", max_cost_usd: 1 } },
    );
    const answered = model.requests.filter((request) => tokensOf(request) <= 3000);
    expect([run.status, answered.every(({ body }) => body.max_tokens > 0)]).toEqual(["completed", true]);
  });

  it("shows every line of one result that is larger than the context, across a wait", async () => {
    let seen = "";
    let next: string | undefined;
    const work = await bench.run(
      ({ turn, last }) => {
        if (turn === 0) return fetching("book", 450);
        if (last !== "Yes.") seen += last.replace(/\n\[Excerpt.*$/, "");
        if (last !== "Yes.") next = /Call read_artifact with (\{[^}]*\}) for more\.\]$/.exec(last)?.[1];
        if (turn === 2) return calling("ask_user", { question: "Go on?" });
        return next ? { calls: [{ name: "read_artifact", arguments: next }] } : "Done.";
      },
      { stage: { skills: ["http"] }, server: { context: CUTTING[0] } },
    );
    await work.answer("Yes.");
    expect(seen.match(/Line \d+ of/g)).toHaveLength(450);
    expect([work.run.status, new Set(seen.match(/Line \d+ of/g)).size]).toEqual(["completed", 450]);
    expect(Math.max(...work.model.requests.map(tokensOf))).toBeLessThan(4000);
  });
});

describe.concurrent("a batch", () => {
  const words = Array.from({ length: 7 }, (_, at) => `word${at}`);
  const expected = ["word,upper", ...words.map((word) => `${word},${word.toUpperCase()}`)];
  const upper = (request: ModelRequest) =>
    ["row_key,upper", ...dataRows(request).map(([key, word]) => `${key},${word?.toUpperCase()}`)].join("\n");

  async function runBatch(script: (request: ModelRequest) => Reply, keys = {}, server: Traits = {}) {
    return bench.run(script, {
      server,
      fields: [{ id: "rows", type: "file", format: "csv" }],
      input: { rows: await uploadFile(bench.user, "rows.csv", ["word", ...words].join("\n")) },
      stage: {
        for_each: { over: "rows", batch_size: 7, keep_columns: ["word"] },
        artifact_defs: [{ id: "answer", format: "csv", columns: ["upper"] }],
        ...keys,
      },
    });
  }

  it.each<[string, Reply]>([
    ["whose reply is cut off", { text: "row_key,upp", cutOff: true }],
    ["that is too long to read", { status: 400, error: { message: "The prompt is too long." } }],
  ])("%s is halved until it fits, and keeps its order", async (_, tooMuch) => {
    const work = await runBatch((request) => (dataRows(request).length > 2 ? tooMuch : upper(request)));
    expect((await work.artifact()).trim().split("\r\n")).toEqual(expected);
    expect(work.model.requests.map((request) => dataRows(request).length)).toEqual([7, 4, 2, 2, 3, 2, 1]);
  });

  const wordIn = ({ prompt }: ModelRequest) => /word: (\w+)/.exec(prompt)?.[1].toUpperCase();

  it("goes row by row to a local model without native tools", async () => {
    const work = await runBatch((request) => JSON.stringify({ upper: wordIn(request) }), {}, { tools: "dropped" });
    expect((await work.artifact()).trim().split("\r\n")).toEqual(expected);
    expect(work.model.requests).toHaveLength(7);
  });

  it("of JSON results does so too", async () => {
    const artifact_defs = [{ id: "answer", format: "json", schema: { type: "array", items: { type: "string" } } }];
    const keys = { artifact_defs, for_each: { over: "rows", batch_size: 7 } };
    const work = await runBatch((request) => JSON.stringify(wordIn(request)), keys, { tools: "dropped" });
    expect(JSON.parse(await work.artifact())).toEqual(words.map((word) => word.toUpperCase()));
  });

  it("fails when even one row is cut off", async () => {
    const { run } = await runBatch(() => ({ text: "row_key,upp", cutOff: true }));
    expect(run).toMatchObject({ artifacts: [], error: { message: expect.stringMatching(/cut off/) } });
  });

  it("keeps each row's key, and shows later parts what the user has answered", async () => {
    const work = await runBatch((request) => {
      if (dataRows(request).length > 4) return { text: "row", cutOff: true };
      const isAnswered = request.turn > 0 || request.prompt.includes("Their answer: Yes.");
      return isAnswered ? upper(request) : calling("ask_user", { question: "Capitals?" });
    });
    await work.answer("Yes.");
    expect((await work.artifact()).trim().split("\r\n")).toEqual(expected);
    const [whole, first, , second] = work.model.requests.map(dataRows);
    expect([...first, ...second]).toEqual(whole);
  });

  it("holds later parts to the columns that the first chose", async () => {
    const work = await runBatch(
      (request) => {
        if (dataRows(request).length > 4) return { text: "row", cutOff: true };
        const isFirstTry = request.turn === 0 && dataRows(request).length === 3;
        return upper(request).replace("upper", isFirstTry ? "capitals" : "upper");
      },
      { artifact_defs: [{ id: "answer", format: "csv" }] },
    );
    expect((await work.artifact()).trim().split("\r\n")).toEqual(expected);
  });

  it("is not split when its tools can write, which each part would do", async () => {
    const { run, model } = await runBatch(() => ({ text: "row", cutOff: true }), { skills: ["http"] });
    expect(run.error?.message).toMatch(/cut off/);
    expect(model.requests.map((request) => dataRows(request).length)).toEqual([7, 7]);
  });
});
