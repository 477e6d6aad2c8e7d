import { expect, it, onTestFinished } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { type Respond, startLoopbackServer } from "../../tools/testing/loopback-server.ts";
import { startAgentBench } from "./testing/agent-bench.ts";

const WITH_HTTP = { stage: { skills: ["http"] } };

async function benchWithService(respond: Respond) {
  const service = await startLoopbackServer(respond);
  const bench = await startAgentBench({ STAGECRAFT_ALLOW_HOSTS: service.host });
  onTestFinished(bench.close);
  const request = (method: string, path: string) => ({
    name: "http_request",
    arguments: { method, url: service.url + path },
  });
  return { bench, service, request };
}

it("runs a reply's calls side by side, and returns their results in the order asked", async () => {
  const second = new Hold();
  const { bench, request } = await benchWithService(async ({ url }, response) => {
    if (url === "/first") await second.wait();
    response.end(`from ${url}`, () => second.release());
  });
  const { model } = await bench.run(
    [{ calls: [request("GET", "/first"), request("GET", "/second")] }, "Done."],
    WITH_HTTP,
  );
  expect(model.requests[1]?.toolResults).toEqual([
    expect.stringContaining("from /first"),
    expect.stringContaining("from /second"),
  ]);
});

it("repeats no model call, tool call or trace line when it resumes after a question", async () => {
  const { bench, service, request } = await benchWithService((_, response) => response.end("sent"));
  const ask = { name: "ask_user", arguments: { question: "Which city?" } };
  const broken = { name: "write_artifact", arguments: { id: "answer", content: "{" } };
  const stage = { ...WITH_HTTP.stage, artifact_defs: [{ id: "answer", format: "json" }] };
  const work = await bench.run(["Not JSON", { calls: [ask, request("POST", "/note"), broken] }, '"Lyon"'], { stage });
  expect(work.run.gates).toMatchObject([{ kind: "question", message: "Which city?" }]);
  expect(service.requests).toHaveLength(1);

  expect((await work.answer("Lyon")).status).toBe("completed");
  expect(service.requests).toHaveLength(1);
  expect(work.model.requests).toHaveLength(3);
  expect(work.model.requests[2]?.toolResults[0]).toBe("Lyon");
  const lines = (await work.trace()).map((entry) => (entry.kind === "tool" ? entry.tool : entry.kind));
  expect(lines.sort().join(" ")).toBe("ask_user goal http_request repair repair reply reply reply write_artifact");
});

it("asks both questions of one reply, and gives each its own answer", async () => {
  const { bench } = await benchWithService(() => {});
  const calls = ["City?", "Day?"].map((question) => ({ name: "ask_user", arguments: { question } }));
  const work = await bench.run([{ calls }, "Done."]);
  while (work.run.waiting)
    await work.answer(`Re: ${work.run.gates.find(({ status }) => status === "pending")?.message}`);
  expect(work.model.requests[1]?.toolResults).toEqual(["Re: City?", "Re: Day?"]);
});

it("keeps a large result out of the context, and pages through it", async () => {
  const { bench, request } = await benchWithService((_, response) => response.end(`${"filler ".repeat(3000)}the end`));
  const { model } = await bench.run(({ turn, last }) => {
    const next = /read_artifact with (\{.*\})/.exec(last)?.[1];
    if (turn === 0) return { calls: [request("GET", "/")] };
    return next ? { calls: [{ name: "read_artifact", arguments: next }] } : "Done.";
  }, WITH_HTTP);
  expect(model.requests.map(({ last }) => last.includes("the end"))).toEqual([false, false, true]);
});

it("tells the model why a call failed, and stops when it makes that call a third time", async () => {
  const { bench, service, request } = await benchWithService((_, response) =>
    response.writeHead(404).end("No such page"),
  );
  const noUrl = { name: "http_request", arguments: { method: "GET" } };
  const { run, model } = await bench.run([{ calls: [noUrl] }, { calls: [request("GET", "/gone")] }], WITH_HTTP);
  expect(model.requests[1]?.last).toMatch(/failed.*url/);
  expect(run.error).toMatchObject({ code: "tool_error", message: expect.stringMatching(/3 times.*404: No such page/) });
  expect(service.requests).toHaveLength(3);
});
