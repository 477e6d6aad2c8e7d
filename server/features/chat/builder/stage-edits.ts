import { branchOf } from "../../../../shared/app/branches.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { framesOf } from "../../../../shared/app/frames.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { passedPorts, sourceType } from "../../../../shared/app/port-types.ts";
import { asFrom, parseFrom, type Stage, sourcesOf, stageName } from "../../../../shared/app/stage.ts";
import { describeFrame } from "../../../../shared/app/validation/frames.ts";
import { withAfter } from "../../../../shared/change/gestures/disconnect.ts";
import { withIds } from "../../../../shared/change/with-ids.ts";
import { isRecord } from "../../../../shared/json.ts";
import { routesOf, waitOf } from "../../../../shared/kinds/registry.ts";

// What the builder's edits of a stage do to the stages around it, so that loops, groups and routes hold.

type Keys = Record<string, unknown>;

/** A new stage, written so that it comes after `source`, or after one `route` of it. */
export function following(stage: Keys, source: Stage, route: string | undefined): Keys {
  const after = (entry: string): unknown[] => [...new Set([stage.after ?? [], entry].flat())];
  if (route) return { ...stage, after: after(`${source.id}.${route}`) };
  if (!waitOf(source) || source.artifact_defs.length > 0) return stage;
  // A wait passes nothing on.
  const artifact_inputs = source.artifact_inputs.map(({ uid, ...port }) => port);
  return { artifact_inputs, ...stage, after: after(source.id) };
}

/** What followed `entry`, a stage or a route, now follows the stage `id`. Ports keep their ids, so texts still hold. */
export function putBetween(app: AppDefinition, id: string, entry: string): AppDefinition {
  const { byId, upstreamOf } = graphOf(app);
  const added = byId.get(id);
  if (!added) return app;
  const standIns = standInsOf(app, added);
  const stages = app.stages.map((stage): Stage => {
    const { after = [], artifact_inputs } = stage;
    const follows = after.includes(entry) || artifact_inputs.flatMap(sourcesOf).some(isFrom(entry));
    if (!follows || stage === added || upstreamOf(added).has(stage)) return stage;
    const others = after.filter((other) => other !== entry);
    // It also runs on routes that the new stage is not on.
    const routers = [...branchOf(app, added)].flatMap(([router, routes]) => {
      const own = branchOf(app, stage).get(router);
      return own && [...own].every((route) => routes.has(route)) ? [] : router.id;
    });
    const ports = artifact_inputs.map((port) => {
      const whole = standIns.get(sourcesOf(port).join());
      const sources = whole ? [whole] : sourcesOf(port).map((from) => standIns.get(from) ?? from);
      const kept = routers.length > 0 ? sourcesOf(port).filter((from) => !isFrom(entry)(from)) : [];
      return { ...port, from: asFrom([...new Set([...sources, ...kept])]) };
    });
    const takesFromIt = ports.flatMap(sourcesOf).some(isFrom(id));
    const isHeldByPort = takesFromIt && (!after.includes(entry) || (others.length === 0 && routers.length === 0));
    const awaited = isHeldByPort ? others : [...others, id, ...(after.length === 0 ? routers : [])];
    return withAfter({ ...stage, artifact_inputs: ports }, awaited);
  });
  return { ...app, stages };
}

function isFrom(stageId: string): (from: string) => boolean {
  return (from) => parseFrom(from).owner === stageId;
}

/** A review passes on all that it takes. Another stage stands in for the first thing in the format of its result. */
function standInsOf(app: AppDefinition, stage: Stage): Map<string, string> {
  const passed = passedPorts(stage);
  if (passed.length > 0) return new Map(passed.map((port) => [sourcesOf(port).join(), `${stage.id}.${port.id}`]));
  const [made] = waitOf(stage) ? [] : stage.artifact_defs;
  const port = made && stage.artifact_inputs.find(({ from }) => sourceType(app, from)?.format === made.format);
  return new Map(made && port ? [[sourcesOf(port).join(), `${stage.id}.${made.id}`]] : []);
}

/** A route that comes back with only its id changed has been renamed, so the stages on it stay on it. */
export function withRoutesRenamed(app: AppDefinition, stage: Stage, written: unknown): AppDefinition {
  const routes = Array.isArray(written) ? written.filter(isRecord) : [];
  const gone = routesOf(stage).filter(({ id }) => !routes.some((route) => route.id === id));
  const fresh = routes.filter((route) => !routesOf(stage).some(({ id }) => id === route.id));
  const renamed = gone.flatMap(({ uid, when, description }): [string, string][] => {
    const [twin, ...others] = fresh.filter((route) => route.when === when && route.description === description);
    const isOnly = gone.filter((other) => other.when === when && other.description === description).length === 1;
    return typeof twin?.id === "string" && others.length === 0 && isOnly ? [[uid, twin.id]] : [];
  });
  return withIds(app, new Map(renamed));
}

/** A stage whose only route is gone keeps naming it, which is an error. With no `after`, it would run every time. */
export function withoutLostRoutes(app: AppDefinition, routerId: string): AppDefinition {
  const known = routesOf(graphOf(app).byId.get(routerId)).map(({ id }) => `${routerId}.${id}`);
  const isLost = (entry: string): boolean => isFrom(routerId)(entry) && !known.includes(entry);
  const stages = app.stages.map((stage) => {
    const { after = [] } = stage;
    if (!after.some(isLost) || !after.some((entry) => known.includes(entry))) return stage;
    return withAfter(
      stage,
      after.filter((entry) => !isLost(entry)),
    );
  });
  return { ...app, stages };
}

/** The stages that an edit has taken out of a loop or a group, or has put on other routes. None of that is an error. */
export function flowShifts(before: AppDefinition, after: AppDefinition): string[] {
  const { byUid } = graphOf(after);
  return before.stages.flatMap((old) => {
    const stage = byUid.get(old.uid);
    if (!stage) return [];
    const around = framesOf(after).around(stage);
    const left = framesOf(before)
      .around(old)
      // A loop goes with the stage that decides on it.
      .filter(({ kind, owner }) => kind === "group" || byUid.has(owner.uid))
      .find(({ kind, owner }) => !around.some((frame) => frame.kind === kind && frame.owner.uid === owner.uid));
    if (left) return `${stageName(stage)} is no longer in ${describeFrame(left)}.`;
    const [was, is] = [routesTo(before, old), routesTo(after, stage)];
    if ([...was.keys()].sort().join() === [...is.keys()].sort().join()) return [];
    return `${stageName(stage)} now runs ${is.size > 0 ? `only on ${[...is.values()].join(", ")}` : "on every route"}.`;
  });
}

/** By uid, the routes to which a stage is held, as `stage.route`. Empty for one that runs on all of them. */
export function routesTo(app: AppDefinition, stage: Stage): Map<string, string> {
  return new Map(
    [...branchOf(app, stage)].flatMap(([router, ids]) => {
      const own = routesOf(router).filter(({ id }) => ids.has(id));
      return own.length < routesOf(router).length ? own.map(({ uid, id }) => [uid, `${router.id}.${id}`] as const) : [];
    }),
  );
}
