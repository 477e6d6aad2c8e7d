import type { AppDefinition } from "./definition.ts";
import { graphOf } from "./graph.ts";
import { lineageOf, passedPorts } from "./port-types.ts";
import { FORM, type Port, parseFrom, type Stage, soleSource } from "./stage.ts";
import { pathsNamedBy, rewriteStageReferences } from "./stage-texts.ts";

/** Reads `stages.S.ARTIFACT.…` or `input.FIELD.…` as a port's `from` and the rest of the path. */
export function sourceNamedBy(path: readonly string[]): { from: string; rest: string[] } | undefined {
  const [owner, output, ...rest] = path[0] === "stages" ? path.slice(1) : path;
  const isSource = path[0] === FORM || (path[0] === "stages" && owner !== FORM);
  return isSource && output !== undefined ? { from: `${owner}.${output}`, rest } : undefined;
}

/** The port through which a stage gets `from`. Of several, the one that has passed the most reviews. */
export function portCarrying(definition: AppDefinition, ports: readonly Port[], from: string): Port | undefined {
  return ports
    .map((port) => ({ port, reviews: lineageOf(definition, port.from).trail.indexOf(from) }))
    .filter(({ reviews }) => reviews >= 0)
    .sort((a, b) => b.reviews - a.reviews)[0]?.port;
}

/** Where a stage should take `from`: at the last review of it that lies upstream, or else at its source. */
export function reviewedCopyOf(definition: AppDefinition, stage: Stage, from: string): string {
  const copies = [...graphOf(definition).upstreamOf(stage)].flatMap((review) =>
    passedPorts(review).map((port) => ({ ...port, from: `${review.id}.${port.id}` })),
  );
  return soleSource(portCarrying(definition, copies, from) ?? { from }) ?? from;
}

/**
 * Rewrites each `stages.S.ARTIFACT`, and each `input.FIELD` of a file, to the id of the port that carries it. A run
 * has values only for ports, so a draft passes through here before it is saved or tried.
 */
export function resolveArtifactReferences(definition: AppDefinition): AppDefinition {
  const stages = definition.stages.map((stage) => {
    const resolve = (path: string[], key: string): string[] | undefined => {
      const source = sourceNamedBy(path);
      const own = source && key === "repeat" ? ownOutputAt(stage, source.from) : undefined;
      if (source && own) return [own, ...source.rest];
      const port = source && portCarrying(definition, stage.artifact_inputs, source.from);
      return port && !isShadowed(definition, port) ? [port.id, ...source.rest] : undefined;
    };
    return pathsNamedBy(stage).some((path) => resolve(path, "repeat")) ? rewriteStageReferences(stage, resolve) : stage;
  });
  return stages.every((stage, index) => stage === definition.stages[index]) ? definition : { ...definition, stages };
}

/** The id of the stage's own output that `from` names, as the `until` of its loop may. */
export function ownOutputAt(stage: Stage, from: string): string | undefined {
  return [...passedPorts(stage), ...stage.artifact_defs].find(({ id }) => from === `${stage.id}.${id}`)?.id;
}

/** A port may share a field's id only when it carries that field. */
export function isShadowed(definition: AppDefinition, { id, from }: Pick<Port, "id" | "from">): boolean {
  if (!definition.input_schema.some((field) => field.id === id)) return false;
  const first = parseFrom(lineageOf(definition, from).trail.at(-1) ?? "");
  return first.owner !== FORM || first.output !== id;
}
