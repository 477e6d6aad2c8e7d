import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, type Page, toPage, Refusal } from "../../platform/rpc/index.ts";
import { visibleApps } from "./access.ts";
import { appFactsSchema, factsOf } from "./app-reply.ts";
import { cardSchema } from "./reply-schemas.ts";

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
