import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/actor.ts";
import { requireApp } from "../../apps/access.ts";
import { loadDefinition } from "../../apps/versions/load-definition.ts";
import { assess } from "./assess.ts";
import { lastFamiliar } from "./authorship.ts";

/**
 * The version of an App that may run unattended as `person`. That is the current one, unless someone else has changed
 * what runs with their connects since they last looked. Null when they have accepted none. For a child App, `under`
 * names the App at the top, whose consent covers it.
 */
export async function acceptedVersion(
  db: Db,
  skills: readonly SkillDescription[],
  person: Actor,
  appId: string,
  under?: { appId: string; version: number },
): Promise<number | null> {
  const app = await requireApp(db, person, appId, "run");
  const top = under ?? { appId, version: app.current_version };
  const definition = await loadDefinition(db, top.appId, top.version);
  const { wantsConsent, seen } = await assess(db, skills, person, [{ ...top, definition }]);
  if (!wantsConsent) return app.current_version;
  return (await lastFamiliar(db, person.id, app, seen?.[appId] ?? 0, app.current_version)) || null;
}
