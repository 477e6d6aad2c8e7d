import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { callableSkills, tablesReachedBy } from "../../../../shared/app/reach.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { connectsOf } from "../../../../shared/app/stage-skills.ts";
import type { Need } from "../../../../shared/connects/readiness.ts";
import { startsRuns } from "../../../../shared/kinds/registry.ts";
import type { RunError } from "../../../../shared/run/run-error.ts";
import { TRIGGERS, type Trigger } from "../../../../shared/run/trigger.ts";
import type { RunRow } from "../../../kernel/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import { secretKeysOf } from "../../../tools/index.ts";
import { isAppAccount } from "../../accounts/index.ts";
import { describeLost } from "../credential.ts";
import { providerViews } from "../own-connects.ts";
import { occasionOf } from "../shared/coverage.ts";
import { type AppSource, appTree, personOf, stagesOf } from "./app-tree.ts";
import { assess, lacksConsent, splitNeeds, tableLentToChild } from "./assess.ts";
import type { SkillEdit } from "./grants.ts";
import { needsOf, signInsOf } from "./needs.ts";

interface Applicant {
  app_id: string;
  app_version: number | null;
  runner_id: string;
  trigger?: Trigger;
  is_public?: boolean;
  definition: AppDefinition;
  willRun(stage: Stage): boolean;
  /** For a child run: what the run at the top is running. */
  root?: () => Promise<AppSource>;
  parent?: { run: Pick<RunRow, "shared_grants"> };
}

interface Admission {
  /** The providers that the run may use. One that is connected later was not part of the consent. */
  connects: string[];
  /** By provider, the grants whose shared connects it uses. */
  shared_grants?: Record<string, string>;
  error?: RunError;
  /** The Apps that it may run, where they were looked into. */
  below?: AppDefinition[];
}

/** Decides, before any stage starts, whether a run has the connects and the consent that it needs. */
export async function admitRun(db: Db, skills: readonly SkillDescription[], run: Applicant): Promise<Admission> {
  const { definition, willRun } = run;
  const began = run.parent?.run.shared_grants;
  // A child with no connects of its own can still be handed what its parent read.
  if (
    !began &&
    !mayUseConnects(definition, skills, run.trigger) &&
    !(run.root && (await secretKeysOf(db, run.runner_id)).length > 0)
  )
    return { connects: [] };
  const person = await personOf(db, run.runner_id);
  const own = { appId: run.app_id, version: run.app_version, definition };
  // A child App may have been saved anew since the run at the top was let in.
  const assessment = run.is_public
    ? undefined
    : await assess(db, skills, person, run.root ? [await run.root(), own] : [own], {
        ...occasionOf(person.id, run.trigger),
        began,
      });
  const tree = await appTree(db, person, [own], willRun, assessment?.held?.versions);
  const below = tree.slice(1).map((app) => app.definition);
  const stages = stagesOf(tree, willRun);
  const all = needsOf(stages, skills, assessment?.providers ?? (await providerViews(db, null)));
  const { needs, shared } = splitNeeds(all, assessment?.bindings ?? []);
  const signIns = await signInsOf(db, stages, skills, assessment ? person.id : null);
  const unmet = [
    ...shared.flatMap(({ blocks, problem }) => (blocks && problem) || []),
    ...needs
      .filter(({ required, status }) => required && status !== "ready")
      .map((need) => describeUnmet(need, !assessment)),
    ...signIns.filter(({ ready }) => !ready).map(({ skill }) => describeSignIn(skill, run)),
  ];
  if (unmet.length > 0) return refuse([...new Set(unmet)].join(" "));
  if (!assessment) return { connects: [], below };

  const lent = isAppAccount(person.id) && (await tableLentToChild(db, person, assessment.tree));
  if (lent) return refuse(lent);
  if (lacksConsent(assessment)) {
    if (assessment.seen && assessment.unseenEdits.length > 0) return refuse(describeEdits(assessment.unseenEdits));
    const name = assessment.tree[0]?.definition.name;
    const names = [
      ...assessment.needs.map((need) => need.provider?.name ?? need.id),
      ...assessment.signIns.map(({ skill }) => skill),
    ].join(", ");
    const lead = assessment.seen
      ? `${name} now wants more than you allowed it to do with`
      : `You have not yet allowed ${name} to use`;
    return refuse(`${lead} your ${names ? `connects (${names})` : "data"}. Review its access, then retry.`);
  }
  const grants = assessment.bindings.flatMap(({ grant }) => (grant?.connect_id ? [[grant.provider_id, grant.id]] : []));
  return {
    connects: all.filter(({ status }) => status === "ready" || status === "too_narrow").map(({ id }) => id),
    below,
    ...(grants.length > 0 && { shared_grants: Object.fromEntries(grants) }),
  };
}

export function mayUseConnects(
  definition: AppDefinition,
  skills: readonly SkillDescription[],
  trigger?: Trigger,
): boolean {
  if (trigger && TRIGGERS[trigger].readsAsRunner) return true;
  return definition.stages.some(
    (stage) =>
      startsRuns(stage) ||
      tablesReachedBy(definition, stage).length > 0 ||
      connectsOf(definition, stage).length > 0 ||
      callableSkills(definition, stage, skills).some(({ connect, personal }) => connect || personal),
  );
}

function refuse(message: string): Admission {
  return { connects: [], error: { code: "connect_unauthorized", message, stage_id: null } };
}

export function describeEdits(edits: SkillEdit[]): string {
  const changes = new Set(edits.map(({ skill, writer }) => `${writer} has changed the skill “${skill}”.`));
  return `${[...changes].join(" ")} You have not yet allowed this App to use that with your connects. Review its access, then retry.`;
}

function describeSignIn(skill: string, { is_public, runner_id }: Applicant): string {
  return is_public || isAppAccount(runner_id)
    ? `The skill “${skill}” needs a person's own sign-in, and ${is_public ? "a run from a public link" : "what belongs to the App"} has none.`
    : `This App needs your own sign-in for the skill “${skill}”. Authorize ${skill}, then retry.`;
}

function describeUnmet({ id, provider, status, permissions }: Need, isPublic: boolean): string {
  if (!provider)
    return `This App needs the connect “${id}”, which this server does not have. An admin can add it in Settings → Connects.`;
  const { name, connect } = provider;
  if (isPublic) return `This App needs ${name}, and a run from a public link has no connects.`;
  if (status === "missing")
    return `This App needs your ${name} account (the connect “${id}”). Authorize ${name}, then retry.`;
  if (connect?.lost) return describeLost(name);
  if (status === "lapsed")
    return `Your ${name} connect has expired or was revoked. Authorize ${name} again, then retry.`;
  const lacking = provider.permissions.filter(
    (each) => permissions.includes(each.id) && !connect?.permissions.includes(each.id),
  );
  return `Your ${name} connect lacks ${lacking.map(({ label }) => `“${label}”`).join(", ")}. Authorize ${name} again, then retry.`;
}
