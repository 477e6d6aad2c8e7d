import { sql } from "kysely";
import { z } from "zod";
import { outlineOf } from "../../../shared/app/outline.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { requireApp, visibleApps } from "../apps/access.ts";
import { cardSchema, namedSchema } from "../apps/reply-schemas.ts";
import { requireReadable } from "../apps/versions/savable.ts";
import { audited } from "../audit/record-audit.ts";
import { TEMPLATES } from "./templates.ts";

export const templateSummarySchema = cardSchema.extend({
  /** For one of the team's, the App's. */
  id: z.string(),
  /** Null for one that is built in. */
  owner: namedSchema.nullable(),
  forks: z.number(),
});
type TemplateSummary = z.output<typeof templateSummarySchema>;

export const publicationSchema = z.object({ id: z.string(), published: z.boolean() });
type Publication = z.output<typeof publicationSchema>;

/** The built-in templates, then the team's, the most forked first. */
export async function listTemplates(db: Db, actor: Actor): Promise<TemplateSummary[]> {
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
  const team = published.map(({ id, name, outline, owner_id, owner_name }) => ({
    id,
    name,
    ...outline,
    owner: { id: owner_id, name: owner_name },
    forks: forks.get(id) ?? 0,
  }));
  return [...builtIn, ...team.sort((a, b) => b.forks - a.forks)];
}

/** By the id of the App or the built-in template that they came from. */
async function countForks(db: Db): Promise<Map<string | null, number>> {
  const rows = await db
    .selectFrom("apps")
    .select((eb) => [eb.fn.coalesce("upstream_id", "template_id").as("origin"), eb.fn.countAll<number>().as("count")])
    .where("archived_at", "is", null)
    .groupBy("origin")
    .execute();
  return new Map(rows.map(({ origin, count }) => [origin, count]));
}

/** A template is open to the team, so a private App stops being private. */
export async function publishApp(db: Db, actor: Actor, appId: string): Promise<Publication> {
  const { id, name, archived_at, published_at } = await requireApp(db, actor, appId, "own");
  if (archived_at) throw new Refusal("not_found", `${name} is archived. Restore it before you publish it.`);
  if (!published_at) {
    await audited(db, { actor, action: "sharing.published", app_id: id }, (trx) =>
      trx
        .updateTable("apps")
        .set({ published_at: sql`now()`, visibility: sql`coalesce(nullif(visibility, 'private'), 'team')` })
        .where("id", "=", id)
        .execute(),
    );
  }
  return { id, published: true };
}

/** The App stays shared, so that its forks can go on pulling from it. */
export async function unpublishApp(db: Db, actor: Actor, appId: string): Promise<Publication> {
  const { id, published_at } = await requireApp(db, actor, appId, "own");
  if (published_at) {
    await audited(db, { actor, action: "sharing.unpublished", app_id: id }, (trx) =>
      trx.updateTable("apps").set({ published_at: null }).where("id", "=", id).execute(),
    );
  }
  return { id, published: false };
}
