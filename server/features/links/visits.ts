import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type DataType, formatSchema, refinementShape } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Field, fieldSchema } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { readingSchema } from "../../../shared/table/reading.ts";
import { publicLinkId } from "../../../shared/team/automation.ts";
import { findRun, type RunRow } from "../../kernel/index.ts";
import { type Db, newId, storableText } from "../../platform/db/index.ts";
import { type Context, invalidAt, publicRoute, Refusal, router, type Services } from "../../platform/rpc/index.ts";
import { hasHeir } from "../accounts/index.ts";
import { loadDefinition, runDefinition } from "../apps/index.ts";
import { admitRun } from "../connects/index.ts";
import {
  correctUpload,
  findUpload,
  findUploads,
  NO_SUCH_UPLOAD,
  previewUpload,
  type Upload,
  type UploadPreview,
  uploadPreviewSchema,
} from "../files/index.ts";
import { expectedVersionSchema, followHeir, launchRun, prepareInput, requireExpectedVersion } from "../runs/index.ts";
import { overLimit, spend, whySpent } from "./link-limits.ts";
import { unpricedModels } from "./link-settings.ts";
import { type OpenLink, openLink, visitorKey } from "./open-link.ts";
import { progressSchema, readProgress } from "./run-progress.ts";

const publicFormSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  icon: z.string().optional(),
  owner_name: z.string(),
  version: z.int(),
  input_schema: z.array(fieldSchema.and(z.object({ uid: z.string() }))),
  closed: z.string().nullable().describe("Why it takes no run now"),
});

async function readForm(
  services: Pick<Services, "db" | "models" | "skills">,
  link: OpenLink,
): Promise<z.output<typeof publicFormSchema>> {
  const { db, skills } = services;
  const { app_id, version, owner } = link;
  const definition = await loadDefinition(db, app_id, version);
  const run = { app_id, app_version: version, runner_id: owner.id, is_public: true, definition, willRun: () => true };
  // What the App lacks is not a stranger's to know.
  const closed =
    (await admitRun(db, skills.describe(null), run)).error || (await lacksPrice(services, definition))
      ? `This App cannot be run from its public link. ${owner.name} can see why in its settings.`
      : await whySpent(db, link);
  const { name, description, icon, input_schema } = definition;
  return { name, description, icon, input_schema, owner_name: owner.name, version, closed };
}

/** Starts a run of the live version as the App's owner, and returns the visitor's key to it. */
async function startVisit(
  { db, skills, kernel }: Pick<Services, "db" | "skills" | "kernel">,
  link: OpenLink,
  answers: Record<string, unknown>,
  expectedVersion?: number,
): Promise<string> {
  requireExpectedVersion(link.version, expectedVersion);
  const spent = await whySpent(db, link);
  if (spent) throw overLimit(spent);
  const { app_id, version, owner, token } = link;
  const definition = await loadDefinition(db, app_id, version);
  await admitFiles(db, link, definition, answers);
  const input = await prepareInput(db, owner, definition, answers);
  const visit = { id: newId("visit"), link_token: token, visitor: link.visitor };
  await db.transaction().execute(async (trx) => {
    await spend(trx, link, "runs_a_minute");
    await spend(trx, link, "runs_a_day");
    const { id: run_id } = await launchRun(
      { db: trx, skills, kernel },
      {
        app_id,
        app_version: version,
        runner_id: owner.id,
        trigger: "public_link",
        automation_id: publicLinkId(app_id),
        is_public: true,
        definition,
        ...input,
      },
    );
    const { has_left } = await trx
      .insertInto("visits")
      .values({ ...visit, run_id })
      .returning(hasHeir(owner.id).as("has_left"))
      .executeTakeFirstOrThrow();
    if (has_left) await followHeir({ db: trx, kernel }, owner.id);
  });
  return visit.id;
}

export async function requireVisit(db: Db, link: OpenLink, id: string): Promise<RunRow> {
  const visit = await db
    .selectFrom("visits")
    .select("run_id")
    .where((eb) => eb.and({ id: storableText(id), link_token: link.token }))
    .executeTakeFirst();
  const run = visit && (await findRun(db, visit.run_id));
  if (!run) throw new Refusal("not_found", "There is no such run. Its address is mistyped, or it has been deleted.");
  return run;
}

/** Counts as one read of a file. */
async function requireVisitorUpload(db: Db, link: OpenLink, id: string): Promise<Upload> {
  const upload = await findUpload(db, link.owner.id, id);
  if (upload?.link_token !== link.token) throw new Refusal("not_found", NO_SUCH_UPLOAD);
  await spend(db, link, "reads_a_minute");
  return upload;
}

/** Only as one of the form's fields would read it: a visitor may not have the server run a schema of their own. */
async function previewVisitorUpload(db: Db, link: OpenLink, id: string, type: DataType): Promise<UploadPreview> {
  const upload = await requireVisitorUpload(db, link, id);
  const { input_schema } = await loadDefinition(db, link.app_id, link.version);
  const asked = [type.format, type.columns, type.schema];
  const isAsked = (field: Field): boolean =>
    field.type === "file" && isDeepStrictEqual([field.format ?? "file", field.columns, field.schema], asked);
  if (!input_schema.some(isAsked)) {
    throw new Refusal("invalid", "This form has no such file field. It may have changed: reload the page.");
  }
  return previewUpload(db, upload, type);
}

/** Whether a run would fail at a model with no price. Where a condition may lead around it, the form stays open. */
async function lacksPrice(services: Pick<Services, "models">, { stages }: AppDefinition): Promise<boolean> {
  if (stages.some(({ run_if }) => run_if)) return false;
  // With an aborted signal, a stranger's look at the form asks no provider for its list of models.
  return (await unpricedModels(services, stages, AbortSignal.abort())).length > 0;
}

/** The run reads files as the owner, so a visitor must not be able to name one of the owner's own. */
async function admitFiles(
  db: Db,
  link: OpenLink,
  { input_schema }: AppDefinition,
  answers: Record<string, unknown>,
): Promise<void> {
  const isSent = (field: Field): boolean => field.type === "file" && Boolean(answers[field.id]);
  const sent = input_schema.filter(isSent);
  if (sent.length > 0) await spend(db, link, "reads_a_minute");
  for (const { id } of sent) {
    const ids = [answers[id]].flat().slice(0, LIMITS.filesInAField).map(String);
    const uploads = ids.length > 0 ? await findUploads(db, link.owner.id, ids) : [];
    if (uploads.some((upload) => upload.link_token !== link.token)) {
      throw invalidAt(`${FORM}.${id}`, NO_SUCH_UPLOAD);
    }
  }
}

const LINK = "/api/public/:token";
const byLink = z.object({ token: z.string() });
const byId = byLink.extend({ id: z.string() });

function open(context: Context, token: string): Promise<OpenLink> {
  const { db, http } = context;
  return openLink(db, token, visitorKey(context, http.address, http.headers.get("x-forwarded-for") ?? ""));
}

/** The visitor's side of a public link. The token is the only credential: being signed in changes nothing. */
export const visitsRouter = router({
  form: publicRoute("GET", LINK, "Read a public link's form")
    .input(byLink)
    .output(publicFormSchema)
    .query(async ({ ctx, input }) => readForm(ctx, await open(ctx, input.token))),

  start: publicRoute("POST", `${LINK}/runs`, "Start a run as a visitor", { status: 201 })
    .input(
      byLink.extend({ input: z.record(z.string(), z.unknown()).default({}), expected_version: expectedVersionSchema }),
    )
    .output(z.object({ id: z.string() }))
    .mutation(async ({ ctx, input: { token, input, expected_version } }) => ({
      id: await startVisit(ctx, await open(ctx, token), input, expected_version),
    })),

  get: publicRoute("GET", `${LINK}/runs/:id`, "Read a visitor's progress and results")
    .input(byId)
    .output(progressSchema)
    .query(async ({ ctx, input }) => {
      const run = await requireVisit(ctx.db, await open(ctx, input.token), input.id);
      return readProgress(ctx.db, run, await runDefinition(ctx.db, run));
    }),

  previewFile: publicRoute("POST", `${LINK}/files/:id/preview`, "Preview a visitor's upload")
    .input(byId.extend({ format: formatSchema.default("csv"), ...refinementShape, multiple: z.boolean().optional() }))
    .output(uploadPreviewSchema)
    .mutation(async ({ ctx, input: { token, id, ...type } }) =>
      previewVisitorUpload(ctx.db, await open(ctx, token), id, type),
    ),

  correctFile: publicRoute("POST", `${LINK}/files/:id/correct`, "Copy a visitor's upload, read another way")
    .input(byId.extend({ reading: readingSchema }))
    .output(z.object({ id: z.string(), name: z.string(), size: z.number() }))
    .mutation(async ({ ctx, input: { token, id, reading } }) =>
      correctUpload(ctx.db, await requireVisitorUpload(ctx.db, await open(ctx, token), id), reading),
    ),
});
