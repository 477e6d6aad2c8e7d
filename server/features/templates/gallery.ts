import { z } from "zod";
import { type FormInput, fieldValueSchema } from "../../../shared/app/field.ts";
import { defaultInput } from "../../../shared/app/form-input.ts";
import { outlineOf } from "../../../shared/app/outline.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { contentFromText, storeContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, byId, memberRoute, orRefuse, Refusal, router, type Services } from "../../platform/rpc/index.ts";
import {
  type AppReply,
  appReplySchema,
  appsView,
  type Caller,
  cardSchema,
  findApp,
  insertApp,
  loadDefinition,
  namedSchema,
  publishApp,
  requireReadable,
  unpublishApp,
  visibleApps,
} from "../apps/index.ts";
import { assess } from "../connects/index.ts";
import { createUpload } from "../files/index.ts";
import { forkApp } from "../forks/index.ts";
import { replacePins } from "../runs/index.ts";
import { createTrigger } from "../triggers/index.ts";
import { cleanASpreadsheet } from "./clean-a-spreadsheet.ts";
import { companyBrief } from "./company-brief.ts";
import { draftUntilApproved } from "./draft-until-approved.ts";
import { emailTriage } from "./email-triage.ts";
import { giftFinder } from "./gift-finder.ts";
import { invoiceCheck } from "./invoice-check.ts";
import { issueTriage } from "./issue-triage.ts";
import { newsDigest } from "./news-digest.ts";
import { outreachPipeline } from "./outreach-pipeline.ts";
import { plainEnglishExplainer } from "./plain-english-explainer.ts";
import type { SampleOutput, Template } from "./template.ts";
import { ticketReport } from "./ticket-report.ts";

/** In the order that the library shows them. */
export const TEMPLATES: readonly Template[] = [
  cleanASpreadsheet,
  plainEnglishExplainer,
  outreachPipeline,
  emailTriage,
  companyBrief,
  giftFinder,
  invoiceCheck,
  ticketReport,
  draftUntilApproved,
  issueTriage,
  newsDigest,
];

const templateSummarySchema = cardSchema.extend({
  /** For one of the team's, the App's. */
  id: z.string(),
  /** Null for one that is built in. */
  owner: namedSchema.nullable(),
  forks: z.number(),
});
type TemplateSummary = z.output<typeof templateSummarySchema>;

const publicationSchema = z.object({ id: z.string(), published: z.boolean() });

/** The built-in templates, then the team's, the most forked first. */
async function listTemplates(db: Db, actor: Actor): Promise<TemplateSummary[]> {
  const forks = await countForks(db);
  const published = await visibleApps(db, actor)
    .where("published_at", "is not", null)
    .where("archived_at", "is", null)
    .orderBy("published_at")
    .execute();
  const builtIn = TEMPLATES.map(({ id, document }) => ({
    id,
    name: document.name,
    ...outlineOf(requireReadable(document)),
    owner: null,
    forks: forks.get(id) ?? 0,
  }));
  const team: TemplateSummary[] = [];
  for (const { id, name, outline, live_version, owner_id, owner_name } of published) {
    // A card shows what a fork would get.
    const live = live_version === null ? undefined : await loadDefinition(db, id, live_version);
    const card = live ? { name: live.name, ...outlineOf(live) } : { name, ...outline };
    team.push({ id, ...card, owner: { id: owner_id, name: owner_name }, forks: forks.get(id) ?? 0 });
  }
  return [...builtIn, ...team.sort((a, b) => b.forks - a.forks)];
}

async function forkTemplate(caller: Caller & Services, templateId: string): Promise<AppReply> {
  if ((await findApp(caller.db, caller.actor, templateId))?.published_at) return forkApp(caller, templateId);
  const { id, document, trigger, sampleOutputs = [] } = requireTemplate(templateId);
  const summary = `Forked from the template ${document.name}`;
  const app = await insertApp(caller, requireReadable(document), { source: "template", summary, template_id: id });
  for (const stage of app.stages) {
    const samples = sampleOutputs.filter((sample) => sample.stage === stage.id);
    if (samples.length > 0) await pinSamples(caller, app.id, stage, samples);
  }
  if (trigger) {
    const belongs_to = (await usesOwnConnect(caller, app)) ? "me" : "app";
    await createTrigger(caller, { ...trigger, app_id: app.id, enabled: false, belongs_to });
  }
  return app;
}

/** What belongs to a new App has no connects, so it could do less than what belongs to someone who has one. */
async function usesOwnConnect({ db, actor, skills }: Caller & Services, { id, version }: AppReply): Promise<boolean> {
  const source = { appId: id, version, definition: await loadDefinition(db, id, version) };
  const { needs } = await assess(db, skills.describe(actor.id), actor, [source]);
  return needs.some(({ required, provider }) => required || provider?.connect);
}

/** A form input that is ready to run. Its files become uploads of the caller's. */
async function sampleInput({ db, actor }: Caller, templateId: string): Promise<FormInput> {
  const { document, sample } = requireTemplate(templateId);
  const today = new Date().toISOString().slice(0, 10);
  const fields = requireReadable(document).input_schema;
  const input = { ...defaultInput(fields, today), ...sample.input };
  for (const field of fields.filter((each) => each.type === "file")) {
    const ids: string[] = [];
    for (const file of sample.files?.filter((each) => each.field === field.id) ?? []) {
      const bytes = "text" in file ? Buffer.from(file.text) : await file.bytes();
      ids.push((await createUpload(db, actor.id, { name: file.name, mime: file.mime, bytes })).id);
    }
    if (ids[0]) input[field.id] = field.multiple ? ids : ids[0];
  }
  return input;
}

export const templatesRouter = router({
  list: memberRoute("GET", "/api/templates", "List the templates, built-in and the team's", { token: ["read"] })
    .output(z.array(templateSummarySchema))
    .query(({ ctx }) => listTemplates(ctx.db, ctx.actor)),

  publish: memberRoute("POST", "/api/apps/:id/publish", "Put an App in the team's gallery")
    .input(byId)
    .output(publicationSchema)
    .mutation(async ({ ctx, input: { id } }) => {
      await publishApp(ctx.db, ctx.actor, id);
      return { id, published: true };
    }),

  unpublish: memberRoute("DELETE", "/api/apps/:id/publish", "Take an App out of the gallery")
    .input(byId)
    .output(publicationSchema)
    .mutation(async ({ ctx, input: { id } }) => {
      await unpublishApp(ctx.db, ctx.actor, id);
      return { id, published: false };
    }),

  fork: memberRoute("POST", "/api/templates/:id/fork", "Make an App from a template", { status: 201 })
    .input(byId)
    .output(appReplySchema)
    .mutation(({ ctx, input }) => forkTemplate(ctx, input.id)),

  sample: memberRoute("POST", "/api/templates/:id/sample", "Get a sample input for a template's form", {
    token: ["run"],
  })
    .input(byId)
    .output(z.record(z.string(), fieldValueSchema))
    .mutation(({ ctx, input }) => sampleInput(ctx, input.id)),
});

/** By the id of the App or the built-in template that they came from. */
async function countForks(db: Db): Promise<Map<string | null, number>> {
  const rows = await db
    .selectFrom(appsView)
    .select((eb) => [eb.fn.coalesce("upstream_id", "template_id").as("origin"), eb.fn.countAll<number>().as("count")])
    .where("archived_at", "is", null)
    .groupBy("origin")
    .execute();
  return new Map(rows.map(({ origin, count }) => [origin, count]));
}

async function pinSamples({ db, actor }: Caller, appId: string, stage: Stage, samples: SampleOutput[]): Promise<void> {
  const contents = stage.artifact_defs.map(async (def) => {
    const text = samples.find(({ artifact }) => artifact === def.id)?.text ?? "";
    const content = orRefuse(await contentFromText(text, def), `The template's sample does not fit ${def.id}.`);
    return { def_uid: def.uid, ...(await storeContent(db, content, def.id)) };
  });
  const pinned = { app_id: appId, user_id: actor.id, stage_uid: stage.uid };
  await replacePins(db, pinned, await Promise.all(contents), { model_written_sample: true });
}

function requireTemplate(id: string): Template {
  const template = findTemplate(id);
  if (!template) throw new Refusal("not_found", "There is no such template.");
  return template;
}

function findTemplate(id: string): Template | undefined {
  return TEMPLATES.find((template) => template.id === id);
}
