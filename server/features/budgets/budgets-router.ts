import { sql } from "kysely";
import { z } from "zod";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, adminRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { findUser, usersView } from "../accounts/index.ts";
import { appsView, auditedApp, visibleApps } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { currentMonth, SPENT } from "./spending.ts";

const settingSchema = z.strictObject({
  scope: z.enum(["run", "app", "person"]).describe("Each run of an App, an App's month, or a person's month"),
  subject_id: z
    .string()
    .nullable()
    .default(null)
    .describe("The App or the person; null for all that have none of their own"),
  limit_usd: z.number().min(0).nullable().describe("Null removes the budget"),
});

const budgetSchema = z.object({
  scope: settingSchema.shape.scope,
  subject_id: z.string().nullable(),
  subject_name: z.string().nullable(),
  limit_usd: z.number(),
  spent_usd: z.number().nullable().describe("This month, for one App's or one person's budget"),
  spenders: z
    .array(z.object({ id: z.string(), name: z.string(), spent_usd: z.number() }))
    .describe("For a monthly budget of every App or every person: those under it that have spent, the most first"),
});
type Budget = z.output<typeof budgetSchema>;

export const budgetsRouter = router({
  list: adminRoute("GET", "/api/budgets", "List the budgets", { token: ["read"] })
    .output(z.array(budgetSchema))
    .query(({ ctx }) => listBudgets(ctx.db, ctx.actor)),

  set: adminRoute("PUT", "/api/budgets", "Set or remove a budget")
    .input(settingSchema)
    .output(z.array(budgetSchema))
    .mutation(async ({ ctx: { db, actor }, input }) => {
      const { scope, subject_id } = input;
      const person = scope === "person" && subject_id ? await findUser(db, { id: subject_id }) : undefined;
      const app = scope === "app" && subject_id ? auditedApp(subject_id) : undefined;
      const settings = (trx: Db): Promise<AuditDetail | undefined> =>
        trx
          .selectFrom("budgets")
          .select(sql<number>`limit_usd::float8`.as("limit_usd"))
          .where((eb) => eb.and({ scope, subject_id: subject_id ?? "" }))
          .executeTakeFirst();
      await audited(
        db,
        { actor, action: "settings.budget_set", app, detail: { ...input, person: person?.email }, settings },
        (trx) => setBudget(trx, input),
      );
      return listBudgets(db, actor);
    }),
});

async function listBudgets(db: Db, reader: Actor): Promise<Budget[]> {
  const { rows } = await sql<Budget>`
    select budgets.scope, nullif(budgets.subject_id, '') as subject_id,
      case when apps.id is null then users.name else coalesce(seen.name, 'A private App') end as subject_name,
      limit_usd,
      case when budgets.scope <> 'run' and budgets.subject_id <> '' then coalesce((
        select sum(cost_usd) from ${SPENT} as spent
        where (spent.scope, spent.subject_id, spent.month) = (budgets.scope, budgets.subject_id, ${currentMonth()})
      ), 0)::float8 end as spent_usd,
      (
        select coalesce(json_agg(spender order by spent_usd desc, name), '[]') from (
          select spent.subject_id as id, coalesce(person.name, shown.name, 'A private App') as name,
            spent.cost_usd::float8 as spent_usd
          from ${SPENT} as spent
          left join (select * from ${usersView} where not is_service) as person on person.id = spent.subject_id
          left join (select * from ${appsView}) as app on app.id = spent.subject_id
          left join (${visibleApps(db, reader)}) as shown on shown.id = app.id
          where budgets.subject_id = '' and (spent.scope, spent.month) = (budgets.scope, ${currentMonth()})
            and spent.subject_id in (person.id, app.id) and spent.cost_usd > 0
            and not exists (select from budgets as own where (own.scope, own.subject_id) = (spent.scope, spent.subject_id))
        ) as spender
      ) as spenders
    from budgets
    left join ${appsView} on apps.id = budgets.subject_id
    left join (${visibleApps(db, reader)}) as seen on seen.id = apps.id
    left join ${usersView} on users.id = budgets.subject_id
    where budgets.subject_id in ('', apps.id, users.id)
    order by budgets.scope, subject_name nulls first
  `.execute(db);
  return rows;
}

async function setBudget(db: Db, { scope, subject_id, limit_usd }: z.output<typeof settingSchema>): Promise<void> {
  const key = { scope, subject_id: subject_id ?? "" };
  if (limit_usd === null)
    return void (await db
      .deleteFrom("budgets")
      .where((eb) => eb.and(key))
      .execute());
  if (subject_id !== null) {
    const subjects = scope === "person" ? sql`(select id from ${usersView} where not is_service) as people` : appsView;
    const {
      rows: [subject],
    } = await sql`select from ${subjects} where id = ${subject_id}`.execute(db);
    if (!subject) throw new Refusal("not_found", `There is no ${scope === "person" ? "person" : "App"} with that id.`);
  }
  await db
    .insertInto("budgets")
    .values({ ...key, limit_usd })
    .onConflict((conflict) => conflict.columns(["scope", "subject_id"]).doUpdateSet({ limit_usd }))
    .execute();
}
