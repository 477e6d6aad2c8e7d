import type { ColumnType, Generated, Selectable } from "kysely";
import type { BodyTemplate, DeliveryAttempt, WebhookEvent } from "../../../shared/webhooks.ts";
import type { Database } from "../../platform/db/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** Sent when a run of this App by its owner ends, who may be the App itself. */
    webhooks: {
      id: string;
      app_id: string;
      owner_id: string;
      /** Set when it is only for the runs of one schedule. */
      schedule_id: string | null;
      /** Encrypted, since many receivers put their secret in the address. */
      sealed_url: string;
      sealed_secret: string;
      events: WebhookEvent[];
      body: ColumnType<BodyTemplate | null, string | null, string | null>;
      /** The version whose names `body` uses. */
      body_version: number;
      enabled: Generated<boolean>;
      /** Raised by every edit. */
      revision: Generated<number>;
      /** Their runs that began before `handed_over_at` are still sent, until someone else changes what it sends or where. */
      former_owner_id: string | null;
      handed_over_at: Date | null;
      created_at: Generated<Date>;
    };
    webhook_deliveries: {
      id: string;
      seq: Generated<number>;
      webhook_id: string;
      run_id: string;
      by_hand: boolean;
      status: Generated<"pending" | "delivered" | "failed">;
      attempts: ColumnType<DeliveryAttempt[], never, string>;
      next_attempt_at: Date | null;
      created_at: Date;
    };
  }
}

export type WebhookRow = Selectable<Database["webhooks"]>;
export type DeliveryRow = Selectable<Database["webhook_deliveries"]>;
