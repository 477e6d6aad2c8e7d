import { conditionInWords } from "../../app/condition-words.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, followName } from "../../app/ids.ts";
import type { Route, Stage } from "../../app/stage.ts";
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
        const route = {
          uid,
          id: deriveId(
            name,
            routes.map(({ id }) => id),
          ),
          name,
        };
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

/** A model is told the conditions that the routes had, in words. */
export function chooseRoutesBy(stageUid: string, chooser: "conditions" | "model"): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      if (!("routes" in stage) || (stage.goal !== undefined) === (chooser === "model")) return stage;
      if (chooser === "model") {
        const routes = stage.routes.map(({ when, ...route }) =>
          when?.trim() ? { description: conditionInWords(when).replaceAll("{{", "\\{{"), ...route } : route,
        );
        return { ...stage, goal: "", routes };
      }
      const {
        goal: _goal,
        provider: _provider,
        model: _model,
        fallback: _fallback,
        temperature: _temperature,
        max_cost_usd: _cost,
        ...rest
      } = stage;
      const routes = stage.routes.map(({ description: _description, ...route }, index, all) =>
        index < all.length - 1 ? { when: "", ...route } : route,
      );
      return { ...rest, routes };
    });
}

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

/** The edges from its exit go with it. */
export function removeRoute(stageUid: string, routeUid: string): Gesture {
  return (definition) => {
    const router = graphOf(definition).byUid.get(stageUid);
    const entry = `${router?.id}.${routesOf(router).find(({ uid }) => uid === routeUid)?.id}`;
    const stages = mapShared(definition.stages, (stage) => {
      if (stage === router) return withRoutes(stage, (routes) => routes.filter(({ uid }) => uid !== routeUid));
      return stage.after?.includes(entry)
        ? withAfter(
            stage,
            stage.after.filter((other) => other !== entry),
          )
        : stage;
    });
    return { ...definition, stages };
  };
}
