import type { AppDefinition } from "../../../shared/app/definition.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { callbacksFor } from "../../../shared/app/stage-scope.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { variablesReadBy } from "../../../shared/app/variable-reads.ts";
import { scriptOf } from "../../../shared/kinds/registry.ts";
import type { Scope } from "../../../shared/language/values.ts";
import { pickVariables, readsAny, type Variables } from "../../../shared/variables.ts";
import type { FlowValues, PortValue, RoundResult } from "../stages/context.ts";
import { asWired, type WiredPort } from "../stages/ports.ts";
import { factsOf, itemScope, stageScope } from "../stages/scope.ts";
import type { StageRun } from "../stages/stage-run.ts";
import { callbackAddress } from "../wait-ends.ts";
import type { Iteration } from "./iteration.ts";

const PREVIOUS = "previous";

/** For each stage whose nearest loop around an iteration is past its first round, the round before. */
function lastRounds(iteration: Iteration): [source: Stage, round: Iteration][] {
  return iteration.chain.flatMap(({ frame, previous }) => {
    if (!frame || !previous) return [];
    const loopOf = (source: Stage): unknown =>
      iteration.chain.find((each) => each.frame?.kind === "loop" && each.frame.stages.has(source))?.frame;
    return [...frame.stages].flatMap((source): [Stage, Iteration][] =>
      loopOf(source) === frame ? [[source, previous]] : [],
    );
  });
}

/** The outputs of the last round that a stage names. They are loaded with its ports. */
export function wirePrevious(iteration: Iteration, stage: Stage): WiredPort[] {
  if (!iteration.frame) return [];
  const paths = pathsNamedBy(stage).filter(([head]) => head === PREVIOUS);
  const isInCode = scriptOf(stage)?.script_code.includes(PREVIOUS);
  if (paths.length === 0 && !isInCode) return [];
  return lastRounds(iteration).flatMap(([source, round]) =>
    outputsOf(iteration.definition, source, round.frame).flatMap((def) => {
      const isNamed = paths.some(([, owner = source.id, id = def.id]) => owner === source.id && id === def.id);
      const artifact = isNamed || isInCode ? round.output(source.id, def.id) : undefined;
      return artifact ? asWired(`${PREVIOUS}.${source.id}.${def.id}`, def, artifact) : [];
    }),
  );
}

/** What a stage is told of these variables. */
export function variablesFor(definition: AppDefinition, stage: Stage, all: Variables | null): Pick<FlowValues, "vars"> {
  const reads = all && variablesReadBy(definition, stage);
  return reads && readsAny(reads) ? { vars: pickVariables(all, reads) } : {};
}

/** A field or a port of the same id hides a name, even where it has no value. */
function withoutHidden({ input_schema }: AppDefinition, stage: Stage, flow: FlowValues): Partial<FlowValues> {
  const isHidden = (name: string): boolean => [...input_schema, ...stage.artifact_inputs].some(({ id }) => id === name);
  return Object.fromEntries(Object.entries(flow).filter(([name]) => !isHidden(name)));
}

interface Names {
  /** Without those of the last round, and with the item in place of a group's list. */
  ports: Record<string, PortValue>;
  flow: FlowValues;
  scopeWith(ports: Record<string, PortValue>): Scope;
}

/** What the stage of `stageRun` sees in an iteration, given all that was wired for it. */
export async function namesOf(
  stageRun: StageRun,
  iteration: Iteration,
  opened: Record<string, PortValue>,
): Promise<Names> {
  const { run, stage, definition, owner, row } = stageRun;
  const { origin } = owner.parts;
  const entries = Object.entries(opened);
  const within = (prefix: string): Record<string, PortValue> =>
    Object.fromEntries(
      entries.flatMap(([id, port]) => (id.startsWith(prefix) ? [[id.slice(prefix.length), port]] : [])),
    );
  const previous = lastRounds(iteration).map(([{ id }, round]): [string, RoundResult] => [
    id,
    { facts: factsOf(round.record.stage(round.pathOf(id))), outputs: within(`${PREVIOUS}.${id}.`) },
  ]);
  const waits = run.callback_secret ? callbacksFor(definition, stage) : [];
  const flow: FlowValues = {
    run: { id: run.id, url: `${origin}/runs/${run.id}` },
    callbacks: Object.fromEntries(
      waits.map(({ id }) => [id, callbackAddress(origin, run, definition, iteration.pathOf(id))]),
    ),
    ...variablesFor(definition, stage, run.vars),
    round: iteration.chain.find(({ frame }) => frame?.kind === "loop")?.number,
    previous: previous.length > 0 ? Object.fromEntries(previous) : undefined,
    item: await iteration.item?.read(),
  };
  const ports = Object.fromEntries(entries.filter(([id]) => !id.startsWith(`${PREVIOUS}.`)));
  const over = stage.for_each?.over ?? "";
  // In an `until`, the stage's own output of that name is meant.
  const item = Object.hasOwn(ports, over) ? undefined : await iteration.groupStartedBy(stage)?.item?.read();
  return {
    ports: item ? { ...ports, [over]: item } : ports,
    flow,
    scopeWith(given): Scope {
      const scope = stageScope(
        run.input,
        given,
        iteration.rows(),
        row.started_at,
        withoutHidden(definition, stage, flow),
      );
      return item ? itemScope(scope, over, item) : scope;
    },
  };
}
