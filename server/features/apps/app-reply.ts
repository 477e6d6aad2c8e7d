import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { positionSchema } from "../../../shared/app/ids.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import type { APP_FACTS } from "../../../shared/app/tolerated-keys.ts";
import { isError, isLatent, validate } from "../../../shared/app/validate.ts";
import { VISIBILITIES, visibilityOf } from "../../../shared/app/visibility.ts";
import { STAGE_TYPES } from "../../../shared/kinds/registry.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, issueSchema, type Page, Refusal, toPage } from "../../platform/rpc/index.ts";
import { type AppRow, type Caller, requireApp, rightsOver, runningVersion, visibleApps } from "./access.ts";
import { capabilitiesFor } from "./app-capabilities.ts";
import { findGaps } from "./gaps.ts";
import { editorEmailsOf } from "./sharing.ts";
import { loadDefinition } from "./versions/load-definition.ts";

/** A person or an App. */
export const namedSchema = z.object({ id: z.string(), name: z.string() });

/** It was parsed on its way in, and parsing it again would reorder its keys. */
export const storedDefinitionSchema = z.custom<AppDefinition>().meta({ $ref: "#/components/schemas/Definition" });

/** Left whole for `readDefinition`, which reports its problems by their own paths. */
export const writtenDefinitionSchema = z.unknown().meta({ $ref: "#/components/schemas/WrittenDefinition" });

const stageTypeSchema = z.enum(STAGE_TYPES);

const sketchSchema = z.object({
  width: z.number(),
  height: z.number(),
  tile_size: z.number(),
  tiles: z.array(positionSchema.extend({ type: stageTypeSchema })),
  links: z.array(z.array(positionSchema)),
  more: z.number().describe("How many stages did not fit"),
});

export const cardSchema = z.object({
  name: z.string(),
  description: z.string().nullable(),
  icon: z.string().nullable(),
  tags: z.array(z.string()),
  stage_types: z.array(stageTypeSchema).describe("In the order of flow."),
  sketch: sketchSchema.describe("A small picture of the graph: tiles and lines, in pixels."),
});

const appFactsSchema = z.object({
  id: z.string(),
  version: z.int(),
  live_version: z.int().nullable().describe("The one that runs where none is named. Null follows every save"),
  owner: namedSchema,
  shared_with_team: z.boolean(),
  public_link: z.boolean(),
  visibility: z.enum(VISIBILITIES).describe("The wider of those two that is on"),
  run_role: z.enum(["everyone", "admins", "members"]),
  can: z.object({ run: z.boolean(), edit: z.boolean(), own: z.boolean() }).describe("What you may do with it"),
  template_id: z.string().nullable(),
  forked_from: z
    .object({ id: z.string(), version: z.int().describe("The last one that this fork has taken in") })
    .nullable(),
  published: z.boolean().describe("Whether it is a template in the team's gallery"),
  created_at: z.string(),
  updated_at: z.string(),
  archived_at: z.string().nullable(),
});
type AppFacts = z.output<typeof appFactsSchema>;

const detailsSchema = appFactsSchema.extend({
  editors: z.array(z.string()).describe("Emails"),
  warnings: z.array(issueSchema.extend({ code: z.string() }).and(z.custom<Problem>())),
});
type Details = z.output<typeof detailsSchema>;

export const appReplySchema = detailsSchema.and(storedDefinitionSchema).meta({ id: "App" });

/** Holds only facts that `readDefinition` takes back, so that read, edit, write works. */
export type AppReply = AppDefinition & Pick<Details, (typeof APP_FACTS)[number]>;

export function factsOf(app: AppRow, actor: Actor): AppFacts {
  const { id, shared_with_team, public_link, run_role, template_id, upstream_id, upstream_version } = app;
  return {
    id,
    version: app.current_version,
    live_version: app.live_version,
    owner: { id: app.owner_id, name: app.owner_name },
    shared_with_team,
    public_link,
    visibility: visibilityOf(app),
    run_role,
    can: rightsOver(app, actor),
    template_id,
    forked_from: upstream_id && upstream_version ? { id: upstream_id, version: upstream_version } : null,
    published: app.published_at !== null,
    created_at: app.created_at.toISOString(),
    updated_at: app.updated_at.toISOString(),
    archived_at: app.archived_at?.toISOString() ?? null,
  };
}

/** By default at its latest version, which is the one to edit. */
export async function getApp(
  { db, actor, capabilities }: Caller,
  appId: string,
  at?: number | "live",
): Promise<AppReply> {
  const app = await requireApp(db, actor, appId, "read");
  const version = at === "live" ? runningVersion(app) : (at ?? app.current_version);
  const definition = await loadDefinition(db, app.id, version);
  return {
    ...factsOf(app, actor),
    version,
    ...definition,
    editors: await editorEmailsOf(db, app.id),
    warnings: validate(definition, {
      ...(await capabilitiesFor({ db, actor, capabilities }, definition)),
      gaps: await findGaps(db, actor, app, definition),
    }).filter((problem) => !isError(problem) || isLatent(problem)),
  };
}

export const appSummarySchema = appFactsSchema.extend({ ...cardSchema.shape, description: z.string() });
type AppSummary = z.output<typeof appSummarySchema>;

/** The most recently saved first. */
export async function listApps(
  db: Db,
  actor: Actor,
  { archived, limit, cursor }: { archived: boolean; limit: number; cursor?: string | null },
): Promise<Page<AppSummary>> {
  let query = visibleApps(db, actor).where("archived_at", archived ? "is not" : "is", null);
  if (actor.token?.app_id) query = query.where("apps.id", "=", actor.token.app_id);
  if (cursor) {
    const [, time, id] = /^(\d{1,13})\.(\w+)$/.exec(cursor) ?? [];
    if (!id) throw new Refusal("bad_request", "This cursor is not one that a list of Apps gave out.");
    query = query.where((eb) =>
      eb(eb.refTuple("apps.updated_at", "apps.id"), "<", eb.tuple(new Date(Number(time)), id)),
    );
  }
  const rows = await query
    .orderBy("apps.updated_at", "desc")
    .orderBy("apps.id", "desc")
    .limit(limit + 1)
    .execute();
  const apps = rows.map((app) => ({ ...factsOf(app, actor), name: app.name, ...app.outline }));
  return toPage(apps, limit, (last) => `${Date.parse(last.updated_at)}.${last.id}`);
}
