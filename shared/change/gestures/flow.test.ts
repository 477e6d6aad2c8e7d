import { describe, expect, it } from "vitest";
import { branchOf } from "../../app/branches.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { framesOf } from "../../app/frames.ts";
import { layOut } from "../../app/layout.ts";
import { type Box, frameBox, NODE_WIDTH, stageHeight } from "../../app/node-size.ts";
import { readDefinition } from "../../app/read-definition.ts";
import type { Stage } from "../../app/stage.ts";
import { routesOf } from "../../kinds/registry.ts";
import { diffDefinitions } from "../diff.ts";
import { summarize } from "../summarize.ts";
import { stageOf, unwrap } from "../testing/sample-app.ts";
import { clipOf, paste, withNewUids } from "./clipboard.ts";
import { connect, follow } from "./connect.ts";
import { disconnect, reconnect } from "./disconnect.ts";
import { drawEdge, judgeDrawn } from "./draw-edge.ts";
import { setGroup, setLoop, takeChangeRequests } from "./flow.ts";
import { insertStage } from "./insert-stage.ts";
import { inSteps } from "./keep-starters.ts";
import type { Link } from "./link.ts";
import { removeNodes } from "./nodes.ts";
import { addRoute, chooseRoutesBy, nameRoute } from "./routes.ts";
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
