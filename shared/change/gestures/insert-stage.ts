import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { COLUMN_WIDTH } from "../../app/placement.ts";
import { sourceType } from "../../app/port-types.ts";
import { parseFrom, soleSource, sourcesOf } from "../../app/stage.ts";
import { waitOf } from "../../kinds/registry.ts";
import { type Gesture, updateStage } from "../update.ts";
import { connect, follow, producingLike, setSources } from "./connect.ts";
import { disconnect } from "./disconnect.ts";
import { inSteps } from "./keep-starters.ts";
import { exitsOf, fromOf, judgeLink, type Link, type Outlet, outletsOf } from "./link.ts";
import { moveNodes } from "./nodes.ts";
import { isBlankStage } from "./stages.ts";

/**
 * Puts a stage that has no edges on an edge. A blank stage is made to produce what the edge carries. A route or a wait
 * hands nothing on, so the edge stays and its end comes after them. Otherwise nothing changes if the stage has nothing
 * that the edge's end would take.
 */
export function insertStage(uid: string, link: Link): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(uid);
    if (!stage || !isLoose(definition, uid)) return definition;
    const fed = inSteps(carryOn(uid, link), follow(link.outlet, uid))(definition);
    const [exit] = exitsOf(fed, uid);
    if (link.inlet.port === undefined || exit || waitOf(stage)) {
      const released = link.inlet.port === undefined ? [disconnect(link)] : [];
      const onward = connect({ outlet: exit ?? { node: uid }, inlet: { stage: link.inlet.stage } });
      return inSteps(...released, onward, makeRoom(uid, link))(fed);
    }
    const outlet = bestOutlet(fed, uid, link);
    return outlet ? inSteps(takeInstead(link, outlet), makeRoom(uid, link))(fed) : definition;
  };
}

/** The other sources of a merged port stay, and so does their order. */
function takeInstead({ outlet: old, inlet }: Link, outlet: Outlet): Gesture {
  return (definition) => {
    const port = graphOf(definition)
      .byUid.get(inlet.stage)
      ?.artifact_inputs.find(({ uid }) => uid === inlet.port);
    const [before, after] = [fromOf(definition, old), fromOf(definition, outlet)];
    if (!port || !after || soleSource(port) !== undefined) return connect({ outlet, inlet })(definition);
    return setSources(
      inlet.stage,
      port.uid,
      sourcesOf(port).map((from) => (from === before ? after : from)),
    )(definition);
  };
}

export function isLoose(definition: AppDefinition, uid: string): boolean {
  const graph = graphOf(definition);
  const stage = graph.byUid.get(uid);
  return stage?.artifact_inputs.length === 0 && !stage.after?.length && graph.dependentsOf(stage).length === 0;
}

function carryOn(uid: string, { outlet }: Link): Gesture {
  return (definition) =>
    updateStage(definition, uid, (stage) => {
      const from = fromOf(definition, outlet);
      return from && isBlankStage(definition, stage)
        ? producingLike(definition, stage, from, parseFrom(from).output)
        : stage;
    });
}

/** Of the stage's outputs that the port would take, one in the format that the edge had. */
function bestOutlet(definition: AppDefinition, uid: string, link: Link): Outlet | undefined {
  const formatOf = (outlet: Outlet): unknown => sourceType(definition, fromOf(definition, outlet) ?? "")?.format;
  const taken = outletsOf(definition, uid).filter(
    (outlet) => judgeLink(definition, { outlet, inlet: link.inlet }).kind !== "refused",
  );
  return taken.find((outlet) => formatOf(outlet) === formatOf(link.outlet)) ?? taken[0];
}

/** On an edge that runs forward, the stage gets a column of its own and what follows moves right. */
function makeRoom(uid: string, { outlet, inlet }: Link): Gesture {
  return (definition) => {
    const { byUid, downstreamOf } = graphOf(definition);
    const [stage, target] = [byUid.get(uid), byUid.get(inlet.stage)];
    const start = (byUid.get(outlet.node)?.position ?? definition.form_position).x;
    if (!stage || !target || target.position.x <= start) return definition;
    const x = Math.max(stage.position.x, start + COLUMN_WIDTH);
    const shift = Math.max(0, x + COLUMN_WIDTH - target.position.x);
    const moved = [...downstreamOf(stage)].map(
      ({ uid: each, position }) => [each, { ...position, x: position.x + shift }] as const,
    );
    return moveNodes(new Map([[uid, { ...stage.position, x }], ...moved]))(definition);
  };
}
