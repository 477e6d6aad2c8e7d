import { routesOf } from "../../kinds/registry.ts";
import type { Issue } from "../../result.ts";
import type { AppDefinition } from "../definition.ts";
import { graphOf } from "../graph.ts";
import { RESERVED_IDS } from "../ids.ts";
import type { Problem, ProblemPlace } from "../problem.ts";
import { stageName } from "../stage.ts";
import { error, type Finding, locate, repeatsIn, type Segments } from "./finding.ts";

/** What not even a draft may hold: a cycle, or an id or uid that repeats. */
export function structuralDamage(definition: AppDefinition): Issue[] {
  const duplicates = identityProblems(definition).filter(({ code }) => code !== "reserved_id");
  return [...duplicates, ...cycleProblems(definition)].map(({ path, message }) => ({ path, message }));
}

interface Namespace {
  members: readonly { id: string; uid: string }[];
  /** Completes "Two … have the id". */
  plural: string;
  prefix: Segments;
  placeOf(uid: string): ProblemPlace;
}

/** Ids and uids that repeat within a namespace, and ids that are reserved. */
export function identityProblems(definition: AppDefinition): Problem[] {
  return namespacesOf(definition).flatMap(({ members, plural, prefix, placeOf }) => {
    const repeatedIds = repeatsIn(members.map(({ id }) => id));
    const repeatedUids = repeatsIn(members.map(({ uid }) => uid));
    return members.flatMap(({ id, uid }, index) => {
      const findings: Finding[] = [];
      if (repeatedIds.has(index)) {
        findings.push(
          error("duplicate_id", ["id"], `Two ${plural} have the id \`${id}\`. Rename one of the duplicates.`),
        );
      }
      if (repeatedUids.has(index))
        findings.push(error("duplicate_uid", ["uid"], `Two ${plural} have the uid \`${uid}\`.`));
      if (RESERVED_IDS.includes(id)) {
        findings.push(error("reserved_id", ["id"], `The id \`${id}\` is reserved for templates. Choose another.`));
      }
      return locate(findings, [...prefix, index], placeOf(uid));
    });
  });
}

export function cycleProblems(definition: AppDefinition): Problem[] {
  return graphOf(definition).cycles.flatMap(([first, ...rest]) => {
    if (!first) return [];
    const circle = [first, ...rest, first].map(({ id }) => `\`${id}\``).join(" → ");
    const message =
      rest.length > 0
        ? `These stages wait for each other in a cycle: ${circle}. Remove one of the edges between them. To go back, use \`repeat\`.`
        : `${stageName(first)} waits for itself, which is a cycle: ${circle}. Remove that edge.`;
    return locate([error("cycle", [], message)], ["stages", definition.stages.indexOf(first)], { stage: first.uid });
  });
}

function namespacesOf({ input_schema, stages, examples }: AppDefinition): Namespace[] {
  return [
    { members: input_schema, plural: "fields", prefix: ["input_schema"], placeOf: (field) => ({ field }) },
    { members: stages, plural: "stages", prefix: ["stages"], placeOf: (stage) => ({ stage }) },
    { members: examples, plural: "examples", prefix: ["examples"], placeOf: (example) => ({ example }) },
    ...stages.flatMap((stage, index): Namespace[] => [
      {
        members: stage.artifact_inputs,
        plural: `ports of ${stageName(stage)}`,
        prefix: ["stages", index, "artifact_inputs"],
        placeOf: (port) => ({ stage: stage.uid, port }),
      },
      {
        members: stage.artifact_defs,
        plural: `artifacts of ${stageName(stage)}`,
        prefix: ["stages", index, "artifact_defs"],
        placeOf: (artifact) => ({ stage: stage.uid, artifact }),
      },
      {
        members: routesOf(stage),
        plural: `routes of ${stageName(stage)}`,
        prefix: ["stages", index, "routes"],
        placeOf: () => ({ stage: stage.uid }),
      },
    ]),
  ];
}
