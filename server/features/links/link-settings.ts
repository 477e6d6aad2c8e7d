import type { Selectable } from "kysely";
import { z } from "zod";
import { breakage } from "../../../shared/app/breakage.ts";
import { choiceKey, type ModelChoice } from "../../../shared/app/model-choice.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { toolsOf } from "../../../shared/app/stage-skills.ts";
import { mayCall, modelCallOf } from "../../../shared/kinds/registry.ts";
import { unpricedModel } from "../../../shared/models/price.ts";
import { changesBetween } from "../../../shared/team/audit.ts";
import { type Database, type Db, newId } from "../../platform/db/index.ts";
import { type Actor, type Context, memberRoute, Refusal, router, type Services } from "../../platform/rpc/index.ts";
import { auditedApp, type Candidate, loadDefinition, requireApp, runningVersion } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { admitRun, appTree, personOf } from "../connects/index.ts";
import { readMeter } from "./link-limits.ts";

type Unpriced = z.output<typeof linkSettingsSchema>["unpriced"][number];

/** A provider that names no model is asked for its list. */
const MODEL_LIST_MS = 3000;

function count(most: number): z.ZodInt {
  const error = `Enter a whole number from 1 to ${most.toLocaleString("en")}.`;
  return z.int({ error }).min(1, { error }).max(most, { error });
}

const NOT_AN_AMOUNT = { error: "Enter an amount above 0, like 2 or 0.25." };

const linkLimitsSchema = z.strictObject({
  runs_per_minute: count(1000),
  runs_per_day: count(1_000_000),
  runs_per_visitor: count(1_000_000).describe("In a day, from one network address"),
  cost_per_day_usd: z.number(NOT_AN_AMOUNT).positive(NOT_AN_AMOUNT),
  visitor_cost_percent: count(100).describe("How much of the day's cost one visitor may take"),
});

const linkSettingsSchema = linkLimitsSchema.extend({
  enabled: z.boolean().describe("The App's `public_link`"),
  token: z.string(),
  url: z.string(),
  lacks: z.string().nullable().describe("What the App needs and a visitor's run has not, which closes the form"),
  today: z.object({ runs: z.number(), cost_usd: z.number() }),
  unpriced: z
    .array(
      z.object({
        name: z.string(),
        remedy: z.string(),
        second: z.literal(true).optional().describe("It is a second model, reached only while the first is down"),
      }),
    )
    .describe("The models and services that the App uses and that have no price. A visitor's run fails at them"),
});

/** A link that is off can still be read, limited and replaced, so that an address which got out need never open again. */
async function requireLink(
  db: Db,
  actor: Actor,
  appId: string,
): Promise<Selectable<Database["public_links"]> & { token: string; enabled: boolean }> {
  const app = await requireApp(db, actor, appId, "own");
  const link = await db.selectFrom("public_links").selectAll().where("app_id", "=", app.id).executeTakeFirst();
  if (link?.token && !app.archived_at) return { ...link, token: link.token, enabled: app.public_link };
  throw new Refusal("not_found", `${app.name} has no public link. Turn \`public_link\` on to make one.`);
}

async function readLink(
  context: Context & { actor: Actor },
  appId: string,
): Promise<z.output<typeof linkSettingsSchema>> {
  const { db, actor, http } = context;
  const { app_id, token, ...limits } = await requireLink(db, actor, appId);
  const today = {
    runs: await readMeter(db, app_id, "runs_a_day"),
    cost_usd: await readMeter(db, app_id, "dollars_a_day"),
  };
  const version = runningVersion(await requireApp(db, actor, app_id, "own"));
  const definition = await loadDefinition(db, app_id, version);
  const run = { app_id, app_version: version, runner_id: actor.id, is_public: true, definition, willRun: () => true };
  const lacks = (await admitRun(db, context.skills.describe(null), run)).error?.message ?? null;
  const unpriced = await findUnpriced(context, actor, app_id, version);
  return { ...limits, token, url: `${http.origin}/p/${token}`, today, lacks, unpriced };
}

/** Why visitors could not run a version that is about to go live. */
export async function brokenLink(services: Services, { app, version, definition }: Candidate): Promise<Problem[]> {
  const { db, skills } = services;
  if (!app.public_link) return [];
  const run = { app_id: app.id, app_version: version, runner_id: app.owner_id, is_public: true, definition };
  const { error } = await admitRun(db, skills.describe(null), { ...run, willRun: () => true });
  if (error) return [breakage("breaks_link", `The public link cannot run this version. ${error.message}`)];
  const unpriced = await findUnpriced(services, await personOf(db, app.owner_id), app.id, version);
  const names = unpriced.flatMap(({ name, second }) => (second ? [] : name)).join(", ");
  return names ? [breakage("breaks_link", `Runs from the public link fail at what has no price: ${names}.`)] : [];
}

/** In one version, and in the Apps that it starts. */
async function findUnpriced(context: Services, owner: Actor, appId: string, version: number): Promise<Unpriced[]> {
  const { db } = context;
  const tree = await appTree(db, owner, [{ appId, version, definition: await loadDefinition(db, appId, version) }]);
  const stages = tree.flatMap(({ definition }) => definition.stages);
  const signal = AbortSignal.timeout(MODEL_LIST_MS);
  const fallbacks = stages.flatMap((stage) => modelCallOf(stage)?.fallback ?? []);
  const [firsts, seconds] = await Promise.all([
    unpricedModels(context, stages, signal),
    unpricedChoices(context, fallbacks, signal),
  ]);
  // Of two with one name, the later is kept.
  const found = [...seconds.map((one): Unpriced => ({ ...one, second: true })), ...firsts];
  const skills = await context.skills.list(null);
  const tools = tree.flatMap(({ definition }) =>
    definition.stages.flatMap((stage) => toolsOf(definition, stage, skills).filter(({ name }) => mayCall(stage, name))),
  );
  for (const tool of new Set(tools)) {
    const unpriced = (await tool.quote?.({}))?.unpriced;
    if (unpriced) found.push(unpriced);
  }
  return [...new Map(found.map((one) => [one.name, one])).values()];
}

/** Of the models that the stages ask first. */
export function unpricedModels(
  services: Pick<Services, "models">,
  stages: Stage[],
  signal: AbortSignal,
): Promise<Unpriced[]> {
  const agents = stages.flatMap((stage) => modelCallOf(stage) ?? []);
  return unpricedChoices(services, agents, signal);
}

async function unpricedChoices(
  { models }: Pick<Services, "models">,
  all: ModelChoice[],
  signal: AbortSignal,
): Promise<Unpriced[]> {
  const choices = new Map(all.map((choice) => [choiceKey(choice), choice]));
  // A model that cannot be found fails the owner's own runs too, which say why.
  const resolved = await Promise.allSettled([...choices.values()].map((choice) => models.resolve(choice, signal)));
  return resolved.flatMap((model) =>
    model.status === "fulfilled" && !model.value.price ? unpricedModel(model.value.name) : [],
  );
}

async function limitLink(
  db: Db,
  actor: Actor,
  appId: string,
  limits: Partial<z.output<typeof linkLimitsSchema>>,
): Promise<void> {
  const { app_id, token, ...before } = await requireLink(db, actor, appId);
  const changes = changesBetween(before, limits);
  await audited(
    db,
    { actor, action: "sharing.public_link_limited", app: auditedApp(app_id), detail: limits, changes },
    (trx) =>
      trx
        .updateTable("public_links")
        .set({ app_id, ...limits })
        .where("app_id", "=", app_id)
        .execute(),
  );
}

async function replaceLink(db: Db, actor: Actor, appId: string): Promise<void> {
  const { app_id } = await requireLink(db, actor, appId);
  await audited(db, { actor, action: "sharing.public_link_replaced", app: auditedApp(app_id) }, (trx) =>
    trx
      .updateTable("public_links")
      .set({ token: newId("form") })
      .where("app_id", "=", app_id)
      .execute(),
  );
}

export async function endPublicLink(trx: Db, app_id: string): Promise<void> {
  await trx.updateTable("public_links").set({ token: null }).where("app_id", "=", app_id).execute();
}

/** A link that is turned on again has the address that it had. */
export async function givePublicLink(trx: Db, app_id: string): Promise<void> {
  const token = newId("form");
  await trx
    .insertInto("public_links")
    .values({ app_id, token })
    .onConflict((conflict) => conflict.column("app_id").doUpdateSet({ token }).where("public_links.token", "is", null))
    .execute();
}

const LINK = "/api/apps/:id/public-link";
const byApp = z.object({ id: z.string() });

/** The owner's side. `apps.setAccess` turns the link on and off. */
export const publicLinksRouter = router({
  get: memberRoute("GET", LINK, "Read an App's public link, its limits and today's use")
    .input(byApp)
    .output(linkSettingsSchema)
    .query(({ ctx, input }) => readLink(ctx, input.id)),

  setLimits: memberRoute("PUT", LINK, "Set a public link's rate limit and daily budget")
    .input(linkLimitsSchema.partial().extend(byApp.shape))
    .output(linkSettingsSchema)
    .mutation(async ({ ctx, input: { id, ...limits } }) => {
      await limitLink(ctx.db, ctx.actor, id, limits);
      return readLink(ctx, id);
    }),

  replace: memberRoute("POST", `${LINK}/replace`, "Revoke a public link and make a new one")
    .input(byApp)
    .output(linkSettingsSchema)
    .mutation(async ({ ctx, input }) => {
      await replaceLink(ctx.db, ctx.actor, input.id);
      return readLink(ctx, input.id);
    }),
});
