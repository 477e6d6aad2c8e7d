import { breakage } from "../../../../shared/app/breakage.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Problem } from "../../../../shared/app/problem.ts";
import { appsRunBy } from "../../../../shared/kinds/registry.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor, Services } from "../../../platform/rpc/index.ts";
import { findUser } from "../../accounts/index.ts";
import {
  type Candidate,
  findApp,
  listAutomations,
  rightsOver,
  runningMentions,
  runningVersion,
} from "../../apps/index.ts";
import { assess, lacksConsent } from "./assess.ts";
import { isFamiliar } from "./authorship.ts";

type Editor = Services & { actor: Actor };

/**
 * Whose consent a version would wait for. Those who have it run unattended are named, since nothing else tells the
 * editor that they stay behind. Those who run it by hand are only counted.
 */
export async function awaitedConsents(editor: Editor, { app, version, definition }: Candidate): Promise<Problem[]> {
  const { db, actor, skills } = editor;
  const absent = await absentRunners(editor, app.id);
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
  messages.push(...(await awaitedAbove(editor, { app, version, definition })));
  if (others > 0) {
    const who = others === 1 ? "1 person who runs it by hand is" : `${others} people who run it by hand are`;
    messages.push(`${who} asked for consent again, because v${version} wants more of their connects.`);
  }
  return messages.map((message) => breakage("needs_consent", message));
}

async function absentRunners(editor: Editor, app_id: string): Promise<Set<string>> {
  return new Set(
    (await listAutomations(editor, { app_id })).flatMap(({ kind, enabled, owner_id }) =>
      enabled && (kind === "schedule" || kind === "trigger") ? owner_id : [],
    ),
  );
}

/** Of the Apps that run this one. Neither an App that the editor cannot see, nor who runs it, is named. */
async function awaitedAbove(editor: Editor, { app, version, definition }: Candidate): Promise<Set<string>> {
  const { db, actor, skills } = editor;
  const messages = new Set<string>();
  for (const [appId, above] of await appsAbove(db, app.id)) {
    for (const id of await absentRunners(editor, appId)) {
      const person = await findUser(db, { id });
      const [top, row] = person ? [await findApp(db, person, appId), await findApp(db, person, app.id)] : [];
      if (!person || !top || !row) continue;
      const assessment = await assess(db, skills.describe(id), person, [
        { appId, version: runningVersion(top), definition: above },
        { appId: app.id, version, definition },
      ]);
      if (!assessment.wantsConsent) continue;
      if (!lacksConsent(assessment) && (await isFamiliar(db, id, row, assessment.accepted[app.id] ?? [], version)))
        continue;
      const seen = actor.token?.app_id ? undefined : await findApp(db, actor, appId);
      const [whose, until] =
        id === actor.id
          ? ["Your schedules and triggers", "you allow it to act as you"]
          : [
              seen ? `The schedules and triggers of ${person.name}` : "Someone’s schedules and triggers",
              "they allow it to act as them",
            ];
      const parent = seen ? `“${seen.name}”` : "an App that is not shared with you";
      messages.add(`${whose} run this App through ${parent}, and do not run v${version} until ${until}.`);
    }
  }
  return messages;
}

/** The Apps that follow this one's live version, at any depth, as they run now. */
async function appsAbove(db: Db, appId: string): Promise<Map<string, AppDefinition>> {
  const above = new Map<string, AppDefinition>();
  const ids = new Set([appId]);
  // The loop also visits what it adds.
  for (const id of ids) {
    for (const { app_id, definition } of await runningMentions(db, id)) {
      const calls = definition.stages.flatMap(appsRunBy).filter((child) => child.app_id === id);
      if (ids.has(app_id) || !calls.some(({ app_version }) => id !== appId || app_version === undefined)) continue;
      ids.add(app_id);
      above.set(app_id, definition);
    }
  }
  return above;
}
