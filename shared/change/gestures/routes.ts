import { lostRoutesOf } from "../../app/branches.ts";
import { conditionInWords } from "../../app/condition-words.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, followName } from "../../app/ids.ts";
import { parseAfter, type Route, type Stage } from "../../app/stage.ts";
import { modelCallOf, routesOf } from "../../kinds/registry.ts";
import { LIMITS } from "../../limits.ts";
import { isSaved } from "../rename.ts";
import { type Gesture, mapShared, updateByUid, updateStage, withRoutes } from "../update.ts";
import { withIds } from "../with-ids.ts";
import { withAfter } from "./disconnect.ts";
import { freeName } from "./stages.ts";

/** The last route, if it is taken when no condition holds. */
export function otherwiseOf(stage: Stage): Route | undefined {
  const last = routesOf(stage).at(-1);
  return modelCallOf(stage) || last?.when?.trim() ? undefined : last;
}

/** A new route goes before the one for otherwise, which would leave it nothing. */
export function addRoute(stageUid: string, uid: string, isOtherwise = false): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) =>
      withRoutes(stage, (routes) => {
        if (routes.length >= LIMITS.routesInAStage) return routes;
        const name = freeName(isOtherwise ? "Otherwise" : `Route ${routes.length + 1}`, routes);
        // With the id of a removed route, it would take over the stages that were on that.
        const named = definition.stages.flatMap(({ after = [] }) => after.map(parseAfter));
        const taken = named.flatMap((entry) => (entry.stage === stage.id && entry.route) || []);
        const route = { uid, id: deriveId(name, [...routes.map(({ id }) => id), ...taken]), name };
        if (isOtherwise || modelCallOf(stage)) return [...routes, route];
        const otherwise = otherwiseOf(stage);
        return routes.toSpliced(otherwise && otherwise.when === undefined ? -1 : routes.length, 0, {
          ...route,
          when: "",
        });
      }),
    );
}

export function updateRoute(stageUid: string, uid: string, changes: Partial<Route>): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) =>
      withRoutes(stage, (routes) => updateByUid(routes, uid, (route) => ({ ...route, ...changes }))),
    );
}

/** Gives a route a name. Its id follows, unless the author chose one or the version `saved` has it. */
export function nameRoute(stageUid: string, uid: string, name: string, saved?: AppDefinition): Gesture {
  return (definition) => {
    const routes = routesOf(graphOf(definition).byUid.get(stageUid));
    const route = routes.find((candidate) => candidate.uid === uid);
    if (!route) return definition;
    const named = updateRoute(stageUid, uid, { name })(definition);
    return isSaved(saved, route)
      ? named
      : renameRoute(
          uid,
          followName(
            route,
            name,
            routes.map(({ id }) => id),
          ),
        )(named);
  };
}

/** The caller sees to it that the new id is valid and free. */
export function renameRoute(uid: string, id: string): Gesture {
  return (definition) => withIds(definition, new Map([[uid, id]]));
}

/** A stage as it last was under each way of choosing. An App holds only the settings of one. */
export type EarlierChoosing = Partial<Record<"conditions" | "model", Stage>>;

/** What `earlier` had comes back. A route that its author has not described is described by its condition, in words. */
export function chooseRoutesBy(
  stageUid: string,
  chooser: keyof EarlierChoosing,
  earlier: EarlierChoosing = {},
): Gesture {
  const routeIn = (stage: Stage | undefined, uid: string): Route | undefined =>
    routesOf(stage).find((route) => route.uid === uid);
  const inWords = (when = ""): string => conditionInWords(when).replaceAll("{{", "\\{{");
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      if (!("routes" in stage) || (stage.goal !== undefined) === (chooser === "model")) return stage;
      if (chooser === "model") {
        const routes = stage.routes.map(({ when, ...route }) => {
          const had = routeIn(earlier.model, route.uid)?.description;
          const description =
            had && had !== inWords(routeIn(earlier.conditions, route.uid)?.when) ? had : inWords(when);
          return { ...(description && { description }), ...route };
        });
        const settings = Object.entries(earlier.model ?? {}).filter(([key]) => MODEL_KEYS.includes(key));
        return { ...stage, goal: "", ...Object.fromEntries(settings), routes };
      }
      const routes = stage.routes.map(({ description: _description, ...route }, index, all) => {
        const when = routeIn(earlier.conditions, route.uid)?.when ?? (index < all.length - 1 ? "" : undefined);
        return { ...(when !== undefined && { when }), ...route };
      });
      const rest = { ...stage, routes };
      for (const key of MODEL_KEYS) Reflect.deleteProperty(rest, key);
      return rest;
    });
}

const MODEL_KEYS = ["goal", "provider", "model", "fallback", "temperature", "max_cost_usd"];

/** With no `beforeUid`, it goes last. */
export function moveRoute(stageUid: string, routeUid: string, beforeUid?: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) =>
      withRoutes(stage, (routes) => {
        const others = routes.filter(({ uid }) => uid !== routeUid);
        const index = others.findIndex(({ uid }) => uid === beforeUid);
        return others.toSpliced(index < 0 ? others.length : index, 0, ...routes.filter(({ uid }) => uid === routeUid));
      }),
    );
}

/** A stage that is on no other of its routes keeps naming it, which is an error. Otherwise it would run every time. */
export function removeRoute(stageUid: string, routeUid: string): Gesture {
  return (definition) => {
    const router = graphOf(definition).byUid.get(stageUid);
    const entry = `${router?.id}.${routesOf(router).find(({ uid }) => uid === routeUid)?.id}`;
    const exits = routesOf(router).map(({ id }) => `${router?.id}.${id}`);
    const stages = mapShared(definition.stages, (stage) => {
      if (stage === router) return withRoutes(stage, (routes) => routes.filter(({ uid }) => uid !== routeUid));
      const others = stage.after?.filter((other) => other !== entry) ?? [];
      return stage.after?.includes(entry) && others.some((other) => exits.includes(other))
        ? withAfter(stage, others)
        : stage;
    });
    return { ...definition, stages };
  };
}

export function leaveLostRoutes(stageUid: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      const lost = lostRoutesOf(definition, stage);
      return withAfter(
        stage,
        stage.after?.filter((entry) => !lost.includes(entry)),
      );
    });
}
