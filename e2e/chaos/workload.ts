import type { Runner } from "../../server/kernel/testing/runner.ts";
import { agent, numbers, post, review, script, takes, wait } from "../../server/kernel/testing/stages.ts";
import type { ModelRequest } from "../scripted-model/request.ts";

/** Every call names its run's tag and its step, so the service's log alone shows what was repeated. */
function callUrl(base: string, tag: string, step: string): string {
  return `${base}?tag=${tag}&step=${step}`;
}

/** What the reviewer asks for, and what the service calls back with. Later steps are named after them. */
export const NOTE = "_shorter";
export const EVENT = { word: "back" };

/** A run's steps, in the one order in which they can finish. Steps in one group run side by side. */
export const STEPS = [
  ["model0"],
  ["read"],
  ["model1"],
  ["agent_write"],
  ["model2"],
  ["script_write"],
  ["item1", "item2"],
  ["child_write"],
  ["round1"],
  ["round2"],
  ["round3"],
  ["draft1"],
  [`draft2${NOTE}`],
  ["left1", "right2"],
  ["merged_left1_right2"],
  ["ask"],
  [`called_${EVENT.word}`],
];
export const IDEMPOTENT = ["item1", "item2"];
const READS = ["model0", "read", "model1", "model2", "ask"];
export const WRITES = STEPS.flat().filter((step) => !READS.includes(step) && !IDEMPOTENT.includes(step));
export const TIMER = { ms: 300, after: "merged_left1_right2", before: "ask" };

/**
 * An agent, a script, idempotent calls for each item, a review, a child run, a loop that writes, a request for changes,
 * a group with a route and a merge, a timer and a callback. Returns the App's id.
 */
export async function saveWorkload(runner: Runner, base: string): Promise<string> {
  const input_schema = [{ id: "tag", type: "text", required: true }];
  const url = (step: string) => callUrl(base, "{{tag}}", step);
  const after = (id: string) => ({ ...takes(), after: [id] });
  const child = await runner.save([post("send", url("child_write"))], { input_schema });
  const write = `ctx.call("http_request", { method: "POST", url: \`${callUrl(base, "$" + "{ctx.input.tag}", "script_write")}\`, body: [Date.now(), Math.random()] })`;
  return runner.save(
    [
      agent("research", { goal: "Look up and report on the tag [{{tag}}].", skills: ["http"] }),
      script("record", write, { skills: ["http"] }),
      { ...numbers("rows", 2), ...takes(), after: ["record"] },
      post("each", url("item{{item.n}}"), {
        ...takes({ rows: "rows.out" }),
        for_each: { over: "rows" },
        idempotent: true,
      }),
      review("check"),
      { id: "child", stage_type: "app", app_id: child, input: { tag: "{{tag}}" }, ...takes(), after: ["check"] },
      post("thrice", url("round{{round}}"), { ...after("child"), repeat: { from: "thrice", until: "round == 3" } }),
      post("draft", url("draft{{round}}{{previous.judge.response}}"), after("thrice")),
      review("judge", { repeat: { from: "draft" } }),
      {
        id: "sort",
        stage_type: "route",
        routes: [{ id: "odd", when: "item.n == 1" }, { id: "even" }],
        for_each: { over: "rows", through: "merge" },
        ...takes({ rows: "rows.out" }),
        after: ["judge"],
      },
      post("left", url("left{{item.n}}"), after("sort.odd")),
      post("right", url("right{{item.n}}"), after("sort.even")),
      script("went_left", "'left' + ctx.item.n", after("left")),
      script("went_right", "'right' + ctx.item.n", after("right")),
      script("merge", "ctx.artifacts.way", {
        artifact_inputs: [{ id: "way", from: ["went_left.out", "went_right.out"] }],
      }),
      post("tell", url('merged_{{join(steps, "_")}}'), takes({ steps: "merge.out" })),
      wait("pause", { wait_ms: TIMER.ms, ...after("tell") }),
      post("ask", "", { arguments: { url: `${url("ask")}&back={{callbacks.hold}}` }, ...after("pause") }),
      wait("hold", { callback: true, ...after("ask") }),
      post("last", url("called_{{event.word}}"), takes({ event: "hold.event" })),
    ],
    { input_schema },
  );
}

export function tagOf({ prompt }: ModelRequest): string {
  return /\[(\w+)\]/.exec(prompt)?.[1] ?? "";
}

export function modelReply(base: string, request: ModelRequest) {
  const call = (method: string, step: string) => ({
    calls: [{ name: "http_request", arguments: { method, url: callUrl(base, tagOf(request), step) } }],
  });
  return [call("GET", "read"), call("POST", "agent_write")][request.turn] ?? "All is well.";
}
