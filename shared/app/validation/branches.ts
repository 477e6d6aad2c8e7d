import { kindOf, modelCallOf, routesOf } from "../../kinds/registry.ts";
import { codeGoesBy } from "../../kinds/script/written-script.ts";
import { rewriteCondition } from "../../language/condition.ts";
import { possibleOutcomes } from "../../language/outcomes.ts";
import { memoize } from "../../memoize.ts";
import { branchOf, dividedBy, needsOf } from "../branches.ts";
import type { DataType } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { fit } from "../fit.ts";
import { frameOf, groupsBetween } from "../frames.ts";
import { graphOf } from "../graph.ts";
import { clashOf } from "../merged-type.ts";
import { mayTimeOut } from "../plain-wiring.ts";
import { typeReaching } from "../port-types.ts";
import type { Fix } from "../problem.ts";
import { FORM, type Port, parseAfter, parseFrom, type Stage, soleSource, sourcesOf, stageName } from "../stage.ts";
import { error, type Finding, warning } from "./finding.ts";

/** A route or a stage that no run can reach would be passed over with no word. */
export function* branchFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  yield* routeFindings(definition, stage);
  yield* unreachableFindings(definition, stage);
}

function* routeFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  const routes = routesOf(stage);
  if (routes.length === 0) return;
  const awaited = graphOf(definition)
    .dependentsOf(stage)
    .flatMap(({ after = [] }) => after.map(parseAfter));
  if (!stage.repeat && !awaited.some((entry) => entry.route && entry.stage === stage.id))
    yield warning(
      "loose_route",
      ["routes"],
      `No stage is on a route of ${stageName(stage)}. Drag an edge from one of its exits.`,
    );
  const conditions = routes.map(({ when = "" }) => when.trim());
  // A route with no condition that is not the last has its own error.
  if (modelCallOf(stage) || conditions.slice(0, -1).includes("")) return;
  const outcomes = possibleOutcomes(conditions);
  for (const [index, route] of routes.entries()) {
    const own = outcomes?.filter((holds) => holds[index]);
    const twin = conditions.indexOf(conditions[index] ?? "");
    if (twin === index && (!own || own.some((holds) => holds.indexOf(true) === index))) continue;
    const ahead = routes[twin < index ? twin : Math.min(...(own ?? []).map((holds) => holds.indexOf(true)))];
    // It may go first only if it then leaves the other something.
    const isNarrower =
      ahead && outcomes?.some((holds) => holds[routes.indexOf(ahead)] && !holds[index]) && route.when?.trim();
    const ids = { stage: stage.uid, route: route.uid };
    const fix: Fix = isNarrower ? { kind: "move_route", ...ids, before: ahead.uid } : { kind: "remove_route", ...ids };
    const cause = ahead ? `${stageName(ahead)} comes first, and is taken instead` : "its condition can never hold";
    const message = `Nothing can reach the route ${stageName(route)} of ${stageName(stage)}: ${cause}.`;
    yield error("unreachable_route", ["routes", index, "when"], message, { fix });
  }
}

/** So many pairs of conditions are weighed for one stage. */
const MOST_PAIRS = 50;

function* unreachableFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  const name = stageName(stage);
  const isNever = (each: Stage): boolean => [...branchOf(definition, each).values()].some(({ size }) => size === 0);
  if (isNever(stage) && !graphOf(definition).dependenciesOf(stage).some(isNever)) {
    for (const [a, b] of pairsIn(needsOf(definition, stage))) {
      const router = dividedBy(a.branch, b.branch);
      if (!router) continue;
      const [first = "what it waits for", second = "what it waits for"] = [a.port, b.port].map(
        (port) => port && `\`${port.id}\``,
      );
      const message = `${name} can never run: ${first} and ${second} are on different routes of ${stageName(router)}.`;
      return yield error("unreachable_stage", ["artifact_inputs"], message, {
        fix: meeting(definition, stage, a.port, b.port),
      });
    }
    return yield error(
      "unreachable_stage",
      ["artifact_inputs"],
      `${name} can never run: no route has all that it needs.`,
    );
  }
  const needs = kindOf(stage).passesPorts ? [] : stage.artifact_inputs.filter(({ optional }) => !optional);
  const guarded = needs.flatMap((port) =>
    [...conditionsBehind(definition, stage, port)].map((condition) => ({ port, condition })),
  );
  let weighed = 0;
  for (const [a, b] of pairsIn(guarded)) {
    if (++weighed > MOST_PAIRS) return;
    if (a.port === b.port || a.condition === b.condition) continue;
    const outcomes = possibleOutcomes([a.condition, b.condition]) ?? [];
    // A condition that never holds has turned its stage off on purpose.
    const holdsAlone = (side: number): boolean => outcomes.some((holds) => holds[side]);
    if (!holdsAlone(0) || !holdsAlone(1) || outcomes.some(([first, second]) => first && second)) continue;
    const message = `${name} can never run: it needs both \`${a.port.id}\` and \`${b.port.id}\`, and the conditions of their stages never hold together.`;
    return yield error("unreachable_stage", ["artifact_inputs"], message, {
      fix: meeting(definition, stage, a.port, b.port),
    });
  }
}

function* pairsIn<T>(list: readonly T[]): Iterable<[T, T]> {
  for (const [index, second] of list.entries()) for (const first of list.slice(0, index)) yield [first, second];
}

/** One port for both where they carry the same kind of thing, and otherwise whichever is there. */
function meeting(definition: AppDefinition, stage: Stage, a: Port | undefined, b: Port | undefined): Fix | undefined {
  if (!a || !b) return undefined;
  const [first, second] = [typeReaching(definition, a), typeReaching(definition, b)];
  return first && second && !clashOf(first, second) && !codeGoesBy(definition, stage, "artifacts", b.id)
    ? { kind: "merge_ports", stage: stage.uid, port: a.uid, other: b.uid }
    : { kind: "make_ports_optional", stage: stage.uid, ports: [a.uid, b.uid] };
}

const conditionsIn = memoize((definition: AppDefinition) => {
  const known = new Map<Stage, ReadonlySet<string>>();
  if (!definition.stages.some(({ run_if }) => run_if?.trim())) return known;
  for (const stage of graphOf(definition).order) {
    // A review that is skipped passes its ports on.
    if (kindOf(stage).passesPorts) continue;
    const inherited = stage.artifact_inputs.flatMap((port) =>
      port.optional ? [] : [...conditionsAt(definition, stage, port, known)],
    );
    const own = stage.run_if?.trim() ? [bySource(definition, stage, stage.run_if)] : [];
    known.set(stage, new Set([...own, ...inherited].slice(0, MOST_PAIRS)));
  }
  return known;
});

/** The `run_if`s that must all have held for a port to have anything. */
function conditionsBehind(definition: AppDefinition, stage: Stage, port: Port): ReadonlySet<string> {
  return conditionsAt(definition, stage, port, conditionsIn(definition));
}

function conditionsAt(
  definition: AppDefinition,
  stage: Stage,
  port: Port,
  known: ReadonlyMap<Stage, ReadonlySet<string>>,
): ReadonlySet<string> {
  const source = graphOf(definition).byId.get(parseFrom(soleSource(port) ?? "").owner);
  const isBeside = source && frameOf(definition, source) === frameOf(definition, stage);
  return (isBeside && known.get(source)) || new Set();
}

/** A condition in names that mean the same in every stage. */
function bySource(definition: AppDefinition, stage: Stage, condition: string): string {
  return rewriteCondition(condition, ([head = "", ...rest]) => {
    const port = stage.artifact_inputs.find(({ id }) => id === head);
    if (port) return ["ports", sourcesOf(port).join(), ...rest];
    return graphOf(definition).fieldsById.has(head) ? [FORM, head, ...rest] : undefined;
  });
}

/** Checks that the sources of one port agree, and that each can be the one that is taken. */
export function* mergeFindings(definition: AppDefinition, stage: Stage, port: Port): Iterable<Finding> {
  const sources = sourcesOf(port).flatMap((from) => {
    const type = sourcesOf(port).length > 1 ? typeReaching(definition, port, from) : undefined;
    return type ? [{ from, type, maker: graphOf(definition).byId.get(parseFrom(from).owner) }] : [];
  });
  const subject = `\`${port.id}\` of ${stageName(stage)}`;
  const clashBetween = (a: DataType, b: DataType): ReturnType<typeof clashOf> =>
    port.format === "file" && a.multiple === b.multiple ? undefined : clashOf(a, b);
  // Not fitting the port weighs more than differing from all the other sources.
  const oddness = (type: DataType): number =>
    (fit(type, port).length > 0 ? sources.length : 0) +
    sources.filter((other) => clashBetween(type, other.type)).length;
  for (const [a, b] of pairsIn(sources)) {
    const clash = clashBetween(a.type, b.type);
    const { from } = clash && oddness(a.type) > oddness(b.type) ? a : b;
    const fix: Fix = { kind: "remove_source", stage: stage.uid, port: port.uid, from };
    const [group] = a.maker ? groupsBetween(definition, a.maker, frameOf(definition, stage)) : [];
    if (clash) {
      const [first, second] = clash.sides.map((side) => (clash.subject ? `${clash.subject} as ${side}` : side));
      const message = `${subject} merges different types: \`${a.from}\` gives ${first}, and \`${b.from}\` gives ${second}.`;
      return yield error("merge_mismatch", ["from"], message, { fix });
    }
    if (group && b.maker && group.stages.has(b.maker)) {
      const message = `${subject} would get only the items that reached \`${a.from}\`, and none of \`${b.from}\`. Merge them in a stage that each item goes through.`;
      const follows = graphOf(definition).upstreamOf(stage).has(group.last);
      return yield error("merge_outside_group", ["from"], message, {
        fix: follows
          ? { kind: "set_group", stage: group.owner.uid, through: stage.uid, name: stageName(stage) }
          : undefined,
      });
    }
    if (a.maker && isAlwaysThere(definition, a.maker)) {
      const message = `${subject} takes the first of its sources that has anything. \`${a.from}\` always has, so \`${b.from}\` is never used. To take both, give each a port.`;
      return yield warning("merge_unused", ["from"], message, { fix });
    }
  }
}

function isAlwaysThere(definition: AppDefinition, maker: Stage): boolean {
  return [maker, ...graphOf(definition).upstreamOf(maker)].every(
    (stage) =>
      !stage.run_if?.trim() &&
      stage.on_error !== "skip" &&
      !mayTimeOut(stage) &&
      routesOf(stage).length === 0 &&
      stage.artifact_inputs.flatMap(sourcesOf).every((from) => {
        const { owner, output } = parseFrom(from);
        const field = owner === FORM ? graphOf(definition).fieldsById.get(output) : undefined;
        return !field || (field.required && !field.show_if?.trim());
      }),
  );
}
