import fc from "fast-check";
import { expect, test } from "vitest";
import { applyFix } from "../../change/gestures/apply-fix.ts";
import { withIds } from "../../change/with-ids.ts";
import { routesOf } from "../../kinds/registry.ts";
import { LIMITS } from "../../limits.ts";
import { plan, type StageState } from "../../run/plan.ts";
import { branchOf } from "../branches.ts";
import type { AppDefinition } from "../definition.ts";
import { framesOf } from "../frames.ts";
import { portType } from "../port-types.ts";
import { readDefinition } from "../read-definition.ts";
import { isError, validate } from "../validate.ts";

const FIELDS = [
  { id: "size", type: "number" },
  { id: "tone", type: "select", options: ["warm", "cold"] },
  { id: "rows", type: "file", format: "csv", columns: ["name"], required: true },
];

function read(stages: object[], input_schema: object[] = FIELDS): AppDefinition {
  const result = readDefinition({ name: "App", input_schema, stages });
  if (!result.ok) throw new Error(JSON.stringify(result.issues));
  return result.value;
}
const agent = (id: string, keys = {}, type: object = { format: "markdown" }) => ({
  id,
  goal: "Write a short note about the weather.",
  artifact_defs: [{ id: "out", ...type }],
  ...keys,
});
const takes = (...sources: (string | string[])[]) => ({
  artifact_inputs: sources.map((from, at) => ({ id: `in${at}`, from })),
});
const route = (...conditions: (string | undefined)[]) => ({
  id: "pick",
  stage_type: "route",
  routes: conditions.map((when, at) => ({ id: `r${at}`, when })),
});
const errorsOf = (app: AppDefinition) => validate(app).filter(isError);
const codesOf = (stages: object[]) => errorsOf(read(stages)).map(({ code }) => code);

/** Its only error has this code, and a fix that leaves none. */
function mend(stages: object[], code: string): AppDefinition {
  const app = read(stages);
  const [problem, ...others] = errorsOf(app);
  expect([problem?.code, others]).toEqual([code, []]);
  const mended = applyFix(problem?.fix ?? expect.fail("It has no fix."))(app);
  expect(errorsOf(mended)).toEqual([]);
  return mended;
}

const back = (from: string, keys = {}) => ({ repeat: { from, until: "round > 2", ...keys } });

test("loops that overlap are an error, mended by putting one inside the other", () => {
  const mended = mend([agent("a"), agent("b"), agent("c", back("a")), agent("d", back("b"))], "overlapping_frames");
  expect(framesOf(mended).all.map(({ id, parent }) => [id, parent?.id])).toEqual([
    ["d.repeat", undefined],
    ["c.repeat", "d.repeat"],
  ]);
  mend(
    [agent("a", { for_each: { over: "rows", through: "b" } }), agent("b"), agent("c", back("b"))],
    "overlapping_frames",
  );
});

test("two loops that each need something of the other are an error", () => {
  const stages = [
    agent("a1"),
    agent("b1", takes()),
    agent("a2", { ...takes("a1.out", "b1.out"), ...back("a1") }),
    agent("b2", { ...takes("a1.out", "b1.out"), ...back("b1") }),
  ];
  expect(codesOf(stages)).toEqual(["overlapping_frames"]);
});

test("a loop goes back to an earlier stage, and has a condition that can hold", () => {
  mend([agent("a", { repeat: { from: "b", until: "out" } }), agent("b")], "unjoined_frame");
  expect(codesOf([agent("a", { repeat: { from: "a" } })])).toEqual(["missing_until"]);
  expect(codesOf([agent("a", { repeat: { from: "a", until: "round > 3 && round < 2" } })])).toEqual(["endless_loop"]);
  const review = { id: "check", stage_type: "human", for_each: { over: "out" }, repeat: { from: "a" } };
  expect(codesOf([agent("a", {}, { format: "csv" }), review])).toEqual(["changes_for_all"]);
});

test("limits of rounds, nesting and waits are refused past their ends", () => {
  const issuesOf = (stage: object) => readDefinition({ name: "App", stages: [stage] });
  expect(issuesOf(agent("a", back("a", { max_rounds: LIMITS.rounds }))).ok).toBe(true);
  expect(issuesOf(agent("a", back("a", { max_rounds: LIMITS.rounds + 1 })))).toMatchObject({
    issues: [{ path: "stages[0].repeat.max_rounds" }],
  });
  const wait = (days: number) => ({ id: "w", stage_type: "wait", wait_ms: days * 86_400_000 });
  expect([issuesOf(wait(LIMITS.waitDays)).ok, issuesOf(wait(LIMITS.waitDays + 1)).ok]).toEqual([true, false]);
  expect(codesOf([{ id: "w", stage_type: "wait", until: "2999-01-01" }])).toEqual(["bad_time"]);
  const nested = (depth: number) => Array.from({ length: depth }, (_, at) => agent(`s${at}`, back("s0")));
  expect([codesOf(nested(LIMITS.nesting)), codesOf(nested(LIMITS.nesting + 1))]).toEqual([[], ["nested_too_deep"]]);
});

test.each([
  [
    ["size > 5", "size > 8"],
    ["r1", "r0"],
  ],
  [
    [undefined, "size > 8"],
    ["r1", "r0"],
  ],
  [["size > 5", "size > 5"], ["r0"]],
  [
    ['tone == "warm"', 'tone == "warm" && size > 1', undefined],
    ["r1", "r0", "r2"],
  ],
  [["size > 5 && size < 2", undefined], ["r1"]],
  [["size * 2 > 5", "size * 2 > 5"], ["r0"]],
])("a route that nothing can reach is an error with a fix: %j", (conditions, order) => {
  expect(routesOf(mend([route(...conditions)], "unreachable_route").stages[0]).map(({ id }) => id)).toEqual(order);
});

test.each([
  [["size > 8", "size > 5", "size <= 5", undefined]],
  [['tone == "warm"', 'tone == "cold"', undefined]],
  [["size == 1", "size != 1"]],
  [["rows.length > 0", "rows"]],
  [["size > 1.1", "size > 1"]],
])("routes that can all be reached are no error: %j", (conditions) => {
  expect(codesOf([route(...conditions)])).toEqual([]);
});

const branches = (first = {}, second = {}) => [
  route("size > 5", undefined),
  agent("a", { after: ["pick.r0"] }, { format: "markdown", ...first }),
  agent("b", { after: ["pick.r1"] }, { format: "markdown", ...second }),
];

test("a stage that needs two routes at once is an error, mended by merging its ports", () => {
  const mended = mend(
    [...branches(), agent("c", { ...takes("a.out", "b.out"), goal: "Send {{in1}} to the customer." })],
    "unreachable_stage",
  );
  expect(mended.stages[3]).toMatchObject({
    goal: "Send {{in0}} to the customer.",
    artifact_inputs: [{ from: ["a.out", "b.out"] }],
  });
  const optional = mend([...branches({}, { format: "csv" }), agent("c", takes("a.out", "b.out"))], "unreachable_stage");
  expect(optional.stages[3]?.artifact_inputs.map((port) => port.optional)).toEqual([true, true]);
});

test("so is one that needs two stages whose conditions never hold together", () => {
  const stages = (second: string) => [
    agent("a", { run_if: 'tone == "warm"' }),
    agent("b", { ...takes(), run_if: second }),
    agent("c", takes("a.out", "b.out")),
  ];
  mend(stages('input.tone == "cold"'), "unreachable_stage");
  expect(codesOf(stages("size > 1"))).toEqual([]);
  expect(codesOf(stages("false"))).not.toContain("unreachable_stage");
});

test("merged sources must agree, and the port promises what all of them do", () => {
  const merged = (first: object, second: object, keys = {}) => [
    ...branches(first, second),
    agent("c", { ...takes(["a.out", "b.out"]), ...keys }),
  ];
  const table = (...columns: unknown[]) => ({ format: "csv", columns });
  mend(merged({}, { format: "json" }), "merge_mismatch");
  mend(merged(table("n"), table({ name: "n", type: "number" })), "merge_mismatch");
  mend(merged(table("a"), table("b")), "merge_mismatch");
  const object = (type: string) => ({ format: "json", schema: { type: "object", properties: { n: { type } } } });
  mend(merged(object("string"), object("number")), "merge_mismatch");
  const app = read(merged(table("n", "extra"), table("n")));
  const port = app.stages[3]?.artifact_inputs[0] ?? expect.fail();
  expect([errorsOf(app), portType(app, port)?.columns]).toEqual([
    [],
    [{ name: "n" }, { name: "extra", required: false }],
  ]);
  const needs = { artifact_inputs: [{ id: "in0", from: ["a.out", "b.out"], columns: ["extra"] }] };
  expect(codesOf(merged(table("n", "extra"), table("n"), needs))).toEqual(["missing_column"]);
});

test("a source that is never used is a warning, and merging after a group is an error", () => {
  const both = read([agent("a"), agent("b"), agent("c", takes(["a.out", "b.out"]))]);
  expect(validate(both).map(({ code }) => code)).toEqual(["merge_unused"]);
  const [pick, a, b] = branches();
  const group = [{ ...pick, for_each: { over: "rows", through: "b" } }, a, b];
  expect(codesOf([...group, agent("c", takes(["a.out", "b.out"]))])).toEqual(["merge_outside_group"]);
});

test("a group's JSON is one item's within it, and a list outside", () => {
  const verdict = { format: "json", schema: { type: "object", properties: { score: { type: "number" } } } };
  const stages = (inside: string, outside: string) => [
    agent("a", { for_each: { over: "rows", through: "b" } }, verdict),
    agent("b", { run_if: inside }),
    agent("c", { ...takes("a.out"), run_if: outside }),
  ];
  expect(codesOf(stages('out.score > 1 && item.name != "x"', "in0.length > 0 && in0[0].score > 1"))).toEqual([]);
  expect(codesOf(stages("item.nane", "in0.score > 1 || item.name"))).toEqual([
    "unknown_name",
    "unknown_name",
    "no_item",
  ]);
});

test("the names of a loop and of a callback exist only where they mean something, and a field hides them", () => {
  const goal = (text: string, keys = {}) => ({ goal: `Write a note about ${text}.`, ...keys });
  const wait = { id: "w", stage_type: "wait", callback: true };
  expect(codesOf([agent("a", goal("{{round}} {{previous.a.out}}"))])).toEqual(["not_in_reach", "not_in_reach"]);
  expect(codesOf([agent("a"), agent("b", goal("{{previous.a.out}} {{previous.b.out}}", back("b")))])).toEqual([
    "not_in_reach",
  ]);
  expect(
    codesOf([
      agent("a", goal("{{callbacks.w}} {{run.url}}")),
      wait,
      agent("b", goal("{{event.x}} {{stages.w.timed_out}}")),
    ]),
  ).toEqual([]);
  expect(codesOf([wait, agent("a", goal("{{callbacks.w}}"))])).toEqual(["not_in_reach"]);
  expect(codesOf([agent("a", goal("{{callbacks.w}}")), { ...wait, ...back("w") }])).toEqual(["not_in_reach"]);
  expect(
    errorsOf(
      read(
        [agent("a", goal("{{run.length}} {{round}}"))],
        ["run", "round"].map((id) => ({ id, type: "text" })),
      ),
    ),
  ).toEqual([]);
});

test("new ids are followed into loops, groups, routes, merges and callbacks", () => {
  const app = read([
    agent("first", {
      for_each: { over: "rows", through: "last" },
      goal: "Write about {{previous.last.out}} at {{callbacks.hold}}.",
    }),
    { id: "hold", stage_type: "wait", callback: true },
    ...branches(),
    agent("last", {
      ...takes(["a.out", "b.out"]),
      repeat: { from: "first", until: 'out && stages.pick.route == "r0"' },
    }),
  ]);
  const parts = app.stages.flatMap((stage) => [
    stage,
    ...routesOf(stage),
    ...(stage.id === "hold" ? [] : stage.artifact_defs),
  ]);
  const renamed = withIds(app, new Map(parts.map(({ uid, id }) => [uid, `${id}_x`])));
  expect([errorsOf(app), errorsOf(renamed)]).toEqual([[], []]);
  expect(renamed.stages.at(-1)).toMatchObject({
    artifact_inputs: [{ from: ["a_x.out_x", "b_x.out_x"] }],
    repeat: { from: "first_x", until: 'out_x && stages.pick_x.route == "r0_x"' },
  });
});

test("whatever runs on some routes is never said to be off them", () => {
  const link = fc.record({
    to: fc.nat(),
    also: fc.nat(),
    how: fc.constantFrom("port", "optional", "merge", "after", "r0", "r1"),
  });
  const node = fc.record({
    kind: fc.constantFrom("route", "agent", "agent", "human"),
    links: fc.array(link, { maxLength: 3 }),
  });
  fc.assert(
    fc.property(
      fc.array(node, { minLength: 2, maxLength: 8 }),
      fc.array(fc.constantFrom("r0", "r1", "r2"), { minLength: 8 }),
      (nodes, choices) => {
        const stages = nodes.map(({ kind, links }, at) => {
          const edges = (at > 0 ? links : []).map(({ to, also, how }) => ({ how, to: to % at, also: also % at }));
          const after = edges.flatMap(({ how, to }) =>
            nodes[to]?.kind === "route"
              ? `s${to}${/^r\d/.test(how) ? `.${how}` : ""}`
              : how === "after"
                ? `s${to}`
                : [],
          );
          const artifact_inputs = edges
            .filter(({ how, to }) => nodes[to]?.kind !== "route" && how !== "after")
            .map(({ how, to, also }, index) => ({
              id: `in${index}`,
              from: [to, ...(how === "merge" ? [also] : [])].map((each) => `s${each}.out`),
              optional: how === "optional",
            }));
          const own =
            kind === "route"
              ? { routes: ["r0", "r1", "r2"].map((id) => ({ id })) }
              : { artifact_defs: [{ id: "out", format: "markdown" }] };
          return { id: `s${at}`, stage_type: kind, after, artifact_inputs, ...own };
        });
        const app = read(stages);
        const states = new Map<string, StageState>();
        for (let next = plan(app, states, []); ; next = plan(app, states, [])) {
          for (const { id, isOffRoute } of next.skipped)
            states.set(id, { status: "skipped", produced: [], facts: { off_route: isOffRoute } });
          for (const id of next.ready) {
            const at = Number(id.slice(1));
            states.set(id, {
              status: "completed",
              produced: nodes[at]?.kind === "route" ? [] : ["out"],
              facts: { route: choices[at] },
            });
          }
          if (next.outcome) break;
        }
        for (const stage of app.stages.filter(({ id }) => states.get(id)?.status === "completed")) {
          for (const [router, routes] of branchOf(app, stage))
            expect([...routes]).toContain(states.get(router.id)?.facts?.route);
        }
      },
    ),
    { seed: 1, numRuns: 400 },
  );
});

test.each(["a", "b", "c"])("of three merged sources, the odd one is disconnected: %s", (odd) => {
  const ids = ["a", "b", "c"];
  const sources = ids.map((id, at) =>
    agent(id, { ...takes(), after: [`pick.r${at}`] }, { format: id === odd ? "csv" : "markdown" }),
  );
  const end = agent("end", takes(ids.map((id) => `${id}.out`)));
  const mended = mend([route("size > 9", "size > 1", undefined), ...sources, end], "merge_mismatch");
  expect(mended.stages[4]?.artifact_inputs[0]?.from).toEqual(ids.flatMap((id) => (id === odd ? [] : `${id}.out`)));
});

test("a stage that uses the item of an earlier one is offered its group", () => {
  const stages = [
    agent("a", { for_each: { over: "rows" } }),
    agent("b"),
    agent("send", { goal: "Greet {{item.name}}." }),
  ];
  expect(mend(stages, "no_item").stages[0]?.for_each?.through).toBe("send");
});
