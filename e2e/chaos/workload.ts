import type { Runner } from "../../server/kernel/testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../../server/kernel/testing/stages.ts";
import type { ModelRequest } from "../scripted-model/request.ts";

/** Every call names its run's tag and its step, so the service's log alone shows what was repeated. */
function callUrl(base: string, tag: string, step: string): string {
  return `${base}?tag=${tag}&step=${step}`;
}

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
];
export const WRITES = ["agent_write", "script_write", "child_write"];
export const IDEMPOTENT = ["item1", "item2"];

/** An agent loop, a script, a loop of idempotent calls, a review and a child run. Returns the App's id. */
export async function saveWorkload(runner: Runner, base: string): Promise<string> {
  const input_schema = [{ id: "tag", type: "text", required: true }];
  const url = (step: string) => callUrl(base, "{{tag}}", step);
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
