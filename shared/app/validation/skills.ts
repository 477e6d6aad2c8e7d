import { childAppOf } from "../../kinds/registry.ts";
import type { Capabilities } from "../capabilities.ts";
import { type ConnectRef, refersTo, spellOut } from "../connect-ref.ts";
import type { AppDefinition } from "../definition.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { type Stage, stageName } from "../stage.ts";
import { skillIdsOf, toolsOf } from "../stage-skills.ts";
import { error, type Finding, lacksSkill, type Segments, warning } from "./finding.ts";

/** A warning, as for a script language: the App may be on its way to a server that has the skill. */
export function* missingSkillFindings(
  ids: readonly string[] | undefined,
  at: Segments,
  { skills }: Capabilities,
): Iterable<Finding> {
  const installed = skills.filter(({ connect }) => !connect).map(({ id }) => id);
  for (const [index, id] of (ids ?? []).entries()) {
    if (installed.includes(id)) continue;
    const hint = didYouMean(nearestName(id, installed)) || ` It has: ${installed.join(", ") || "none"}.`;
    yield warning(
      "skill_not_installed",
      [...at, index],
      `This server has no skill \`${id}\`, so a stage that needs it will fail.${hint}`,
    );
  }
}

export function* stageSkillFindings(
  definition: AppDefinition,
  stage: Stage,
  capabilities: Capabilities,
): Iterable<Finding> {
  const { skills } = capabilities;
  yield* missingSkillFindings(stage.skills, ["skills"], capabilities);
  if (!stage.tools) return;
  const allowed = toolsOf(definition, { ...stage, tools: undefined }, skills).map(({ name }) => name);
  const hasEverySkill = skillIdsOf(definition, stage).every((id) => skills.some((skill) => skill.id === id));
  for (const [index, tool] of stage.tools.entries()) {
    if (allowed.includes(tool)) continue;
    const skill = skills.find(({ tools }) => tools.some(({ name }) => name === tool));
    if (skill) {
      yield lacksSkill(stageName(stage), stage.uid, skill, tool, ["tools", index]);
    } else if (hasEverySkill) {
      const hint = didYouMean(nearestName(tool, allowed));
      yield error(
        "unknown_tool",
        ["tools", index],
        `None of the skills of ${stageName(stage)} has a tool \`${tool}\`.${hint}`,
      );
    }
  }
}

/** A warning, since the App may be on its way to a server that has the provider. */
export function* unknownConnectFindings(
  refs: readonly ConnectRef[] | undefined,
  at: Segments,
  { skills }: Capabilities,
): Iterable<Finding> {
  const connects = skills.flatMap(({ connect }) => connect ?? []);
  for (const [index, ref] of (refs ?? []).entries()) {
    if (connects.some((connect) => refersTo(ref, connect))) continue;
    const { type, id } = spellOut(ref);
    const known = new Set(
      connects.flatMap(({ provider, category }) => (type === "category" ? category : provider) ?? []),
    );
    const hint = didYouMean(nearestName(id, known)) || ` It has: ${[...known].join(", ") || "none"}.`;
    const what = type === "category" ? "category of connects" : "connect";
    yield warning("unknown_connect", [...at, index], `This server has no ${what} \`${id}\`.${hint}`);
  }
}

/** An error, because its author would believe that writes are guarded. */
export function* approvalFindings(stage: Stage): Iterable<Finding> {
  if (!stage.approve_writes || !childAppOf(stage)) return;
  yield error(
    "approval_not_inherited",
    ["approve_writes"],
    `${stageName(stage)} calls no tool itself. Set \`approve_writes\` on the stages of the App that it runs.`,
  );
}
