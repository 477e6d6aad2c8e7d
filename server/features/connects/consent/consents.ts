import { createHash } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { resolveArtifactReferences } from "../../../../shared/app/artifact-references.ts";
import {
  type Consent,
  type ConsentRequest,
  consentSchema,
  type Readiness,
  readinessSchema,
} from "../../../../shared/connects/readiness.ts";
import { type Trigger, triggerSchema } from "../../../../shared/run/trigger.ts";
import { runsView } from "../../../kernel/index.ts";
import { type Db, storableText } from "../../../platform/db/index.ts";
import { aboutApp, memberRoute, Refusal, router, type Services } from "../../../platform/rpc/index.ts";
import { namesOfUsers, openServiceAccount } from "../../accounts/index.ts";
import {
  auditedApp,
  type Caller,
  loadDefinition,
  loadDraft,
  requireApp,
  runningVersion,
  visibleApps,
} from "../../apps/index.ts";
import { audited } from "../../audit/index.ts";
import { occasionOf } from "../shared/coverage.ts";
import { type Assessment, assess, lacksConsent } from "./assess.ts";
import { lastFamiliar, otherWriters, seenUpTo } from "./authorship.ts";

interface Subject {
  app_id: string;
  version?: number;
  draft?: boolean;
  as_app?: boolean;
  trigger?: Trigger;
}

type Asker = Caller & Pick<Services, "skills">;

async function readinessFor(caller: Asker, subject: Subject): Promise<Readiness> {
  const assessment = await assessSubject(caller, subject);
  const { needs, shared, signIns: sign_ins, wantsConsent, grants, seen } = assessment;
  if (!wantsConsent) return { needs, shared, sign_ins, consent: null };
  const required = lacksConsent(assessment);
  const changed = await unseenChanges(caller, assessment);
  if (!required && changed.length === 0) return { needs, shared, sign_ins, consent: null };
  const { ids, hasImports } = await otherWriters(caller.db, caller.actor.id, assessment.tree);
  const names = ids.length > 0 ? await namesOfUsers(caller.db, ids) : [];
  return {
    needs,
    shared,
    sign_ins,
    consent: {
      required,
      grants,
      asked_before: seen !== undefined,
      changed,
      writers: [...new Set([...names, ...assessment.unseenEdits.map(({ writer }) => writer)])],
      has_imports: hasImports,
      fingerprint: fingerprintOf(assessment),
    },
  };
}

/** Adds to what was allowed before, so that going between a draft and a version does not ask each time. */
async function giveConsent(caller: Asker, subject: Subject, fingerprint: string): Promise<void> {
  const { db, actor } = caller;
  const assessment = await assessSubject(caller, subject);
  if (fingerprintOf(assessment) !== fingerprint) {
    throw new Refusal("conflict", "The App has changed since this was shown. Look at it again before you allow it.");
  }
  const { app_id } = subject;
  const grants = assessment.grants.map(({ key }) => key);
  const versions = { ...assessment.seen };
  const accepted = { ...assessment.accepted };
  // A schedule runs saved versions, so a look at a draft does not count for it.
  for (const { appId, version } of subject.draft ? [] : assessment.tree) {
    versions[appId] = Math.max(versions[appId] ?? 0, version ?? 0);
    accepted[appId] = [...(accepted[appId] ?? []), version ?? 0];
  }
  const earlier_versions = JSON.stringify(
    Object.fromEntries(
      Object.entries(accepted).map(([id, all]) => [id, [...new Set(all)].filter((each) => each !== versions[id])]),
    ),
  );
  const detail = {
    version: assessment.tree[0]?.version ?? "draft",
    providers: assessment.needs.flatMap(({ provider }) => provider?.id ?? []),
  };
  await audited(db, { actor, action: "connect.consent_given", app: auditedApp(app_id), detail }, (trx) =>
    trx
      .insertInto("consents")
      .values({ user_id: actor.id, app_id, grants, versions: JSON.stringify(versions), earlier_versions })
      .onConflict((conflict) =>
        conflict.columns(["user_id", "app_id"]).doUpdateSet({
          grants: sql`array(select distinct unnest(consents.grants || excluded.grants))`,
          versions: JSON.stringify(versions),
          earlier_versions,
          accepted_at: new Date(),
        }),
      )
      .execute(),
  );
}

async function listConsents({ db, actor }: Caller): Promise<Consent[]> {
  const rows = await visibleApps(db, actor)
    .innerJoin("consents", "consents.app_id", "apps.id")
    .where("consents.user_id", "=", actor.id)
    .where("archived_at", "is", null)
    .select(["consents.accepted_at", "consents.versions"])
    .orderBy("consents.accepted_at", "desc")
    .execute();
  const runs = await runsAs(db, actor.id);
  return rows.map(({ id, name, owner_id, owner_name, accepted_at, versions, ...app }) => ({
    app_id: id,
    app_name: name,
    owner_id,
    owner_name,
    accepted_at: accepted_at.toISOString(),
    accepted_version: versions[id] ?? null,
    current_version: runningVersion(app),
    unfinished_runs: runs.filter(({ app_id }) => app_id === id).length,
  }));
}

/** Returns the ids of the runs that were let in on it and have not ended. */
async function withdrawConsent({ db, actor }: Caller, appId: string): Promise<string[]> {
  const app_id = storableText(appId);
  await audited(db, { actor, action: "connect.consent_withdrawn", app: auditedApp(app_id) }, (trx) =>
    trx
      .deleteFrom("consents")
      .where((eb) => eb.and({ user_id: actor.id, app_id }))
      .returning("app_id")
      .executeTakeFirstOrThrow(() => new Refusal("not_found", "You have not allowed this App anything.")),
  );
  return (await runsAs(db, actor.id)).filter((run) => run.app_id === app_id).map(({ id }) => id);
}

/** A child run goes by its root's consent, and a visitor's run by none. */
function runsAs(db: Db, userId: string): Promise<{ id: string; app_id: string }[]> {
  return db
    .selectFrom(runsView)
    .select(["id", "app_id"])
    .where((eb) => eb.and({ runner_id: userId, is_public: false }))
    .where("ended_at", "is", null)
    .where("parent_run_id", "is", null)
    .execute();
}

async function assessSubject({ db, actor, skills }: Asker, subject: Subject): Promise<Assessment> {
  const app = await requireApp(db, actor, subject.app_id, subject.draft || subject.as_app ? "edit" : "run");
  const appId = app.id;
  const version = subject.draft ? null : (subject.version ?? runningVersion(app));
  const definition =
    version === null ? resolveArtifactReferences(await loadDraft(db, appId)) : await loadDefinition(db, appId, version);
  const runner = subject.as_app ? await openServiceAccount(db, appId) : actor;
  return assess(
    db,
    skills.describe(runner.id),
    runner,
    [{ appId, version, definition }],
    occasionOf(runner.id, subject.trigger),
  );
}

async function unseenChanges(
  { db, actor }: Caller,
  { tree, seen, accepted }: Assessment,
): Promise<ConsentRequest["changed"]> {
  const changed: ConsentRequest["changed"] = [];
  if (tree[0]?.version === null) return changed;
  for (const { appId, row, version } of tree) {
    if (!row || version === null) continue;
    // An older version that they name is their own choice. One that has been made live is not.
    const base = version === row.live_version ? seenUpTo(accepted[appId] ?? [], version) : (seen?.[appId] ?? 0);
    const familiar = await lastFamiliar(db, actor.id, row, base, version);
    // Before a first consent, only the versions that they wrote themselves are known to them.
    if (!seen && familiar === 0) continue;
    // Someone who has only allowed a draft, or has never met this child App, has no earlier version to compare.
    const from = seen?.[appId] ?? (familiar || version);
    if (familiar < version) changed.push({ app_id: appId, name: row.name, from, to: version });
  }
  return changed;
}

function fingerprintOf({ tree, grants }: Assessment): string {
  const shown = [tree.map(({ appId, version }) => [appId, version]), grants.map(({ key }) => key)];
  return createHash("sha256").update(JSON.stringify(shown)).digest("base64url");
}

const subjectSchema = z.object({
  app_id: z.string(),
  version: z.int32().min(1).optional().describe("The live one when left out"),
  draft: z.boolean().optional().describe("The draft, as a test run would run it"),
  trigger: triggerSchema.optional().describe("What would start the run. By hand when left out"),
});

export const consentsRouter = router({
  readiness: memberRoute(
    "GET",
    "/api/apps/:app_id/connects",
    "See which connects and what consent a run would need of you",
    { token: ["read", aboutApp("app_id")] },
  )
    .input(
      subjectSchema.extend({
        as_app: z.boolean().optional().describe("For editors: what the App's own schedules and triggers would need"),
      }),
    )
    .output(readinessSchema)
    .query(({ ctx, input }) => readinessFor(ctx, input)),

  give: memberRoute("PUT", "/api/consents/:app_id", "Let an App use your connects")
    .input(subjectSchema.extend({ fingerprint: z.string().describe("From the consent that you were shown") }))
    .output(readinessSchema)
    .mutation(async ({ ctx, input }) => {
      await giveConsent(ctx, input, input.fingerprint);
      return readinessFor(ctx, input);
    }),

  list: memberRoute("GET", "/api/consents", "List the Apps that may use your connects")
    .output(z.array(consentSchema))
    .query(({ ctx }) => listConsents(ctx)),

  withdraw: memberRoute(
    "DELETE",
    "/api/consents/:app_id",
    "Stop an App from using your connects, and cancel your runs of it",
  )
    .input(subjectSchema.pick({ app_id: true }))
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      for (const runId of await withdrawConsent(ctx, input.app_id)) await ctx.kernel.cancel(ctx.db, runId);
    }),
});
