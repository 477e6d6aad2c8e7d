import { appsRunBy, childAppOf, toolCallOf } from "../kinds/registry.ts";
import type { AppDefinition } from "./definition.ts";
import type { ShareFix } from "./problem.ts";
import { tablesReachedBy } from "./reach.ts";
import { type Stage, stageName } from "./stage.ts";
import { type Finding, warning } from "./validation/finding.ts";

/** Another App or a stored table that a stage names. A run reaches it with the rights of its runner. */
export type Use = { kind: "app"; id: string; version?: number } | { kind: "table"; id: string; writes: boolean };

export const GAP_CODES = ["app_not_shared", "table_not_shared", "not_shared_with_you"] as const;

/** Something that some of an App's runners may not use, and that a stage needs, itself or through other Apps. */
export interface Gap {
  /** From `keyOfUse`, for what the stage itself names. */
  use: string;
  code: (typeof GAP_CODES)[number];
  /** It follows the name of the stage. */
  predicate: string;
  fix?: ShareFix;
}

function usesOf(definition: AppDefinition, stage: Stage): Use[] {
  const apps = appsRunBy(stage).filter(({ app_id }) => app_id.trim());
  // An agent that may not write is told so, and can go on.
  const mustWrite = toolCallOf(stage) !== undefined;
  return [
    ...apps.map(({ app_id, app_version }): Use => ({ kind: "app", id: app_id, version: app_version })),
    ...tablesReachedBy(definition, stage).map(
      ({ id, writes }): Use => ({ kind: "table", id, writes: writes && mustWrite }),
    ),
  ];
}

export function usesOfApp(definition: AppDefinition): Use[] {
  const uses = definition.stages.flatMap((stage) => usesOf(definition, stage));
  return [...new Map(uses.map((use) => [keyOfUse(use), use])).values()];
}

export function keyOfUse(use: Use): string {
  return `${use.id} ${use.kind === "app" ? use.version : use.writes}`;
}

export function gapFindings(definition: AppDefinition, stage: Stage, gaps: readonly Gap[]): Finding[] {
  return usesOf(definition, stage).flatMap((use) => {
    const places = {
      app: childAppOf(stage) ? ["app_id"] : ["apps"],
      table: toolCallOf(stage) ? ["arguments", "table"] : ["tables"],
    };
    return gaps
      .filter((gap) => gap.use === keyOfUse(use))
      .map(({ code, predicate, fix }) =>
        warning(code, places[use.kind], `${stageName(stage)} ${predicate}`, fix && { fix }),
      );
  });
}
