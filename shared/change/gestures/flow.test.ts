import { describe, expect, it } from "vitest";
import { branchOf } from "../../app/branches.ts";
import { conditionInWords } from "../../app/condition-words.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { framesOf } from "../../app/frames.ts";
import { layOut } from "../../app/layout.ts";
import { type Box, frameBox, HEAD_HEIGHT, NODE_WIDTH, stageHeight } from "../../app/node-size.ts";
import { readDefinition } from "../../app/read-definition.ts";
import type { Stage } from "../../app/stage.ts";
import { validate } from "../../app/validate.ts";
import { routesOf } from "../../kinds/registry.ts";
import { applyPatch } from "../apply-patch.ts";
import { diffDefinitions } from "../diff.ts";
import { patchBetween } from "../patch-between.ts";
import { summarize } from "../summarize.ts";
import { stageOf, unwrap } from "../testing/sample-app.ts";
import { applyFix } from "./apply-fix.ts";
import { clipOf, paste, withNewUids } from "./clipboard.ts";
import { connect, follow } from "./connect.ts";
import { disconnect, reconnect } from "./disconnect.ts";
import { drawEdge, judgeDrawn } from "./draw-edge.ts";
import { setGroup, setLoop, takeChangeRequests } from "./flow.ts";
import { insertStage } from "./insert-stage.ts";
import { inSteps } from "./keep-starters.ts";
import type { Link } from "./link.ts";
import { moveNodes, removeNodes } from "./nodes.ts";
import { addRoute, chooseRoutesBy, moveRoute, nameRoute, removeRoute, updateRoute } from "./routes.ts";
import { add, edited, errorsIn, link, pipeline, portsOf } from "./testing/pipeline.ts";
import { setWaiting } from "./waits.ts";

/** Each part's uid is its id, and an artifact's or a port's is `stage-id`. */
function agent(id: string, takes: string | string[] | undefined, rest: object = {}): object {
  return {
    uid: id,
    id,
    goal: "Write.",
    artifact_inputs: takes ? [{ uid: `${id}-given`, id: "given", from: takes }] : [],
    artifact_defs: [{ uid: `${id}-text`, id: "text", format: "markdown" }],
    ...rest,
  };
}

function routed(): AppDefinition {
  const routes = [
    { uid: "long", id: "long", when: "given.length > 9" },
    { uid: "short", id: "short" },
  ];
  const stages = [
    agent("start", undefined),
    agent("sort", "start.text", { stage_type: "route", goal: undefined, artifact_defs: [], routes }),
    agent("cut", "start.text", { after: ["sort.long"] }),
    agent("pad", "start.text", { after: ["sort.short"] }),
    agent("end", ["cut.text", "pad.text"]),
  ];
  return unwrap(readDefinition({ name: "Routed", stages }));
}

function exit(route: string, stage: string): Link {
  return { outlet: { node: "sort", route }, inlet: { stage } };
}

function routesRunning(definition: AppDefinition, uid: string): string[] {
  return [...branchOf(definition, stageOf(definition, uid)).values()].flatMap((routes) => [...routes]);
}

describe("a loop", () => {
  it("is made by an edge drawn backwards, which makes no port", () => {
    const looped = edited(drawEdge(link("review.review-enriched", "enrich")));
    expect(stageOf(looped, "review").repeat).toEqual({ from: "enrich" });
    expect(portsOf(looped, "enrich")).toEqual(portsOf(pipeline(), "enrich"));
    expect(errorsIn(looped)).toEqual([]);
    expect(summarize(diffDefinitions(pipeline(), looped))).toBe("Added a loop at Review leads");
  });

  it("from a route's exit goes round while that route is taken", () => {
    const looped = drawEdge(exit("long", "start"))(routed());
    expect(stageOf(looped, "sort").repeat).toEqual({ from: "start", until: 'stages.sort.route != "long"' });
    expect(errorsIn(looped)).toEqual([]);
    expect(drawEdge(exit("long", "start"))(looped)).toEqual(looped);
  });

  it("for changes goes back to the model behind what is reviewed", () => {
    expect(stageOf(edited(takeChangeRequests("review")), "review").repeat).toEqual({ from: "enrich" });
    const afterScript = edited(add("human"), connect(link("drop.fresh", "new")), takeChangeRequests("new"));
    expect(stageOf(afterScript, "new").repeat).toEqual({ from: "find" });
  });

  it("for changes takes in the whole of a loop that its author lies in", () => {
    const definition = edited(setLoop("enrich", "drop"), takeChangeRequests("review"));
    expect(stageOf(definition, "review").repeat).toEqual({ from: "drop" });
  });
});

describe("a merge", () => {
  const fromPad = link("pad.pad-text", "end.end-given");

  it("gains and loses one source at a time", () => {
    const single = disconnect(fromPad)(routed());
    expect(portsOf(single, "end")).toEqual({ given: "cut.text" });
    expect(portsOf(drawEdge(fromPad)(single), "end")).toEqual({ given: ["cut.text", "pad.text"] });
  });

  it("is not made by moving an edge's end", () => {
    const moved = reconnect(link("start.start-text", "sort.sort-given"), fromPad.inlet)(routed());
    expect(portsOf(moved, "end")).toEqual({ given: "start.text" });
  });

  it("refuses another format", () => {
    const definition = edited(add("agent"));
    const text = link(`new.${stageOf(definition, "new").artifact_defs[0]?.uid}`, "review.review-enriched");
    expect(judgeDrawn(definition, text)).toEqual({ kind: "refused", reason: "Cannot merge markdown with csv" });
    expect(drawEdge(text)(definition)).toBe(definition);
  });

  it("keeps its other sources and their order when a stage is put on one edge", () => {
    const inserted = inSteps(add("agent"), insertStage("new", link("cut.cut-text", "end.end-given")))(routed());
    expect(portsOf(inserted, "end")).toEqual({ given: ["agent.text", "pad.text"] });
  });
});

describe("a route", () => {
  it("gives a stage added at its exit what the routing stage took", () => {
    const added = inSteps(add("agent"), follow({ node: "sort", route: "long" }, "new"))(routed());
    expect([routesRunning(added, "new"), portsOf(added, "new")]).toEqual([["long"], { text: "start.text" }]);
  });

  it.each(["agent", "wait"] as const)("keeps both stages when a new %s is put on its edge", (type) => {
    const inserted = inSteps(add(type), insertStage("new", exit("long", "cut")))(routed());
    expect([routesRunning(inserted, "new"), routesRunning(inserted, "cut")]).toEqual([["long"], ["long"]]);
  });

  it("keeps a stage whose source on it is deleted", () => {
    const longer = inSteps(add("agent"), follow({ node: "cut", output: "cut-text" }, "new"))(routed());
    expect(routesRunning(removeNodes(new Set(["cut"]))(longer), "new")).toEqual(["long"]);
  });

  it("is added before the one for otherwise, and its edges follow its name", () => {
    const changed = inSteps(addRoute("sort", "third"), nameRoute("sort", "long", "Too long"))(routed());
    expect(routesOf(stageOf(changed, "sort")).map(({ id }) => id)).toEqual(["too_long", "route_3", "short"]);
    expect(stageOf(changed, "cut").after).toEqual(["sort.too_long"]);
  });

  it("is described to a model by the condition that it had", () => {
    const [long] = routesOf(stageOf(chooseRoutesBy("sort", "model")(routed()), "sort"));
    expect(long).toEqual({ uid: "long", id: "long", description: "given.length is more than 9" });
  });

  it("is copied with its edges, merges and loop", () => {
    const looped = drawEdge(exit("long", "start"))(routed());
    const clip = withNewUids(clipOf(looped, new Set(looped.stages.map(({ uid }) => uid))));
    const pasted = paste(clip, { x: 0, y: 900 })(looped);
    const [, sort, cut, , end] = pasted.stages.slice(5);
    expect(sort?.repeat).toEqual({ from: "start_2", until: 'stages.sort_2.route != "long"' });
    expect([cut?.after, end?.artifact_inputs[0]?.from]).toEqual([["sort_2.long"], ["cut_2.text", "pad_2.text"]]);
  });
});

describe("a removed route", () => {
  const lostIn = (definition: AppDefinition) => validate(definition).filter(({ code }) => code === "unknown_route");
  const removed = removeRoute("sort", "long")(routed());

  it("leaves an error on the stage that was only on it, until the author decides", () => {
    const [problem] = lostIn(removed);
    expect(problem?.message).toBe(
      "Cut is on the route Long, which has been removed. Put it on another route, or delete it.",
    );
    expect(stageOf(applyFix(problem?.fix ?? expect.fail())(removed), "cut").after).toBeUndefined();
    expect(stageOf(drawEdge(exit("short", "cut"))(removed), "cut").after).toEqual(["sort.short"]);
  });

  it("leaves a stage on its other routes", () => {
    const both = inSteps(drawEdge(exit("short", "cut")), removeRoute("sort", "long"))(routed());
    expect(stageOf(both, "cut").after).toEqual(["sort.short"]);
  });

  it("frees nothing when it goes with its card, or when the stage on it goes too", () => {
    const longer = inSteps(add("agent"), follow({ node: "cut", output: "cut-text" }, "new"))(routed());
    const without = (...uids: string[]) => removeNodes(new Set(uids));
    const lost = (definition: AppDefinition) => lostIn(definition).map(({ place }) => place.stage);
    expect(lost(without("sort")(longer))).toEqual(["cut", "pad"]);
    expect(lost(without("sort", "cut")(longer))).toEqual(["pad", "new"]);
    expect(lost(inSteps(without("sort"), without("cut"), without("start"))(longer))).toEqual(["pad", "new"]);
  });

  it("is not replaced by the next one that is added", () => {
    const again = inSteps(
      addRoute("sort", "a"),
      drawEdge(exit("a", "end")),
      removeRoute("sort", "a"),
      addRoute("sort", "b"),
    );
    expect(lostIn(again(routed()))).toHaveLength(1);
  });

  it("frees no stage that someone else puts on it at the same time", () => {
    const base = routed();
    const patches = [removeRoute("sort", "long"), drawEdge(exit("long", "end"))].map((edit) =>
      patchBetween(base, edit(base)),
    );
    for (const order of [patches, patches.toReversed()]) {
      const both = order.reduce((current, patch) => unwrap(applyPatch(current, patch)), base);
      expect(lostIn(both).map(({ place }) => place.stage)).toEqual(["cut", "end"]);
    }
  });
});

it("switching who chooses a route and back restores what each had", () => {
  const conditions = stageOf(routed(), "sort");
  const described = inSteps(
    chooseRoutesBy("sort", "model"),
    updateRoute("sort", "short", { description: "Brief" }),
  )(routed());
  const earlier = { conditions, model: { ...stageOf(described, "sort"), goal: "Which?" } };
  const back = chooseRoutesBy("sort", "conditions", earlier)(described);
  expect(stageOf(back, "sort")).toEqual(conditions);
  const again = inSteps(
    updateRoute("sort", "long", { when: "given.length > 5" }),
    chooseRoutesBy("sort", "model", earlier),
  )(back);
  expect(stageOf(again, "sort")).toMatchObject({
    goal: "Which?",
    routes: [{ description: "given.length is more than 5" }, { description: "Brief" }],
  });
});

it("tidies up in the order of a route's exits, with the data passing below it", () => {
  const three = inSteps(
    addRoute("sort", "third"),
    add("agent"),
    follow({ node: "sort", route: "third" }, "new"),
  )(routed());
  for (const [definition, order] of [
    [three, ["cut", "new", "pad"]],
    [moveRoute("sort", "long")(three), ["new", "pad", "cut"]],
    [moveRoute("sort", "short", "third")(three), ["cut", "pad", "new"]],
  ] as const) {
    const tidy = layOut(definition);
    const top = (uid: string): number => stageOf(tidy, uid).position.y;
    expect(order.toSorted().sort((a, b) => top(a) - top(b))).toEqual(order);
    expect(top("sort") + stageHeight(stageOf(tidy, "sort"))).toBeLessThanOrEqual(
      Math.min(top("start"), top(order[0])) + HEAD_HEIGHT,
    );
  }
});

it("the form moves out of a new loop", () => {
  const places = { _form: { x: 0, y: 0 }, start: { x: 0, y: 130 }, sort: { x: 300, y: 0 } };
  const looped = inSteps(moveNodes(new Map(Object.entries(places))), setLoop("sort", "start"))(routed());
  const [loop] = framesOf(looped).all;
  const top = Math.min(...[...(loop?.stages ?? [])].map(({ position }) => position.y));
  expect(looped.form_position.y + HEAD_HEIGHT).toBeLessThan(top - 48);
});

describe("a wait", () => {
  const called = inSteps(
    add("wait"),
    follow({ node: "sort", route: "long" }, "new"),
    setWaiting("new", { callback: true }),
  )(routed());
  const event = { node: "new", output: stageOf(called, "new").artifact_defs[0]?.uid };
  const taken = inSteps(add("agent", "next"), follow(event, "next"));
  const limited = setWaiting("new", { callback: true, wait_ms: 1000 });

  it("has its event only for as long as it waits for a callback", () => {
    expect(portsOf(taken(called), "next")).toEqual({ event: "wait.event" });
    const timed = inSteps(taken, setWaiting("new", { wait_ms: 1000 }))(called);
    expect([stageOf(timed, "new").artifact_defs, portsOf(timed, "next")]).toEqual([[], {}]);
    expect(routesRunning(timed, "next")).toEqual(["long"]);
  });

  it.each([
    ["before", inSteps(limited, taken)],
    ["after", inSteps(taken, limited)],
  ])("with a limit set %s the edge lets the next stage run without the event, on its route alone", (_when, gesture) => {
    const definition = gesture(called);
    expect(stageOf(definition, "next").artifact_inputs[0]?.optional).toBe(true);
    expect(routesRunning(definition, "next")).toEqual(["long"]);
  });

  const routing = inSteps(limited, add("route", "next"), follow(event, "next"))(called);

  it("gives a route after it the question whether the call came", () => {
    const routes = routesOf(stageOf(routing, "next"));
    expect(routes.map(({ id, when = "" }) => [id, conditionInWords(when)])).toEqual([
      ["answered", "Wait did not time out"],
      ["no_answer", ""],
    ]);
    expect(errorsIn(routing)).toEqual([]);
  });

  it.each([
    ["event != null", "stages.wait.timed_out == false"],
    ['"" == (event)', "stages.wait.timed_out == (true)"],
    ["event && event.ok", "!stages.wait.timed_out && event.ok"],
    ["!stages.wait.event || event.ok == null", "stages.wait.timed_out || event.ok == null"],
    ["event.ok", undefined],
  ])("warns where %s takes an empty event for no call", (when, mended) => {
    const typed = updateRoute("next", routesOf(stageOf(routing, "next"))[0]?.uid ?? "", { when })(routing);
    const fix = validate(typed).find(({ code }) => code === "empty_event")?.fix;
    expect(fix && routesOf(stageOf(applyFix(fix)(typed), "next"))[0]?.when).toBe(mended);
  });

  it("holds up the end of the edge that it is put on", () => {
    const inserted = edited(add("wait"), insertStage("new", link("review.review-enriched", "draft.draft-enriched")));
    expect([stageOf(inserted, "draft").after, portsOf(inserted, "draft")]).toEqual([
      ["wait"],
      { enriched: "review.enriched" },
    ]);
  });
});

it("tidies up with no outsider in a loop or a group", () => {
  const aside = inSteps(add("agent"), connect(link("drop.fresh", "new")));
  const tidy = layOut(edited(aside, setGroup("enrich", "draft"), setLoop("review", "enrich")));
  const boxOf = (stage: Stage): Box => ({ ...stage.position, width: NODE_WIDTH, height: stageHeight(stage) });
  const meet = (a: Box, b: Box): boolean =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  expect(framesOf(tidy).all).toHaveLength(2);
  for (const { kind, stages } of framesOf(tidy).all) {
    const box = frameBox(kind, [...stages].map(boxOf));
    expect(new Set(tidy.stages.filter((stage) => meet(boxOf(stage), box)))).toEqual(stages);
  }
});

it("a loop back from a stage on a route goes on for as long as that route is taken", () => {
  const routes = [{ id: "done", when: "given.length > 9" }, { id: "busy" }];
  const stages = [
    agent("fetch", undefined),
    agent("sort", "fetch.text", { stage_type: "route", goal: undefined, artifact_defs: [], routes }),
    agent("report", undefined, { after: ["sort.done"] }),
    { uid: "pause", id: "pause", stage_type: "wait", wait_ms: 1000, artifact_inputs: [], after: ["sort.busy"] },
  ];
  const polling = setLoop("pause", "fetch")(unwrap(readDefinition({ name: "Poll", stages })));
  expect(polling.stages[3]?.repeat).toEqual({ from: "fetch", until: 'stages.sort.route != "busy"' });
  expect(errorsIn(polling)).toEqual([]);
});
