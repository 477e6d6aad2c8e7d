import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Field, type FieldValue, fieldName } from "../../../shared/app/field.ts";
import type { Switches } from "../../../shared/app/visibility.ts";
import { STAGE_TYPES } from "../../../shared/kinds/registry.ts";
import { artifactSchema } from "../../../shared/run/run.ts";
import { describeAnswer } from "../../../shared/run/run-title.ts";
import type { TraceLine } from "../../../shared/run/run-view.ts";
import {
  type ArtifactRow,
  eventsNamingStage,
  findArtifact,
  findArtifacts,
  type RunRow,
  runsView,
  toArtifact,
  withoutCallbackAddresses,
} from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { appsView, findApp, isOpenTo, runDefinition } from "../apps/index.ts";
import { finalArtifacts, requireRun } from "../runs/index.ts";
import { progressSchema, readProgress } from "./run-progress.ts";
import type { ShareRow } from "./tables.ts";

type Reach = ShareRow["audience"] | "nobody";

export function widestAudience({ shared_with_team, public_link }: Switches): Reach {
  return public_link ? "anyone" : shared_with_team ? "members" : "nobody";
}

interface OpenShare extends ShareRow {
  run: RunRow;
  shared_by: string;
  /** Traces and errors quote the definition, so they are for those who may read it anyway. */
  readsApp: boolean;
}

const TRACE_PAGE = 200;

const sharedRunSchema = progressSchema.extend({
  answers: z.array(z.object({ id: z.string(), label: z.string(), text: z.string() })),
  details: z
    .object({
      error: z.string().nullable(),
      stage_types: z.record(z.string(), z.enum(STAGE_TYPES)),
      artifacts: z.array(artifactSchema),
    })
    .nullable()
    .describe("For a viewer who may read the App"),
});

export const sharedSchema = z.object({
  app: z.object({ name: z.string(), icon: z.string().optional() }),
  shared_by: z.string(),
  expires_at: z.string().nullable(),
  artifact: artifactSchema.nullable(),
  run: sharedRunSchema.nullable(),
});

/** A link narrows with its App, but never widens past what its maker chose. */
export function audienceNow({ audience }: Pick<ShareRow, "audience">, widest: Reach): Reach {
  return widest === "anyone" ? audience : widest;
}

/** The link with this id, if it opens for this viewer now. */
export async function openShare(db: Db, viewer: Actor | null, id: string): Promise<OpenShare> {
  const row = await db
    .selectFrom("shares")
    .innerJoin(runsView, "runs.id", "run_id")
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .innerJoin(usersView, "users.id", "runner_id")
    .selectAll("shares")
    .select(["shared_with_team", "public_link", "users.name as shared_by"])
    .where("shares.id", "=", storableText(id))
    .where("archived_at", "is", null)
    .where("removed_at", "is", null)
    .executeTakeFirst();
  if (!row) throw new Refusal("not_found", "This link is mistyped, or has been revoked. Ask its sender for a new one.");
  if (row.expires_at && row.expires_at <= new Date()) {
    throw new Refusal("not_found", "This link has expired. Ask its sender for a new one.");
  }
  const run = await requireRun(db, row.run_id);
  const audience = audienceNow(row, widestAudience(row));
  if (audience === "nobody" && !(viewer && (await isOpenTo(db, viewer, run.runner_id)))) {
    throw new Refusal("forbidden", "The App that this came from is private now, so its links do not open.");
  }
  if (audience === "members" && !viewer) {
    throw new Refusal("unauthorized", "This link is for members of the workspace. Sign in to open it.");
  }
  return { ...row, run, readsApp: viewer !== null && (await findApp(db, viewer, run.app_id)) !== undefined };
}

export async function readShare(db: Db, share: OpenShare): Promise<z.output<typeof sharedSchema>> {
  const { shared_by, expires_at, artifact_id } = share;
  const definition = await runDefinition(db, share.run);
  return {
    app: { name: definition.name, icon: definition.icon },
    shared_by,
    expires_at: expires_at?.toISOString() ?? null,
    artifact: artifact_id === null ? null : toArtifact(await requireSharedArtifact(db, share, artifact_id)),
    run: artifact_id === null ? withoutCallbackAddresses(await readSharedRun(db, share, definition)) : null,
  };
}

export async function requireSharedArtifact(db: Db, share: OpenShare, id: string): Promise<ArtifactRow> {
  const artifact = (await openArtifacts(db, share)).find((row) => row.id === id);
  if (!artifact) throw new Refusal("not_found", "This link shares no such artifact.");
  return artifact;
}

/** One page of a stage's steps, after event number `cursor`. */
export async function readSharedTrace(
  db: Db,
  { run, artifact_id, readsApp }: OpenShare,
  stageId: string,
  cursor: number,
): Promise<{ lines: TraceLine[]; next: number | null }> {
  if (artifact_id !== null || !readsApp) throw new Refusal("forbidden", "This link does not show you the run's trace.");
  const rows = await eventsNamingStage(db, run.id, stageId, { after: cursor, limit: TRACE_PAGE });
  const lines = rows.flatMap(({ seq, body, created_at }) =>
    body.type === "trace" && body.kind !== "delta" && body.stage_id === stageId
      ? [{ ...body, seq, at: created_at.toISOString() }]
      : [],
  );
  return { lines: lines.map(withoutCallbackAddresses), next: rows[TRACE_PAGE - 1]?.seq ?? null };
}

async function readSharedRun(
  db: Db,
  share: OpenShare,
  definition: AppDefinition,
): Promise<z.output<typeof sharedRunSchema>> {
  const { run, readsApp } = share;
  const given = new Map(Object.entries(run.input));
  const answers = definition.input_schema.flatMap((field) => {
    const value = given.get(field.id);
    return value === undefined ? [] : [{ id: field.id, label: fieldName(field), text: describeShared(field, value) }];
  });
  const shown = { ...(await readProgress(db, run, definition)), answers };
  if (!readsApp) return { ...shown, details: null };
  const details = {
    error: run.error?.message ?? null,
    stage_types: Object.fromEntries(definition.stages.map(({ id, stage_type }) => [id, stage_type])),
    artifacts: (await openArtifacts(db, share)).map(toArtifact),
  };
  return { ...shown, details };
}

function describeShared(field: Field, value: FieldValue): string {
  if (field.type !== "file") return describeAnswer(field, value);
  return field.multiple ? "Uploaded files" : "An uploaded file";
}

async function openArtifacts(db: Db, { run, artifact_id, readsApp }: OpenShare): Promise<ArtifactRow[]> {
  if (artifact_id !== null) return [(await findArtifact(db, artifact_id)) ?? []].flat();
  // What a stage made may hold the address of a callback, which works until the run ends.
  if (readsApp && (run.callback_secret === null || run.ended_at))
    return findArtifacts(db, { run_id: run.id, role: "output" });
  return (await finalArtifacts(db, run, await runDefinition(db, run))).map(({ artifact }) => artifact);
}
