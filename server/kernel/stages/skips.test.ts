import { describe, expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../testing/rig.ts";
import { pendingGatePath, Runner, statuses } from "../testing/runner.ts";
import { failing, numbers, post, review, script, takes } from "../testing/stages.ts";

const { server, runner, service, user } = await startRig();

async function whySkipped(run: Run) {
  const lines = (await runner.trace(run)).filter((line) => line.kind === "skipped");
  return Object.fromEntries(lines.map(({ stage_id, condition, reasons }) => [stage_id, { condition, reasons }]));
}

describe("“is not empty”", () => {
  const TABLE = { format: "csv", columns: ["name"] };

  test.each([
    ["a table", TABLE, "[]", "[{ name: 'Ada' }]", {}],
    ["a table that is taken as a file", TABLE, "[]", "[{ name: 'Ada' }]", { format: "file" }],
    ["a list", { format: "json" }, "[]", "[0]", {}],
    ["an object", { format: "json" }, "({})", "({ a: null })", {}],
    ["text", { format: "markdown" }, "' \\n'", "'Hello'", {}],
  ])(
    "sends nothing for %s that is empty, and “is empty” takes the other branch",
    async (_, type, none, some, needs) => {
      const route = service.route();
      const artifact_inputs = [{ id: "rows", from: "load.out", ...needs }];
      const stages = [
        script("load", `ctx.input.any ? ${some} : ${none}`, { artifact_defs: [{ id: "out", ...type }] }),
        post("mail", route.url, { artifact_inputs, run_if: "rows != null" }),
        script("shrug", "1", { artifact_inputs, run_if: "rows == null" }),
      ];
      const app = await runner.save(stages, { input_schema: [{ id: "any", type: "boolean" }] });
      expect(statuses(await runner.run(app))).toEqual({ load: "completed", mail: "skipped", shrug: "completed" });
      expect(route.received).toEqual([]);
      const full = await runner.run(app, { input: { any: true } });
      expect(statuses(full)).toEqual({ load: "completed", mail: "completed", shrug: "skipped" });
    },
  );

  test("drops a row whose cell holds only spaces", async () => {
    const run = await runner.saveAndRun([
      script("load", "[{ name: 'Ada' }, { name: '  ' }, { name: '' }]", { artifact_defs: [{ id: "out", ...TABLE }] }),
      {
        id: "keep",
        stage_type: "tool",
        tool: "table_filter",
        arguments: { condition: "item.name != null" },
        artifact_defs: [{ id: "kept", format: "csv" }],
      },
    ]);
    expect(await runner.output(run, "keep")).toBe("name\r\nAda\r\n");
  });
});

describe("a review of several branches", () => {
  const FORM = { input_schema: [{ id: "way", type: "text" }] };
  const BRANCHES = ["a", "b", "c"].map((id) => script(id, `['from ${id}']`, { ...takes(), run_if: `way == "${id}"` }));
  const ports = (mark = "") => takes({ a: `a.out${mark}`, b: `b.out${mark}`, c: `c.out${mark}` });

  async function runBranch(way: string, ...later: Record<string, unknown>[]): Promise<Run> {
    return runner.run(await runner.save([...BRANCHES, ...later], FORM), { input: { way } });
  }
  const shown = async (run: Run) =>
    (await runner.call("GET", pendingGatePath(run))).ports.map(({ port_id }: { port_id: string }) => port_id);

  test.each(["", "?"])("opens for the one that ran, and passes on only that (ports marked %j)", async (mark) => {
    const waiting = await runBranch(
      "b",
      review("check", ports(mark)),
      script("after_a", "1", takes({ given: "check.a" })),
      script("after_b", "ctx.artifacts.given", takes({ given: "check.b" })),
    );
    expect(await shown(waiting)).toEqual(["b"]);
    const invented = await user.rest("POST", pendingGatePath(waiting), { action: "approved", artifacts: { a: "1" } });
    expect(invented.status).toBe(422);

    const run = await runner.answer(waiting, "approved", { artifacts: { b: '["edited"]' } });
    expect(await runner.output(run, "after_b")).toEqual(["edited"]);
    expect((await whySkipped(run)).after_a?.reasons).toEqual([
      "Check got nothing from a.out to pass on, so there is no check.a.",
    ]);
  });

  test.each(["", "?"])("is skipped when none ran (ports marked %j)", async (mark) => {
    const run = await runBranch("none", review("check", ports(mark)), script("send", "1", takes({ b: "check.b" })));
    expect([run.status, run.gates, statuses(run).send]).toEqual(["completed", [], "skipped"]);
    expect((await whySkipped(run)).check?.reasons).toHaveLength(3);
  });

  test("feeds a stage whose ports are left out", async () => {
    const run = await runBranch("c", review("check", ports()), script("send", "ctx.artifacts"));
    expect(await runner.output(await runner.answer(run, "approved"), "send")).toEqual({ c: ["from c"] });
  });

  test.each([
    ["has no ports", [review("check", takes())]],
    ["is written in", [review("check", { ...ports("?"), artifact_defs: [{ id: "note", format: "markdown" }] })]],
    ["holds a stage back", [review("check", ports("?")), script("pay", "1", { ...takes(), after: ["check"] })]],
  ])("opens with nothing to show if it requires nothing and %s", async (_, later) => {
    expect(await shown(await runBranch("none", ...later))).toEqual([]);
  });

  test("approves a form that came without its optional file", async () => {
    const app = await runner.save([review("check")], { input_schema: [{ id: "receipt", type: "file" }] });
    expect(await shown(await runner.run(app))).toEqual([]);
  });

  test("decides its condition by the branch that ran", async () => {
    const run = await runBranch("b", review("check", { ...ports(), run_if: "a.length > 1 || b.length > 1" }));
    expect([statuses(run).check, await runner.output(run, "check")]).toEqual(["skipped", ["from b"]]);
  });

  test("opens when what its condition asks about did not arrive", async () => {
    const run = await runner.saveAndRun([
      script("draft", "'Dear Ada'"),
      failing("rate", { on_error: "skip" }),
      review("check", { ...takes({ draft: "draft.out", verdict: "rate.out" }), run_if: "verdict.score < 7" }),
    ]);
    expect(await shown(run)).toEqual(["draft"]);
  });

  test("opens once if the port that it goes over has nothing, and another has", async () => {
    const waiting = await runBranch("b", review("check", { ...ports(), for_each: { over: "a" } }));
    expect(await shown(waiting)).toEqual(["b"]);
    const run = await runner.answer(waiting, "approved");
    expect(run.artifacts.filter(({ stage_id }) => stage_id === "check").map(({ def_id }) => def_id)).toEqual(["b"]);
  });

  test("is reused by a re-run with only the port that it had", async () => {
    const first = await runBranch("b", review("check", ports()), script("send", "1", takes({ b: "check.b" })));
    const run = await runner.rerun(await runner.answer(first, "approved"), { start_from_stage: "send" });
    expect(statuses(run)).toMatchObject({ check: "reused", send: "completed" });
  });

  test("in a check, passes on no recorded edit of a branch that did not run", async () => {
    const waiting = await runBranch("b", review("check", ports()));
    const saved = await runner.answer(waiting, "approved", { artifacts: { b: '["edited"]' } });
    await user.trpc.examples.save.mutate({ execution_id: saved.id, name: "Down b" });
    const swapped = BRANCHES.map((branch) => ({ ...branch, run_if: `way == "b" && ${branch.id === "a"}` }));
    await runner.update(saved.app_id, [...swapped, review("check", ports())], FORM);
    const { results } = await runner.call("POST", `/api/apps/${saved.app_id}/checks/run?wait=50`);
    const { artifacts } = await runner.read({ id: results[0].execution_id });
    expect(artifacts.filter(({ stage_id }) => stage_id === "check").map(({ def_id }) => def_id)).toEqual(["a"]);
  });
});

describe("a skipped stage's trace", () => {
  test("gives the condition with its values, or the source that gave nothing", async () => {
    const stages = [
      numbers("load", 3),
      script("big", "1", { ...takes({ rows: "load.out" }), run_if: 'rows.length > 5 && tone == "warm"' }),
      failing("risky", { ...takes(), name: "Look up", on_error: "skip" }),
      script("join", "1", takes({ one: "big.out", two: "risky.out", three: "input.scan", fine: "load.out" })),
      script("last", "1", takes({ needed: "join.out", spare: "big.out?" })),
    ];
    const input_schema = [
      { id: "tone", type: "text" },
      { id: "scan", label: "Signed copy", type: "file" },
    ];
    const run = await runner.run(await runner.save(stages, { input_schema }), { input: { tone: "dry" } });
    expect(await whySkipped(run)).toEqual({
      big: { condition: 'rows.length > 5 && tone == "warm"', reasons: ["rows.length is 3", 'tone is "dry"'] },
      join: {
        condition: null,
        reasons: [
          "Big was skipped, so there is no big.out.",
          "Look up failed, so there is no risky.out.",
          "The form came with no file for Signed copy, so there is no input.scan.",
        ],
      },
      last: { condition: null, reasons: ["Join was skipped, so there is no join.out."] },
    });
  });

  test("keeps its values from the App's editors", async () => {
    const app = await runner.save([script("secret", "'salary 9000'"), script("next", "1", { run_if: "out == null" })]);
    await user.trpc.apps.setAccess.mutate({ id: app, visibility: "team" });
    const member = new Runner(await server.addUser());
    const run = await member.run(app);
    expect(JSON.stringify(await member.trace(run))).toContain("salary");
    const stream = await user.fetch(`/api/app-executions/${run.id}/stream`);
    expect(JSON.stringify([await runner.read(run), await stream.text()])).not.toContain("salary");
  });
});
