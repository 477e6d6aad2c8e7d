import { z } from "zod";
import { resolveArtifactReferences } from "../../../shared/app/artifact-references.ts";
import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { didYouMean, nearestName } from "../../../shared/app/nearest-name.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { isError, validate } from "../../../shared/app/validate.ts";
import type { Trigger } from "../../../shared/run/trigger.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { loadDefinition, loadDraft, requireApp, runningVersion } from "../apps/index.ts";
import { acceptedVersion, admitRun, mayUseConnects } from "../connects/index.ts";
import type { Launch } from "./launch-run.ts";
import { reviewLackedBy } from "./reviews-kept.ts";
import { prepareInput } from "./run-input.ts";

interface RunSource {
  /** Null for the draft. */
  version: number | null;
  definition: AppDefinition;
}

export const expectedVersionSchema = z
  .int32()
  .min(1)
  .optional()
  .describe("The version whose form was filled in. If another would run, the start is refused with 409");

interface UnattendedSource {
  appId: string;
  version: number;
  definition: AppDefinition;
  /** Why its owner may not run that version. */
  barred?: string;
}

/** What a run would run: a version, or the draft for a test run that names none. */
export async function chooseSource(
  db: Db,
  actor: Actor,
  appId: string,
  version: number | undefined,
  isTest: boolean,
): Promise<RunSource> {
  const runsDraft = isTest && version === undefined;
  const app = await requireApp(db, actor, appId, runsDraft ? "edit" : "run");
  if (runsDraft) return { version: null, definition: resolveArtifactReferences(await loadDraft(db, appId)) };
  const chosen = version ?? runningVersion(app);
  return { version: chosen, definition: await loadDefinition(db, appId, chosen) };
}

/** Answers were given to one version's form, and must not start another unseen. */
export function requireExpectedVersion(version: number | null, expected: number | undefined): void {
  if (expected === undefined || expected === version) return;
  const message =
    "This App was updated after its form was opened, so nothing was started. Check the form and run it again.";
  throw new Refusal("conflict", message, [{ path: "expected_version", message }]);
}

/** A token that may not approve a write must not get round the approval by running the App as it was without one. */
export async function requireApprovalsKept(db: Db, actor: Actor, appId: string, source: RunSource): Promise<void> {
  if (actor.token?.scope !== "run") return;
  const running = runningVersion(await requireApp(db, actor, appId, "run"));
  if (source.version === running) return;
  const { byUid } = graphOf(source.definition);
  const { stages } = await loadDefinition(db, appId, running);
  const guarded = stages.find(({ uid, approve_writes }) => approve_writes && !byUid.get(uid)?.approve_writes);
  if (!guarded) return;
  throw new Refusal(
    "forbidden",
    `In the version that runs now, a person approves each write of ${stageName(guarded)}. Running one without that takes a person, or a token with the scope write.`,
  );
}

/** A draft may be unfinished. Faults in stages that will not run do not stand in the way. */
export function requireRunnable(
  definition: AppDefinition,
  capabilities: Capabilities,
  willRun: (stage: Stage) => boolean,
): void {
  const { byUid } = graphOf(definition);
  const errors = validate(definition, capabilities)
    .filter(isError)
    .filter(({ place }) => {
      const stage = byUid.get(place.stage ?? "");
      return !stage || willRun(stage);
    });
  if (errors.length === 0) return;
  const issues = errors.map(({ path, message }) => ({ path, message }));
  throw new Refusal("invalid", "The draft has problems that must be mended before it can run.", issues);
}

/** `path` is the key of the request that named the stage, by id or by index. */
export function requireStage(definition: AppDefinition, path: string, name: string | number): Stage {
  const { byId } = graphOf(definition);
  const stage = typeof name === "number" ? definition.stages[name] : byId.get(name);
  if (stage) return stage;
  const hint = typeof name === "number" ? " The first is 0." : didYouMean(nearestName(name, new Set(byId.keys())));
  throw invalidAt(path, `This App has no stage ${name}.${hint}`);
}

/**
 * What runs as `owner` while they are not there to look at it. When they have accepted no version, it is the live
 * one, whose run then fails and asks for their consent. So it is where the one that they accepted lacks a review.
 */
export async function unattendedSource(
  { db, skills }: Pick<Services, "db" | "skills">,
  owner: Actor,
  appId: string,
  pinned: number | null,
  trigger?: Trigger,
): Promise<UnattendedSource & { running: number }> {
  const app = await requireApp(db, owner, appId, "run");
  const running = runningVersion(app);
  const described = skills.describe(owner.id);
  const mayNeedConsent =
    pinned === null && mayUseConnects(await loadDefinition(db, appId, running), described, trigger);
  const version =
    pinned ?? (mayNeedConsent ? await acceptedVersion(db, described, owner, appId, { trigger }) : null) ?? running;
  const source = { appId, version, running, definition: await loadDefinition(db, appId, version) };
  const lacked = version !== running && (await reviewLackedBy(db, owner, app, source.definition));
  if (!lacked) return source;
  if (pinned === null) return { ...source, version: running, definition: await loadDefinition(db, appId, running) };
  const barred = `It is pinned to v${pinned}, which lacks ${lacked} as it is now, so only the App's editors can run that. Choose another version.`;
  return { ...source, barred };
}

/** The connect, the grant or the consent for want of which its run would fail. */
export async function lackOf(
  { db, skills }: Pick<Services, "db" | "skills">,
  owner: Actor,
  { appId, version, definition }: UnattendedSource,
  trigger: Trigger,
): Promise<string | null> {
  const run = { app_id: appId, app_version: version, runner_id: owner.id, trigger, definition };
  return (await admitRun(db, skills.describe(owner.id), { ...run, willRun: () => true })).error?.message ?? null;
}

/** Reads the answers' files, which may take long: call it outside a transaction. */
export async function prepareUnattended(
  { db }: Pick<Services, "db">,
  owner: Actor,
  { appId, version, definition, barred }: UnattendedSource,
  answers: unknown,
): Promise<Omit<Launch, "trigger">> {
  if (barred) throw new Refusal("forbidden", barred);
  return {
    app_id: appId,
    app_version: version,
    runner_id: owner.id,
    definition,
    ...(await prepareInput(db, owner, definition, answers)),
  };
}
