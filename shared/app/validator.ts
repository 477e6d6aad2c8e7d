import { kindOf, scriptOf } from "../kinds/registry.ts";
import { scriptFindings } from "../kinds/script/code-rules.ts";
import type { Capabilities } from "./capabilities.ts";
import type { AppDefinition } from "./definition.ts";
import { passedPorts, portType } from "./port-types.ts";
import type { Problem } from "./problem.ts";
import { retouchedStages } from "./retouch.ts";
import { type Stage, soleSource, stageName } from "./stage.ts";
import { toolsOf } from "./stage-skills.ts";
import { branchFindings } from "./validation/branches.ts";
import { exampleProblems } from "./validation/examples.ts";
import { fieldProblems } from "./validation/fields.ts";
import { error, type Finding, locate, warning } from "./validation/finding.ts";
import { afterFindings, forEachFindings, looseReviewFindings, newRowsFindings } from "./validation/flow.ts";
import { frameFindings } from "./validation/frames.ts";
import { cycleProblems, identityProblems } from "./validation/identity.ts";
import { declaredTypeFindings, portFindings, retypeFix } from "./validation/ports.ts";
import { referenceFindings } from "./validation/references.ts";
import {
  approvalFindings,
  missingSkillFindings,
  stageSkillFindings,
  unknownConnectFindings,
} from "./validation/skills.ts";
import { variableFindings } from "./validation/variables.ts";

/** Checks are lazy, so this also bounds the work that one absurd stage can cause. */
const MOST_PROBLEMS_IN_A_STAGE = 100;

/** Those about stored tables and gaps in sharing, which the editor fetches only for an App that uses a table or another App. */
export type TableRules = (definition: AppDefinition, stage: Stage, capabilities?: Capabilities) => Iterable<Finding>;

/** `validate` for a draft that is being edited. After a keystroke, it checks again only what the text can bear on. */
export function createValidator(
  capabilities?: Capabilities,
  tableRules?: TableRules,
): (definition: AppDefinition) => Problem[] {
  let last: { definition: AppDefinition; ofGraph: Problem[]; ofStages: Problem[][] } | undefined;
  return (definition) => {
    const known = last && retouchedStages(last.definition, definition) ? last : undefined;
    const reviews = reviewsBySource(definition);
    const ofGraph = known?.ofGraph ?? [...identityProblems(definition), ...cycleProblems(definition)];
    const ofStages = definition.stages.map((stage, index) => {
      const found = known?.definition.stages[index] === stage ? known.ofStages[index] : undefined;
      // Whether a fix can be offered may depend on the text of the stage that it would change.
      if (found && !found.some(({ fix, code }) => fix || MAY_ADD_COLUMN.includes(code))) return found;
      const findings = take(
        stageFindings(definition, stage, reviews, capabilities, tableRules),
        MOST_PROBLEMS_IN_A_STAGE,
      );
      return locate(findings, ["stages", index], { stage: stage.uid });
    });
    last = { definition, ofGraph, ofStages };
    const problems = [
      ...locate(appFindings(definition, capabilities), [], {}),
      ...ofGraph,
      ...fieldProblems(definition),
      ...ofStages.flat(),
      ...exampleProblems(definition, capabilities?.variables),
    ];
    return [...problems.filter(isError), ...problems.filter((problem) => !isError(problem))];
  };
}

const MAY_ADD_COLUMN = ["missing_column", "unknown_name"];

/** Errors that leave an App able to run, if not as its author meant. */
const LATENT = [
  "undeclared_in_script",
  "unmade_column",
  "unknown_option",
  "comparison_type",
  "unreachable_stage",
  "unknown_table",
  "table_misfit",
  "unknown_variable",
];

/** A version or an export may hold such an error, and must come back whole all the same, to be mended on the canvas. */
export function isLatent({ code }: Problem): boolean {
  return LATENT.includes(code);
}

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

function* appFindings(definition: AppDefinition, capabilities: Capabilities | undefined): Iterable<Finding> {
  const { name, icon, stages, resources } = definition;
  if (!name.trim()) yield error("missing_name", ["name"], "The App needs a name.");
  if (icon && !isOneEmoji(icon)) yield error("bad_icon", ["icon"], "The icon must be one emoji.");
  if (capabilities) yield* missingSkillFindings(resources?.skills, ["resources", "skills"], capabilities);
  if (capabilities) yield* unknownConnectFindings(resources?.connects, ["resources", "connects"], capabilities);
  if (stages.length === 0) {
    yield warning("no_stages", ["stages"], "The App has no stages yet, so a run produces no artifact.");
  } else if (stages.every((stage) => stage.artifact_defs.length + passedPorts(stage).length === 0)) {
    yield warning(
      "no_artifact",
      ["stages"],
      "No stage produces an artifact, so a run leaves nothing to read or download.",
    );
  }
}

function* stageFindings(
  definition: AppDefinition,
  stage: Stage,
  reviews: ReadonlyMap<string, Stage[]>,
  capabilities: Capabilities | undefined,
  tableRules: TableRules | undefined,
): Iterable<Finding> {
  const name = stageName(stage);
  const tools = toolsOf(definition, stage, capabilities?.skills ?? []);
  yield* kindOf(stage).validate(stage, {
    name,
    capabilities,
    tools,
    fields: definition.input_schema,
    typeOf: (port) => portType(definition, port),
    retypeFix: (port, column, type) => retypeFix(definition, port, column, type),
  });
  // Not among the rules of a kind, which every page loads: these need the languages' parsers.
  const script = scriptOf(stage);
  if (script) yield* scriptFindings(definition, script);
  if (tableRules) yield* tableRules(definition, stage, capabilities);
  yield* afterFindings(definition, stage);
  yield* looseReviewFindings(definition, stage);
  yield* forEachFindings(definition, stage);
  yield* newRowsFindings(definition, stage);
  yield* frameFindings(definition, stage);
  yield* branchFindings(definition, stage);
  yield* referenceFindings(definition, stage);
  if (capabilities?.variables) yield* variableFindings(definition, stage, capabilities.variables);
  for (const [index, artifact] of stage.artifact_defs.entries()) {
    for (const finding of declaredTypeFindings(`The artifact \`${artifact.id}\` of ${name}`, artifact)) {
      yield { ...finding, at: ["artifact_defs", index, ...finding.at], artifact: artifact.uid };
    }
  }
  yield* portFindings(definition, stage, reviews);
  yield* approvalFindings(stage);
  if (capabilities) yield* unknownConnectFindings(stage.connects, ["connects"], capabilities);
  if (capabilities) yield* stageSkillFindings(definition, stage, capabilities);
}

function reviewsBySource({ stages }: AppDefinition): Map<string, Stage[]> {
  const reviews = new Map<string, Stage[]>();
  for (const stage of stages) {
    for (const from of passedPorts(stage).flatMap((port) => soleSource(port) ?? []))
      reviews.set(from, [...(reviews.get(from) ?? []), stage]);
  }
  return reviews;
}

/** Stops early only once it has an error, so that a pile of warnings cannot hide one. */
function take(findings: Iterable<Finding>, most: number): Finding[] {
  const taken: Finding[] = [];
  for (const finding of findings) {
    taken.push(finding);
    if (taken.length >= most && finding.severity === "error") break;
  }
  return taken;
}

export function isOneEmoji(text: string): boolean {
  const [first, second] = new Intl.Segmenter().segment(text);
  return !second && /\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20e3/u.test(first?.segment ?? "");
}
