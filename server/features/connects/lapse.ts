import { sql } from "kysely";
import { TRIGGERS, triggerSchema } from "../../../shared/run/trigger.ts";
import { runsView } from "../../kernel/index.ts";
import { type Db, inTransaction, view } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { Integration } from "../../tools/index.ts";
import { auditView } from "../audit/index.ts";

export interface LapsedConnect {
  /** A shared connect's own name, or else the provider's. */
  name: string;
  /** A person, or the shared connect: see `isSharedConnect`. */
  holderId: string;
  providerId: string;
  /** The Apps that it is granted to, or that have lately used it with nobody watching. */
  appIds: string[];
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** In the transaction that finds that a connect no longer works. Once, until it is connected again. */
    onConnectLapsed?(trx: Db, connect: LapsedConnect): Promise<void>;
  }
}

/** Whose tokens are used. */
export interface Holder {
  id: string;
  /** Of a shared connect. */
  sharedName?: string;
}

export const connectsView = view("connects", ["user_id", "provider_id", "lapsed"]);

export const SHARED_PREFIX = "shared";

export function isSharedConnect(holderId: string): boolean {
  return holderId.startsWith(`${SHARED_PREFIX}_`);
}

const UNATTENDED = triggerSchema.options.filter((trigger) => TRIGGERS[trigger].isUnattended);

type Teller = Pick<Services, "db" | "features">;

export function lapse(
  { db, features }: Teller,
  holder: Holder,
  provider: Pick<Integration, "id" | "name">,
): Promise<void> {
  return inTransaction(db, async (trx) => {
    const { numUpdatedRows } = await trx
      .updateTable("connects")
      .set({ lapsed: true })
      .where((eb) => eb.and({ user_id: holder.id, provider_id: provider.id, lapsed: false }))
      .executeTakeFirst();
    if (numUpdatedRows === 0n) return;
    const appIds = await dependentApps(trx, holder.id, provider.id);
    const connect = { name: holder.sharedName ?? provider.name, holderId: holder.id, providerId: provider.id, appIds };
    for (const feature of features) await feature.onConnectLapsed?.(trx, connect);
  });
}

async function dependentApps(db: Db, holderId: string, providerId: string): Promise<string[]> {
  const rows = isSharedConnect(holderId)
    ? await db.selectFrom("shared_grants").select("app_id").where("connect_id", "=", holderId).execute()
    : await db
        .selectFrom(runsView)
        .select("app_id")
        .where("runner_id", "=", holderId)
        .where("trigger", "in", UNATTENDED)
        .where("created_at", ">", sql<Date>`now() - interval '35 days'`)
        .where(sql<boolean>`${providerId} = any(connects) and shared_grants ->> ${providerId}::text is null`)
        .union(
          db
            .selectFrom(auditView)
            .select((eb) => eb.ref("app_id").$notNull().as("app_id"))
            .where("actor_id", "=", holderId)
            .where("action", "=", "connect.used")
            .where("app_id", "is not", null)
            .where("at", ">", sql<Date>`now() - interval '2 days'`)
            // A trigger's look, which is no run.
            .where(sql<boolean>`detail->>'provider' = ${providerId} and detail->>'run' is null`),
        )
        .execute();
  return rows.map(({ app_id }) => app_id);
}
