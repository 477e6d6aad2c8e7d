import { kindOf, routesOf } from "../kinds/registry.ts";
import { memoize } from "../memoize.ts";
import type { AppDefinition } from "./definition.ts";
import { frameOf, groupsBetween } from "./frames.ts";
import { graphOf } from "./graph.ts";
import { type Port, parseAfter, parseFrom, type Stage, sourcesOf } from "./stage.ts";

/** For each routing stage that has a say, the routes on which something can happen. An empty set means never. */
export type Branch = ReadonlyMap<Stage, ReadonlySet<string>>;

const ALWAYS: Branch = new Map();

const branchesIn = memoize((definition: AppDefinition): ReadonlyMap<Stage, Branch> => {
  const known = new Map<Stage, Branch>();
  if (definition.stages.every((stage) => routesOf(stage).length === 0)) return known;
  for (const stage of graphOf(definition).order) {
    const needs = needsOf(definition, stage, (source) => known.get(source) ?? ALWAYS);
    known.set(stage, needs.map(({ branch }) => branch).reduce(both, ALWAYS));
  }
  return known;
});

/** The routes on which a stage can run. */
export function branchOf(definition: AppDefinition, stage: Stage): Branch {
  return branchesIn(definition).get(stage) ?? ALWAYS;
}

/** What a stage cannot do without, and the routes on which it gets each. */
export function needsOf(
  definition: AppDefinition,
  stage: Stage,
  branchAt: (source: Stage) => Branch = (source) => branchOf(definition, source),
): { port?: Port; branch: Branch }[] {
  const { byId } = graphOf(definition);
  const seen = (id: string): Branch => {
    const source = byId.get(id);
    if (!source) return ALWAYS;
    // What a group gathers is there whichever routes its items took.
    const isChosenOnce = (router: Stage): boolean =>
      groupsBetween(definition, router, frameOf(definition, stage)).length === 0;
    return new Map([...branchAt(source)].filter(([router]) => isChosenOnce(router)));
  };
  const reaching = (port: Port): Branch => either(sourcesOf(port).map((from) => seen(parseFrom(from).owner)));
  const required = stage.artifact_inputs.filter(({ optional }) => !optional);
  const ports = kindOf(stage).passesPorts
    ? required.slice(0, 1).map(() => ({ branch: either(stage.artifact_inputs.map(reaching)) }))
    : required.map((port) => ({ port, branch: reaching(port) }));
  const awaited = (stage.after ?? []).map(parseAfter).map(({ stage: id, route }): Branch => {
    const router = byId.get(id);
    return router && route ? both(seen(id), new Map([[router, new Set([route])]])) : seen(id);
  });
  const chosen = [...routesAwaited(definition, stage, branchAt)].map(([router, { routes, through }]) => ({
    branch: new Map([
      [router, new Set([...routes, ...through.flatMap((other) => [...(branchAt(other).get(router) ?? [])])])],
    ]),
  }));
  return [...ports, ...(awaited.length > 0 ? [{ branch: either(awaited) }] : []), ...chosen];
}

/**
 * By routing stage, the routes that a stage's `after` names. It runs on any of them, and also `through` a stage that it
 * waits for and that lies on another route, since that is how two routes are drawn to meet.
 */
export function routesAwaited(
  definition: AppDefinition,
  { after = [] }: Stage,
  branchAt: (source: Stage) => Branch = (source) => branchOf(definition, source),
): Map<Stage, { routes: string[]; through: Stage[] }> {
  const { byId } = graphOf(definition);
  const entries = after.map(parseAfter);
  const others = entries.flatMap(({ stage, route }) => (route ? [] : (byId.get(stage) ?? [])));
  const routers = new Set(entries.flatMap(({ stage, route }) => (route ? (byId.get(stage) ?? []) : [])));
  return new Map(
    [...routers].map((router) => {
      const routes = entries.flatMap(({ stage, route }) => (stage === router.id ? (route ?? []) : []));
      const through = others.filter((other) => {
        const own = branchAt(other).get(router);
        return own !== undefined && !routes.some((route) => own.has(route));
      });
      return [router, { routes, through }];
    }),
  );
}

/** The routing stage that rules out having both. */
export function dividedBy(a: Branch, b: Branch): Stage | undefined {
  return [...a].find(([router, routes]) => {
    const others = b.get(router);
    return (
      routes.size > 0 && others !== undefined && others.size > 0 && ![...routes].some((route) => others.has(route))
    );
  })?.[0];
}

function both(a: Branch, b: Branch): Branch {
  const met = [...b].map(
    ([router, routes]) => [router, new Set([...routes].filter((route) => a.get(router)?.has(route) ?? true))] as const,
  );
  return met.length === 0 ? a : new Map([...a, ...met]);
}

function either([first = ALWAYS, ...others]: Branch[]): Branch {
  const shared = [...first].filter(([router]) => others.every((other) => other.has(router)));
  return new Map(
    shared.map(([router, routes]) => [
      router,
      new Set([...routes, ...others.flatMap((other) => [...(other.get(router) ?? [])])]),
    ]),
  );
}

/** The entries of a stage's `after` that name a route which is not there. They stay until the author has decided. */
export function lostRoutesOf(definition: AppDefinition, { after = [] }: Stage): string[] {
  return after.filter((entry) => {
    const { stage, route } = parseAfter(entry);
    return route && !routesOf(graphOf(definition).byId.get(stage)).some(({ id }) => id === route);
  });
}
