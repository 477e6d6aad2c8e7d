import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { directorySchema, groupSchema } from "../../../shared/team/directory.ts";
import { gatesView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, adminRoute, byId, memberRoute, router, type Services } from "../../platform/rpc/index.ts";
import { visibleApps } from "../apps/index.ts";
import {
  createGroup,
  deleteGroup,
  groupFormSchema,
  listGroups,
  loadDirectory,
  requireGroup,
  updateGroup,
} from "../groups/index.ts";
import { stagesNaming } from "./named-in-apps.ts";
import { refreshReviewers } from "./reassign.ts";

const usesSchema = z.object({
  apps: z.array(z.object({ id: z.string(), name: z.string() })).describe("The Apps that name it, of those you can see"),
  hidden_apps: z.int().describe("How many others name it"),
  waiting_reviews: z.int(),
});

const namesGroup = (id: string): RawBuilder<boolean> => sql<boolean>`strpos(routing::text, ${id}) > 0`;

async function usesOf(
  { db, features, actor }: Services & { actor: Actor },
  groupId: string,
): Promise<z.output<typeof usesSchema>> {
  const { id } = await requireGroup(db, groupId);
  const appIds = new Set((await stagesNaming(db, id)).map(({ app_id }) => app_id));
  for (const feature of features)
    for (const appId of (await feature.appsNamingGroup?.(db, id)) ?? []) appIds.add(appId);
  const apps = await visibleApps(db, actor)
    .where(sql<boolean>`apps.id = any(${[...appIds]})`)
    .orderBy("apps.name")
    .execute();
  const { waiting_reviews } = await db
    .selectFrom(gatesView)
    .select(sql<number>`count(*)::int`.as("waiting_reviews"))
    .where("status", "=", "pending")
    .where(namesGroup(id))
    .executeTakeFirstOrThrow();
  return { apps, hidden_apps: appIds.size - apps.length, waiting_reviews };
}

/** The reviews that wait change hands with the group, and those that opened meanwhile just after it. */
async function changeGroup<T>(db: Db, id: string, change: (trx: Db) => Promise<T>): Promise<T> {
  const changed = await db.transaction().execute(async (trx) => {
    const result = await change(trx);
    await refreshReviewers(trx, namesGroup(id));
    return result;
  });
  await refreshReviewers(db, namesGroup(id));
  return changed;
}

export const groupsRouter = router({
  directory: memberRoute("GET", "/api/directory", "List the people and groups that an App can name", {
    token: ["read"],
  })
    .output(directorySchema)
    .query(({ ctx }) => loadDirectory(ctx.db)),

  list: memberRoute("GET", "/api/groups", "List the groups", { token: ["read"] })
    .output(z.array(groupSchema))
    .query(({ ctx }) => listGroups(ctx.db)),

  create: adminRoute("POST", "/api/groups", "Make a group", { status: 201 })
    .input(groupFormSchema.extend({ members: groupFormSchema.shape.members.default([]) }))
    .output(groupSchema)
    .mutation(({ ctx: { db, actor }, input }) => db.transaction().execute((trx) => createGroup(trx, actor, input))),

  update: adminRoute("PUT", "/api/groups/:id", "Rename a group, or say who is in it")
    .input(groupFormSchema.partial().extend(byId.shape))
    .output(groupSchema)
    .mutation(({ ctx, input: { id, ...form } }) =>
      changeGroup(ctx.db, id, (trx) => updateGroup(trx, ctx.actor, id, form)),
    ),

  uses: adminRoute("GET", "/api/groups/:id/uses", "List what names a group", { token: ["read"] })
    .input(byId)
    .output(usesSchema)
    .query(({ ctx, input }) => usesOf(ctx, input.id)),

  remove: adminRoute("DELETE", "/api/groups/:id", "Delete a group, and list what named it")
    .input(byId)
    .output(usesSchema)
    .mutation(async ({ ctx, input: { id } }) => {
      const uses = await usesOf(ctx, id);
      await changeGroup(ctx.db, id, (trx) => deleteGroup(trx, ctx.actor, id));
      return uses;
    }),
});
