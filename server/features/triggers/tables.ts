import type { ColumnType, Generated, Selectable } from "kysely";
import type { Json } from "../../../shared/json.ts";
import type { SavedAnswer } from "../../../shared/schedules/saved-answers.ts";
import type { Outcome, TriggerKind, TriggerSetup } from "../../../shared/triggers/trigger.ts";
import type { Database } from "../../platform/db/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    triggers: {
      id: string;
      seq: Generated<number>;
      app_id: string;
      owner_id: string;
      kind: TriggerKind;
      name: Generated<string>;
      enabled: boolean;
      /** Why it is paused, where nobody chose that. A webhook then keeps what arrives, since few senders try again. */
      paused_for: string | null;
      /** Without its secret. */
      config: ColumnType<TriggerSetup["config"], string, string>;
      /** `when`. */
      condition: Generated<string>;
      mapping: ColumnType<SavedAnswer[] | null, string | null, string | null>;
      /** The files that its mapping gives to every run. */
      upload_ids: Generated<string[]>;
      /** Raised by every edit. */
      revision: Generated<number>;
      /** New with each address. The links and the Idempotency-Keys of an address end with it. */
      address_id: string | null;
      token_hash: string | null;
      sealed_token: string | null;
      /** A webhook's signing secret, or the part of another kind's settings that holds a credential. */
      sealed_secret: string | null;
      /** Of the stage and the artifact that it replies with. */
      reply_uids: string[] | null;
      is_plain: Generated<boolean>;
      /** A hash of what it looks at, within which its items' keys hold. */
      source: Generated<string>;
      /** The account that it last looked as, where another might be shown other items. */
      read_as: string | null;
      cursor: ColumnType<Json, string | null, string | null>;
      /** Raised whenever a cursor is stored, so that a slow look cannot put an old one back. */
      looks: Generated<number>;
      /** Null until a first look at its source has ended. */
      looked_at: Date | null;
      /** Null for a webhook, and while it is paused. */
      next_look_at: Date | null;
      failures: Generated<number>;
      error: string | null;
      listening_until: Date | null;
      sample_id: string | null;
      restored_at: Date | null;
      /** The version that its owner was last told it does not run yet. */
      held_from: number | null;
      created_at: Generated<Date>;
    };
    /** What has been seen. A row is stored in the transaction that stores its run. */
    trigger_keys: {
      trigger_id: string;
      /** A hash. */
      key: string;
      /** Of the body that came with an Idempotency-Key. */
      request_hash: string | null;
      /** The run may have been deleted since. */
      run_id: string | null;
      seen_at: Date;
    };
    trigger_events: {
      id: string;
      seq: Generated<number>;
      trigger_id: string;
      /** Whose the trigger was at the time. Nobody else sees the event. A kept one goes with its trigger. */
      owner_id: string;
      key: string | null;
      outcome: Outcome;
      reason: string | null;
      title: Generated<string>;
      /** JSON, as text, which keeps its numbers exact. Null where it was not stored. */
      event: string | null;
      /** One for each of `event.files`. */
      upload_ids: Generated<string[]>;
      run_id: string | null;
      is_replay: Generated<boolean>;
      /** Both as for a run, where a run of this server sent it. */
      fed_by: Generated<string[]>;
      is_public: Generated<boolean>;
      /** While it is kept: the trigger's revision and the App's version that it did not fit, and when to try regardless. */
      tried: string | null;
      retry_at: Date | null;
      received_at: Date;
    };
  }
}

export type TriggerRow = Omit<Selectable<Database["triggers"]>, "kind" | "config"> & TriggerSetup;
export type WebhookTrigger = Extract<TriggerRow, { kind: "webhook" }>;
export type EventRow = Selectable<Database["trigger_events"]>;
