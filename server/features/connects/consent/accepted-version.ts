import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { Trigger } from "../../../../shared/run/trigger.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { loadDefinition, requireApp, runningVersion } from "../../apps/index.ts";
import { occasionOf, outgrownIn } from "../shared/coverage.ts";
import { earlierVersions, tellOfHolding } from "../shared/outgrown.ts";
import { type Assessment, assess } from "./assess.ts";
import { isFamiliar, lastFamiliarRun } from "./authorship.ts";

/**
 * The version of an App that may run unattended as `person`. That is the one that runs, unless someone else has changed
 * what runs with their connects since they last looked, or it wants more than a shared connect's grant covers. Null
 * when they have accepted none. For a child App, `under` names the App at the top, whose consent and grants cover it.
 */
export async function acceptedVersion(
  db: Db,
  skills: readonly SkillDescription[],
  person: Actor,
  appId: string,
  { under, trigger = "schedule" }: { under?: { appId: string; version: number }; trigger?: Trigger } = {},
): Promise<number | null> {
  const app = await requireApp(db, person, appId, "run");
  const running = runningVersion(app);
  const top = under ?? { appId, version: running };
  const occasion = occasionOf(person.id, trigger);
  const definition = await loadDefinition(db, top.appId, top.version);
  const latest = await assess(db, skills, person, [{ ...top, definition }], occasion);
  const isAllowed = async ({ wantsConsent, accepted }: Assessment, version: number): Promise<boolean> =>
    !wantsConsent || isFamiliar(db, person.id, app, accepted[appId] ?? [], version);

  if (under) {
    const held = latest.held?.versions[appId];
    if (held !== undefined && (await isAllowed(latest, held))) return held;
  } else {
    if (latest.held) await tellOfHolding(db, app, running, latest.held.outgrown);
    const outgrown = outgrownIn(latest);
    for await (const source of outgrown.length > 0 ? earlierVersions(db, skills, app, outgrown) : []) {
      const earlier = await assess(db, skills, person, [source], occasion);
      if (outgrownIn(earlier).length > 0 || !(await isAllowed(earlier, source.version))) continue;
      await tellOfHolding(db, app, source.version, outgrown);
      return source.version;
    }
  }
  return latest.wantsConsent ? lastFamiliarRun(db, person.id, app, latest.accepted[appId] ?? []) : running;
}
