import { z } from "zod";
import type { TraceLine } from "../../../shared/run/run-view.ts";
import { type RunRow, runsView } from "../../kernel/index.ts";
import { type Db, newId, storableText } from "../../platform/db/index.ts";
import { type Actor, byId, memberRoute, publicRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { auditedApp, isOpenTo, loadApp, ownerIdsOpenTo, requireApp } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { requireArtifact, requireOwnRun, requireRun } from "../runs/index.ts";
import { audienceNow, openShare, readShare, readSharedTrace, sharedSchema, widestAudience } from "./open-share.ts";
import type { ShareRow } from "./tables.ts";

const audienceSchema = z.enum(["members", "anyone"]);
const reachSchema = z.enum(["nobody", ...audienceSchema.options]);

const subjectSchema = z.strictObject({
  execution_id: z.string().optional().describe("The run to share. Give this or artifact_id"),
  artifact_id: z.string().optional(),
});
type Subject = z.output<typeof subjectSchema>;

const newShareSchema = subjectSchema.extend({
  audience: audienceSchema.optional().describe("By default, the widest that the App's visibility allows"),
  expires_at: z.iso
    .datetime({ offset: true })
    .refine((moment) => Date.parse(moment) > Date.now(), "Choose a time in the future.")
    .nullish(),
});

const shareSchema = z.object({
  id: z.string(),
  url: z.string(),
  audience: audienceSchema,
  opens_for: reachSchema.describe("Whom it opens for now, beside its maker"),
  created_at: z.string(),
  expires_at: z.string().nullable(),
});
type Share = z.output<typeof shareSchema>;

const shareListSchema = z.object({
  widest_audience: reachSchema,
  links: z.array(shareSchema).describe("Newest first, without those that have expired"),
});

interface Sharer {
  db: Db;
  actor: Actor;
  http: { origin: string };
}

/** Only its runner shares a run or a part of it: a reviewer may not pass on what a gate showed. */
async function requireSubject({ db, actor }: Sharer, { execution_id, artifact_id }: Subject): Promise<RunRow> {
  const id = artifact_id === undefined ? execution_id : (await requireArtifact(db, actor, artifact_id)).run_id;
  if (id === undefined || (execution_id !== undefined && artifact_id !== undefined)) {
    throw new Refusal("invalid", "Name what to share by execution_id or by artifact_id, and not both.");
  }
  if (artifact_id === undefined) return requireOwnRun(db, actor, id);
  const run = await requireRun(db, id);
  if (!(await isOpenTo(db, actor, run.runner_id)))
    throw new Refusal("forbidden", "Only the person whose run made this can share it.");
  return run;
}

function toShare({ http }: Sharer, row: ShareRow, widest: Share["opens_for"]): Share {
  return {
    id: row.id,
    url: `${http.origin}/s/${row.id}`,
    audience: row.audience,
    opens_for: audienceNow(row, widest),
    created_at: row.created_at.toISOString(),
    expires_at: row.expires_at?.toISOString() ?? null,
  };
}

async function listShares(sharer: Sharer, subject: Subject): Promise<z.output<typeof shareListSchema>> {
  const { db } = sharer;
  const run = await requireSubject(sharer, subject);
  const app = await loadApp(db, run.app_id);
  const widest = widestAudience(app);
  const rows = await db
    .selectFrom("shares")
    .selectAll()
    .where("run_id", "=", run.id)
    .where("artifact_id", "is not distinct from", subject.artifact_id ?? null)
    .where((eb) => eb("expires_at", "is", null).or("expires_at", ">", new Date()))
    .orderBy("created_at", "desc")
    .execute();
  return { widest_audience: widest, links: rows.map((row) => toShare(sharer, row, widest)) };
}

async function createShare(sharer: Sharer, request: z.output<typeof newShareSchema>): Promise<Share> {
  const { db, actor } = sharer;
  const { artifact_id, expires_at } = request;
  const run = await requireSubject(sharer, request);
  const app = await requireApp(db, actor, run.app_id, "read");
  const widest = widestAudience(app);
  if (widest === "nobody") {
    throw new Refusal("forbidden", `${app.name} is private, so nothing from it can be shared by a link.`);
  }
  const audience = request.audience ?? widest;
  if (audienceNow({ audience }, widest) !== audience) {
    throw new Refusal("forbidden", `${app.name} is shared with the team, so its links open only for members.`);
  }
  const detail = { run: run.id, artifact: artifact_id, audience, expires_at };
  const row = await audited(db, { actor, action: "sharing.link_made", app: auditedApp(app.id), detail }, (trx) =>
    trx
      .insertInto("shares")
      .values({
        id: newId("share"),
        run_id: run.id,
        artifact_id,
        audience,
        expires_at: expires_at ? new Date(expires_at) : null,
      })
      .returningAll()
      .executeTakeFirstOrThrow(),
  );
  return toShare(sharer, row, widest);
}

async function revokeShare({ db, actor }: Sharer, id: string): Promise<void> {
  const share = await db
    .selectFrom("shares")
    .innerJoin(runsView, "runs.id", "run_id")
    .select(["app_id", "run_id", "artifact_id"])
    .where("shares.id", "=", storableText(id))
    .where("runner_id", "in", ownerIdsOpenTo(db, actor))
    .executeTakeFirst();
  if (!share) throw new Refusal("not_found", "There is no such link, or it is not yours to revoke.");
  const detail = { run: share.run_id, artifact: share.artifact_id ?? undefined };
  await audited(db, { actor, action: "sharing.link_revoked", app: auditedApp(share.app_id), detail }, (trx) =>
    trx.deleteFrom("shares").where("id", "=", id).execute(),
  );
}

const SHARES = "/api/shares";

const traceLineSchema = z
  .object({ seq: z.int(), at: z.string(), iteration: z.string().optional(), item: z.int().nullable() })
  .and(z.custom<TraceLine>());

export const sharesRouter = router({
  list: memberRoute("GET", SHARES, "List the links to one of your runs or artifacts")
    .input(subjectSchema)
    .output(shareListSchema)
    .query(({ ctx, input }) => listShares(ctx, input)),

  create: memberRoute("POST", SHARES, "Share a run or an artifact by a link", { status: 201 })
    .input(newShareSchema)
    .output(shareSchema)
    .mutation(({ ctx, input }) => createShare(ctx, input)),

  revoke: memberRoute("DELETE", `${SHARES}/:id`, "Revoke a link")
    .input(byId)
    .output(byId)
    .mutation(async ({ ctx, input }) => {
      await revokeShare(ctx, input.id);
      return input;
    }),

  open: publicRoute("GET", `${SHARES}/:id`, "Read what a link shares")
    .input(byId)
    .output(sharedSchema)
    .query(async ({ ctx: { db, actor }, input }) => readShare(db, await openShare(db, actor, input.id))),

  trace: memberRoute("GET", `${SHARES}/:id/stages/:stage_id/trace`, "Read a shared stage's trace")
    .input(byId.extend({ stage_id: z.string(), cursor: z.int32().min(0).nullish() }))
    .output(z.object({ lines: z.array(traceLineSchema), next: z.int().nullable().describe("The next `cursor`") }))
    .query(async ({ ctx: { db, actor }, input }) =>
      readSharedTrace(db, await openShare(db, actor, input.id), input.stage_id, input.cursor ?? 0),
    ),
});
