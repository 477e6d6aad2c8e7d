import { breakage } from "../../../../shared/app/breakage.ts";
import type { Problem } from "../../../../shared/app/problem.ts";
import type { Actor, Services } from "../../../platform/rpc/index.ts";
import { findUser } from "../../accounts/index.ts";
import { type Candidate, findApp, listAutomations, rightsOver } from "../../apps/index.ts";
import { assess, lacksConsent } from "./assess.ts";
import { isFamiliar } from "./authorship.ts";

/**
 * Whose consent a version would wait for. Those who have it run unattended are named, since nothing else tells the
 * editor that they stay behind. Those who run it by hand are only counted.
 */
export async function awaitedConsents(
  editor: Services & { actor: Actor },
  { app, version, definition }: Candidate,
): Promise<Problem[]> {
  const { db, actor, skills } = editor;
  const automations = await listAutomations(editor, { app_id: app.id });
  const absent = new Set(
    automations.flatMap(({ kind, enabled, owner_id }) =>
      enabled && (kind === "schedule" || kind === "trigger") ? owner_id : [],
    ),
  );
  const consents = await db.selectFrom("consents").select("user_id").where("app_id", "=", app.id).execute();
  const messages: string[] = [];
  let others = 0;
  for (const id of new Set([...absent, ...consents.map(({ user_id }) => user_id)])) {
    const person = await findUser(db, { id });
    const row = person && (await findApp(db, person, app.id));
    if (!person || !row || !rightsOver(row, person).run) continue;
    const assessment = await assess(db, skills.describe(id), person, [{ appId: app.id, version, definition }]);
    if (!assessment.wantsConsent) continue;
    if (!absent.has(id)) others += Number(id !== actor.id && lacksConsent(assessment));
    else if (lacksConsent(assessment) || !(await isFamiliar(db, id, row, assessment.accepted[app.id] ?? [], version))) {
      messages.push(
        id === actor.id
          ? `Your schedules and triggers do not run v${version} until you allow it to act as you.`
          : `The schedules and triggers of ${person.name} do not run v${version} until they allow it to act as them.`,
      );
    }
  }
  if (others > 0) {
    const who = others === 1 ? "1 person who runs it by hand is" : `${others} people who run it by hand are`;
    messages.push(`${who} asked for consent again, because v${version} wants more of their connects.`);
  }
  return messages.map((message) => breakage("needs_consent", message));
}
