import { z } from "zod";
import { breakage, breakageSchema } from "../../../../shared/app/breakage.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Problem } from "../../../../shared/app/problem.ts";
import { isLatent } from "../../../../shared/app/validate.ts";
import { diffDefinitions } from "../../../../shared/change/diff.ts";
import { changesBetween } from "../../../../shared/team/audit.ts";
import type { Db } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/index.ts";
import {
  type Actor,
  aboutApp,
  byId,
  invalidAt,
  issueSchema,
  memberRoute,
  Refusal,
  router,
  type Services,
} from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import { recordAudit } from "../../audit/index.ts";
import {
  type AppRow,
  auditedApp,
  type Caller,
  lockApp,
  requireApp,
  runningVersion,
  versionWarnings,
} from "../access.ts";
import { type AppReply, appReplySchema, getApp, namedSchema } from "../app-reply.ts";
import { changeSchema } from "./history.ts";
import { loadDefinition } from "./load-definition.ts";
import { savingErrors } from "./save-version.ts";

/** Published with an App's id when its `live_version` has changed. */
export const LIVE_CHANNEL = "app_live";

/** A saved version that is about to take the place of the one that runs. */
export interface Candidate {
  app: AppRow;
  version: number;
  definition: AppDefinition;
}

type Editor = Services & { actor: Actor };

declare module "../../../platform/rpc/feature.ts" {
  interface Feature {
    /** Besides `versionWarnings`: what takes a saved version to tell, or too long to ask at every save. */
    liveWarnings?(editor: Editor, candidate: Candidate): Promise<Problem[]>;
  }
}

const versionSchema = z.int32().min(1);

const liveChoiceSchema = z.strictObject({
  version: versionSchema.nullable().describe("Null follows every save"),
  expected_version: versionSchema
    .optional()
    .describe("The version that you take to be running. If another is, nothing changes and the answer is 409"),
});
type LiveChoice = z.output<typeof liveChoiceSchema>;

async function setLive(editor: Editor, appId: string, { version, expected_version }: LiveChoice): Promise<AppReply> {
  const { actor } = editor;
  const { id } = await requireApp(editor.db, actor, appId, "edit");
  const change = await editor.db.transaction().execute(async (db) => {
    await lockApp(db, id);
    const app = await requireApp(db, actor, id, "edit");
    if (version === app.live_version) return undefined;
    const ran_version = runningVersion(app);
    if ((expected_version ?? ran_version) !== ran_version) {
      const message = `${app.name} runs v${ran_version} by now, not v${expected_version}, so nothing was changed. Look at the difference again.`;
      throw new Refusal("conflict", message, [{ path: "expected_version", message }]);
    }
    const next = await candidateOf(db, app, version ?? app.current_version);
    const { problems, warnings } = await judge({ ...editor, db }, next);
    if (problems.length > 0) {
      const issues = problems.map(({ path, message }) => ({ path, message }));
      throw new Refusal("invalid", `v${next.version} cannot go live, because it is no longer valid.`, issues);
    }
    await db.updateTable("apps").set({ live_version: version }).where("id", "=", id).execute();
    await db
      .insertInto("live_changes")
      .values({ app_id: id, version, ran_version, latest_version: app.current_version, changed_by: actor.id })
      .execute();
    await recordAudit(db, {
      actor,
      action: "app.live_version_set",
      app: auditedApp(id),
      changes: changesBetween({ live_version: app.live_version }, { live_version: version }),
    });
    await publish(db, LIVE_CHANNEL, id);
    return { next, warnings };
  });
  const app = await getApp(editor, id);
  if (!change) return app;
  return { ...app, warnings: [...app.warnings, ...change.warnings, ...(await brokenBy(editor, change.next))] };
}

async function candidateOf(db: Db, app: AppRow, version: number): Promise<Candidate> {
  if (version > app.current_version)
    throw invalidAt("version", `${app.name} has no version ${version}. Its latest is ${app.current_version}.`);
  return { app, version, definition: await loadDefinition(db, app.id, version) };
}

/** A restore lets these through, to be mended on the canvas. Here nobody would mend them before a run failed. */
const LOST_FROM_WORKSPACE = ["unknown_variable", "unknown_table", "table_misfit"];

/**
 * It is judged as if it were restored over the version that runs, which itself may always stay. An error that stored
 * versions may hold is only a warning, and so is a loss from which the running version suffers too.
 */
async function judge(
  caller: Caller,
  { app, version, definition }: Candidate,
): Promise<{ problems: Problem[]; warnings: Problem[] }> {
  if (version === runningVersion(app)) return { problems: [], warnings: [] };
  const replaces = { appId: app.id, definition: await loadDefinition(caller.db, app.id, runningVersion(app)) };
  const errors = await savingErrors(caller, definition, replaces);
  const present = errors.some(isLatent) ? await savingErrors(caller, replaces.definition, replaces) : [];
  const isBearable = (error: Problem): boolean =>
    isLatent(error) &&
    (!LOST_FROM_WORKSPACE.includes(error.code) || present.some(({ message }) => message === error.message));
  return {
    problems: errors.filter((error) => !isBearable(error)),
    warnings: errors
      .filter(isBearable)
      .map(({ message }) => breakage("breaks_runs", `v${version} has an error. ${message}`)),
  };
}

async function brokenBy(editor: Editor, candidate: Candidate): Promise<Problem[]> {
  if (candidate.version === runningVersion(candidate.app)) return [];
  const warnings = await versionWarnings(editor, candidate.app.id, candidate.definition);
  for (const feature of editor.features) warnings.push(...((await feature.liveWarnings?.(editor, candidate)) ?? []));
  return warnings;
}

const previewSchema = z.object({
  from: z.int().describe("The version that runs now"),
  to: z.int(),
  changes: z.array(changeSchema),
  problems: z.array(issueSchema).describe("These keep it from going live"),
  breaks: z.array(breakageSchema).describe("These do not"),
});

async function previewLive(editor: Editor, appId: string, version?: number): Promise<z.output<typeof previewSchema>> {
  const { db, actor } = editor;
  const app = await requireApp(db, actor, appId, "edit");
  const candidate = await candidateOf(db, app, version ?? app.current_version);
  const { problems, warnings } = await judge(editor, candidate);
  return {
    from: runningVersion(app),
    to: candidate.version,
    changes: diffDefinitions(await loadDefinition(db, app.id, runningVersion(app)), candidate.definition),
    problems,
    breaks: [...warnings, ...(await brokenBy(editor, candidate))],
  };
}

const liveStateSchema = z.object({
  live_version: z.int().nullable().describe("Null while runs follow every save"),
  latest_version: z.int(),
  previous_version: z.int().nullable().describe("The one that ran before, to go back to"),
  changed: z.object({ by: namedSchema, at: z.string() }).nullable().describe("Who last set `live_version`, and when"),
});

async function readLive({ db, actor }: Caller, appId: string): Promise<z.output<typeof liveStateSchema>> {
  const app = await requireApp(db, actor, appId, "read");
  const last = await db
    .selectFrom("live_changes")
    .innerJoin(usersView, "users.id", "changed_by")
    .select(["version", "ran_version", "latest_version", "live_changes.created_at", "users.id", "users.name"])
    .where("app_id", "=", app.id)
    .orderBy("seq", "desc")
    .limit(1)
    .executeTakeFirst();
  const running = runningVersion(app);
  const isLastSwitch = last && (last.version ?? last.latest_version) === running && last.ran_version !== running;
  return {
    live_version: app.live_version,
    latest_version: app.current_version,
    previous_version: isLastSwitch ? last.ran_version : null,
    changed: last ? { by: { id: last.id, name: last.name }, at: last.created_at.toISOString() } : null,
  };
}

/** The versions that have run where none was named, the most recent first: one that was live, or a series of saves. */
export async function runningSpans(db: Db, app: AppRow): Promise<{ first: number; last: number }[]> {
  const changes = await db.selectFrom("live_changes").selectAll().where("app_id", "=", app.id).orderBy("seq").execute();
  return [1, ...changes.map(({ version, latest_version }) => version ?? latest_version)]
    .map((first, index) => ({ first, last: changes[index]?.ran_version ?? runningVersion(app) }))
    .reverse();
}

const LIVE = "/api/apps/:id/live";

export const liveRouter = router({
  get: memberRoute("GET", LIVE, "See which version is live, and since when", { token: ["read", aboutApp("id")] })
    .input(byId)
    .output(liveStateSchema)
    .query(({ ctx, input }) => readLive(ctx, input.id)),

  preview: memberRoute("GET", `${LIVE}/preview`, "See what going live would change and break", {
    token: ["write", aboutApp("id")],
  })
    .input(byId.extend({ version: versionSchema.optional().describe("The latest when left out") }))
    .output(previewSchema)
    .query(({ ctx, input }) => previewLive(ctx, input.id, input.version)),

  set: memberRoute("PUT", LIVE, "Make a version live, or follow every save", {
    token: ["write", aboutApp("id")],
    body: "live",
  })
    .input(byId.extend({ live: liveChoiceSchema.nullable() }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => setLive(ctx, input.id, input.live ?? { version: null })),
});
